#include "terse/accounts/keys.h"

#include <mutex>
#include <utility>

#include "terse/base/bytes.h"
#include "terse/base/text.h"

namespace terse::accounts {
namespace {

using store::Kind;
using store::Record;

constexpr store::Tag kAccountTag = 1;
constexpr store::Tag kHashTag = 8;
constexpr store::Tag kScopesTag = 9;
constexpr store::Tag kNameTag = 10;
constexpr store::Tag kPrefixTag = 11;

constexpr std::string_view kSecretStart = "terse_";  // Lets secret scanners recognise a key.
constexpr size_t kSecretDigits = 36;
constexpr size_t kShownDigits = 4;
constexpr size_t kMaxNameCharacters = 100;

Caller GrantsOf(const Record& record) {
  return {record.GetNumber(kAccountTag), {static_cast<uint8_t>(record.GetNumber(kScopesTag))}};
}

}  // namespace

StatusOr<std::unique_ptr<Keys>> Keys::Open(store::Store& store, Entropy& entropy) {
  std::unique_ptr<Keys> keys(new Keys(store, entropy));
  TERSE_TRY(store.Read([&keys](store::Reader& reader) { keys->Reset(reader); }));
  store.Register(Kind::kApiKey, *keys);
  return keys;
}

StatusOr<Caller> Keys::Authenticate(std::string_view secret) const {
  const std::string hash = Digest(secret);
  const std::shared_lock lock(mutex_);
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return Unauthenticated("the API key is unknown or revoked");
  return found->second;
}

std::string Keys::NewSecret() {
  std::string secret(kSecretStart);
  Random(entropy_).AppendBase62(secret, kSecretDigits);
  return secret;
}

ApiKey Keys::Add(store::Transaction& transaction, std::string name, Caller grants,
                 std::string_view secret) {
  ApiKey key{transaction.NextStamp(), std::move(name),
             std::string(secret.substr(0, kSecretStart.size() + kShownDigits)), grants};
  transaction.Apply(Kind::kApiKey, Fixed64(key.id),
                    Record()
                        .AddNumber(kAccountTag, grants.account)
                        .Add(kHashTag, Digest(secret))
                        .AddNumber(kScopesTag, grants.scopes.bits)
                        .Add(kNameTag, key.name)
                        .Add(kPrefixTag, key.prefix));
  return key;
}

void Keys::Create(std::string name, Caller grants,
                  absl::AnyInvocable<void(StatusOr<IssuedKey>)> done) {
  const size_t characters = CountCodePoints(name).value_or(0);
  if (characters == 0 || characters > kMaxNameCharacters) {
    done(Invalid(StrFormat("name: must have 1 to %d characters", kMaxNameCharacters)));
    return;
  }
  auto plan = [name = std::move(name), grants,
               secret = NewSecret()](store::Transaction& transaction) -> StatusOr<IssuedKey> {
    return IssuedKey{Add(transaction, name, grants, secret), secret};
  };
  store_.Write(store::Ack::kDisk, 0, std::move(plan), std::move(done));
}

void Keys::Revoke(store::Stamp id, absl::AnyInvocable<void(Status)> done) {
  auto plan = [key = Fixed64(id)](store::Transaction& transaction) {
    const std::optional<Record> record = transaction.GetRecord(Kind::kApiKey, key);
    if (!record || record->deleted()) return NotFound("there is no key with that id");
    transaction.Apply(Kind::kApiKey, key, Record::Deletion(transaction.NextStamp()));
    return OkStatus();
  };
  store_.Write(store::Ack::kDisk, 0, std::move(plan), std::move(done));
}

StatusOr<Page<ApiKey>> Keys::List(const PageRequest& request) {
  return store_.Read([&request](store::Reader& reader) {
    Page<ApiKey> page;
    const auto add = [&](std::string_view key, const Record& record) {
      const store::Stamp id = ByteReader(key).Fixed64();
      if (page.items.size() == request.limit) {
        page.next = id;
        return false;
      }
      page.items.push_back({id, std::string(record.Get(kNameTag)),
                            std::string(record.Get(kPrefixTag)), GrantsOf(record)});
      return true;
    };
    reader.ScanRecords(Kind::kApiKey, Fixed64(request.first.value_or(0)), add);
    return page;
  });
}

void Keys::Update(store::Transaction& transaction, std::string_view /*key*/, const Record* before,
                  const Record& after) {
  std::string old_hash(before != nullptr ? before->Get(kHashTag) : "");
  transaction.OnCommit([this, old_hash = std::move(old_hash), after] {
    const std::scoped_lock lock(mutex_);
    by_hash_.erase(old_hash);
    if (!after.deleted()) by_hash_[std::string(after.Get(kHashTag))] = GrantsOf(after);
  });
}

void Keys::Reset(store::Reader& reader) {
  absl::flat_hash_map<std::string, Caller> loaded;
  reader.ScanRecords(Kind::kApiKey, "", [&loaded](std::string_view /*key*/, const Record& record) {
    loaded[std::string(record.Get(kHashTag))] = GrantsOf(record);
    return true;
  });
  const std::scoped_lock lock(mutex_);
  by_hash_.swap(loaded);
}

}  // namespace terse::accounts
