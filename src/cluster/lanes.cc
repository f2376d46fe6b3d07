#include "cluster/lanes.h"

#include <algorithm>
#include <utility>

#include "terse/base/bytes.h"

namespace terse::cluster {
namespace {

using store::Kind;
using store::Record;
using store::Table;

constexpr store::Tag kKeysTag = 8;

std::string IndexKey(std::string_view key) { return std::string("C").append(key); }

std::vector<std::string> KeysIn(const Record& record) {
  std::vector<std::string> keys;
  for (ByteReader in(record.Get(kKeysTag)); !in.empty();) keys.emplace_back(in.Sized());
  return keys;
}

store::Stamp Write(store::Transaction& transaction, Lane lane, std::string_view keys) {
  const std::optional<Record> earlier = transaction.GetRecord(Kind::kClaim, lane.Key());
  const store::Stamp stamp = transaction.StampAfter(earlier ? earlier->LatestStamp() : 0);
  transaction.Apply(Kind::kClaim, lane.Key(), Record().Add(kKeysTag, keys, stamp));
  return stamp;
}

void Index(store::Transaction& transaction, std::string_view key, Lane lane, bool open) {
  std::string lanes;
  for (const Lane other : ListClaimants(transaction, key)) {
    if (other != lane) AppendSized(lanes, other.Key());
  }
  if (open) AppendSized(lanes, lane.Key());
  if (lanes.empty()) {
    transaction.Erase(Table::kLookups, IndexKey(key));
  } else {
    transaction.Put(Table::kLookups, IndexKey(key), std::move(lanes));
  }
}

}  // namespace

std::optional<Lane> Lane::FromKey(std::string_view key) {
  ByteReader in(key);
  const Lane lane{in.Byte(), static_cast<uint16_t>(in.Varint())};
  return lane.Key() == key && lane.slot < store::kSlots ? std::optional(lane) : std::nullopt;
}

std::string Lane::Key() const { return static_cast<char>(slot) + Varint(number); }

Claim ReadClaim(store::Reader& reader, Lane lane) {
  const std::optional<Record> record = reader.GetRecord(Kind::kClaim, lane.Key());
  return record ? Claim{record->LatestStamp(), KeysIn(*record)} : Claim();
}

store::Stamp OpenClaim(store::Transaction& transaction, Lane lane, std::span<const Name> names) {
  std::string keys;
  for (const Name& name : names) AppendSized(keys, name.key);
  return Write(transaction, lane, keys);
}

void CloseClaim(store::Transaction& transaction, Lane lane) { Write(transaction, lane, ""); }

std::vector<Lane> ListOpenLanes(store::Reader& reader, uint8_t slot) {
  std::vector<Lane> lanes;
  const std::string first(1, static_cast<char>(slot));
  reader.ScanRecords(Kind::kClaim, first, [&](std::string_view key, const Record& record) {
    if (!key.starts_with(first)) return false;
    const std::optional<Lane> lane = Lane::FromKey(key);
    if (lane && !record.Get(kKeysTag).empty()) lanes.push_back(*lane);
    return true;
  });
  return lanes;
}

std::vector<Lane> ListClaimants(store::Reader& reader, std::string_view key) {
  std::vector<Lane> lanes;
  const std::string stored = reader.Get(Table::kLookups, IndexKey(key)).value_or("");
  for (ByteReader in(stored); !in.empty();) {
    if (const auto lane = Lane::FromKey(in.Sized())) lanes.push_back(*lane);
  }
  return lanes;
}

bool IsClaimed(store::Reader& reader, std::string_view key) {
  return !ListClaimants(reader, key).empty();
}

void ClaimIndexer::Update(store::Transaction& transaction, std::string_view key,
                          const Record* before, const Record& after) {
  const std::optional<Lane> lane = Lane::FromKey(key);
  if (!lane) return;
  if (before != nullptr) {
    for (const std::string& name : KeysIn(*before)) Index(transaction, name, *lane, false);
  }
  for (const std::string& name : KeysIn(after)) Index(transaction, name, *lane, true);
}

}  // namespace terse::cluster
