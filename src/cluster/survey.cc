#include "cluster/survey.h"

#include <utility>

#include "cluster/backtrack.h"
#include "cluster/standing.h"
#include "terse/base/bytes.h"

namespace terse::cluster {
namespace {

using store::Kind;

constexpr size_t kStepBytes = 256 * kKiB;
constexpr size_t kMaxLeadBytes = 32 * kMiB;

// Each node drops expired records in its own time.
bool IsCompared(Kind kind) { return !store::IsEvent(kind) && !store::Expires(kind); }

std::string NameOf(Kind kind, std::string_view key) {
  return std::string(1, static_cast<char>(kind)).append(key);
}

}  // namespace

StatusOr<std::unique_ptr<Survey>> Survey::Begin(store::Store& store) {
  TERSE_ASSIGN(auto moment, store.Pin());
  std::unique_ptr<Survey> survey(new Survey(std::move(moment)));
  bool whole = false;
  TERSE_TRY(survey->moment_->Read([&](store::Reader& reader) {
    whole = !IsEmpty(reader) && ReadOwed(reader).empty();
    survey->frontier_ = store::ReadFrontier(reader);
  }));
  if (!whole) return Unavailable("is still filling");
  return survey;
}

StatusOr<std::string> Survey::ChangedAfter(const store::Frontier& common) {
  std::string records;
  const auto add = [&records](Kind kind, std::string_view key, std::string_view /*record*/) {
    if (IsCompared(kind)) AppendSized(records, NameOf(kind, key));
    return true;
  };
  bool found = false;
  TERSE_TRY(moment_->Read([&](store::Reader& reader) {
    const auto visit = [&add](const store::EncodedEntry& entry) {
      store::ForEachChange(entry.changes, add);
    };
    found = Backtrack(reader, common, kMaxLeadBytes, visit).has_value();
  }));
  if (!found || !frontier_.Covers(common))
    return Unavailable("is too far from the others; try again");
  return records;
}

void Survey::LeaveOut(std::string_view records) {
  for (ByteReader in(records); !in.empty();) left_out_.emplace(in.Sized());
}

StatusOr<bool> Survey::Step() {
  size_t bytes = 0;
  const auto add = [&](Kind kind, std::string_view key, std::string_view record) {
    if (bytes >= kStepBytes) return false;
    bytes += key.size() + record.size();
    std::string whole = NameOf(kind, key);
    if (!IsCompared(kind) || left_out_.contains(whole)) return true;
    ++checksum_.records;
    checksum_.digest += KeyedHash({}, whole.append(record));
    return true;
  };
  bool finished = false;
  TERSE_TRY(moment_->Read(
      [&](store::Reader& reader) { finished = reader.ScanEveryRecord(place_, add); }));
  return finished;
}

}  // namespace terse::cluster
