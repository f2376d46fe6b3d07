#include "links/receipts.h"

#include <utility>

#include "links/stored_link.h"
#include "terse/base/bytes.h"
#include "terse/base/random.h"

namespace terse::links {
namespace {

using store::Kind;
using store::Record;

constexpr Duration kLifetime = std::chrono::hours(24);
constexpr store::Tag kDigestTag = 8;
constexpr store::Tag kOutcomesTag = 9;

std::string DigestOf(std::span<const StatusOr<Draft>> drafts) {
  std::string meaning;
  for (const StatusOr<Draft>& draft : drafts) {
    AppendSized(meaning, MessageOf(draft.status()));
    if (!draft.ok()) continue;
    AppendSized(meaning, EncodeLink(draft->link).bytes());
    AppendVarint(meaning, (2 * draft->length.value_or(0)) + (draft->reuse ? 1 : 0));
  }
  return Digest(meaning);
}

void AppendOutcome(std::string& out, const StatusOr<Created>& outcome) {
  out += static_cast<char>(outcome.status().code());
  if (!outcome.ok()) {
    AppendSized(out, MessageOf(outcome.status()));
    return;
  }
  AppendFixed64(out, outcome->link.id);
  AppendVarint(out, outcome->link.version - outcome->link.id);
  AppendSized(out, outcome->link.name);
  out += static_cast<char>(outcome->reused);
}

StatusOr<Created> ReadOutcome(ByteReader& in, const StatusOr<Draft>& draft) {
  const auto code = static_cast<absl::StatusCode>(in.Byte());
  if (code != absl::StatusCode::kOk) return Status(code, ToAbsl(in.Sized()));
  TERSE_TRY(draft.status());
  Link link = draft->link;
  link.id = in.Fixed64();
  link.version = link.id + in.Varint();
  link.name = in.Sized();
  return Created{std::move(link), in.Byte() != 0};
}

}  // namespace

Receipt::Receipt(accounts::AccountId account, std::string_view idempotency_key,
                 std::span<const StatusOr<Draft>> drafts)
    : key_(Varint(account).append(idempotency_key)), digest_(DigestOf(drafts)) {}

StatusOr<std::optional<Outcomes>> Receipt::Replay(store::Transaction& transaction,
                                                  std::span<const StatusOr<Draft>> drafts) const {
  const std::optional<Record> record = transaction.GetRecord(Kind::kReceipt, key_);
  if (!record || FromUnixMillis(record->GetNumber(store::kExpiryTag)) <= transaction.now()) {
    return std::nullopt;
  }
  if (record->Get(kDigestTag) != digest_) {
    return Invalid("Idempotency-Key: was already used with a different body");
  }
  Outcomes outcomes;
  ByteReader in(record->Get(kOutcomesTag));
  for (const StatusOr<Draft>& draft : drafts) outcomes.push_back(ReadOutcome(in, draft));
  if (!in.ok()) return Corrupt("the receipt of an Idempotency-Key is damaged");
  return outcomes;
}

void Receipt::Save(store::Transaction& transaction, const Outcomes& outcomes) const {
  std::string encoded;
  for (const StatusOr<Created>& outcome : outcomes) AppendOutcome(encoded, outcome);
  // Stamped, to replace a receipt that has expired or that left links undone.
  const std::optional<Record> earlier = transaction.GetRecord(Kind::kReceipt, key_);
  const store::Stamp stamp = transaction.StampAfter(earlier ? earlier->LatestStamp() : 0);
  transaction.Apply(
      Kind::kReceipt, key_,
      Record()
          .AddNumber(store::kExpiryTag, UnixMillis(transaction.now() + kLifetime), stamp)
          .Add(kDigestTag, digest_, stamp)
          .Add(kOutcomesTag, encoded, stamp));
}

}  // namespace terse::links
