#include "cluster/standing.h"

#include <optional>
#include <utility>

#include "terse/base/bytes.h"
#include "terse/base/random.h"
#include "terse/cluster/claimant.h"
#include "terse/store/derived.h"

namespace terse::cluster {
namespace {

using store::Kind;
using store::Table;

constexpr std::string_view kFillingKey = "cluster/filling";
constexpr std::string_view kOwedKey = "cluster/owed";
constexpr std::string_view kTrustedKey = "cluster/trusted";
constexpr std::string_view kRegionsKey = "cluster/regions";

}  // namespace

bool IsEmpty(store::Reader& reader) {
  return reader.Get(Table::kMeta, kFillingKey) || !reader.GetRecord(Kind::kInstallation, "");
}

// The installation's first field is random, and never changes.
uint64_t ReadClusterId(store::Reader& reader) {
  if (const auto filling = reader.Get(Table::kMeta, kFillingKey)) return store::NumberIn(*filling);
  const std::optional<store::Record> installation = reader.GetRecord(Kind::kInstallation, "");
  return installation ? ByteReader(Digest(installation->begin()->value)).Fixed64() | 1 : 0;
}

void BeginFilling(store::Transaction& transaction, uint64_t cluster) {
  transaction.Put(Table::kMeta, std::string(kFillingKey), Varint(cluster));
}

void EndFilling(store::Transaction& transaction) {
  transaction.Erase(Table::kMeta, std::string(kFillingKey));
}

store::Frontier ReadOwed(store::Reader& reader) {
  std::optional<store::Frontier> owed =
      store::Frontier::Decode(reader.Get(Table::kMeta, kOwedKey).value_or(""));
  if (!owed) reader.Fail(Corrupt("the record of an unfinished snapshot is damaged"));
  if (!owed || owed->empty()) return {};
  return owed->Beyond(store::ReadFrontier(reader));
}

bool HasPartOfSnapshot(store::Reader& reader) { return !ReadOwed(reader).empty(); }

void Owe(store::Transaction& transaction, const store::Frontier& more) {
  store::Frontier owed = ReadOwed(transaction);
  owed.Add(more);
  transaction.Put(Table::kMeta, std::string(kOwedKey), owed.Encode());
}

void Forgive(store::Transaction& transaction) {
  transaction.Erase(Table::kMeta, std::string(kOwedKey));
}

void Trust(store::Transaction& transaction, std::string_view fingerprint) {
  transaction.Put(Table::kMeta, std::string(kTrustedKey), std::string(fingerprint));
}

void Distrust(store::Transaction& transaction) {
  transaction.Erase(Table::kMeta, std::string(kTrustedKey));
}

bool IsSound(store::Reader& reader, std::string_view fingerprint) {
  return reader.Get(Table::kMeta, kTrustedKey) == fingerprint && ReadOwed(reader).empty();
}

std::vector<std::string> ReadOtherRegions(store::Reader& reader) {
  std::vector<std::string> names;
  const std::string stored = reader.Get(Table::kMeta, kRegionsKey).value_or("");
  for (ByteReader in(stored); !in.empty();) names.emplace_back(in.Sized());
  return names;
}

void SaveOtherRegions(store::Transaction& transaction, const std::vector<std::string>& names) {
  std::string stored;
  for (const std::string& name : names) AppendSized(stored, name);
  transaction.Put(Table::kMeta, std::string(kRegionsKey), std::move(stored));
}

Standing Standing::Read(store::Reader& reader, const Options& options,
                        std::string_view fingerprint) {
  return {.index = store::ReadHead(reader).index,
          .trimmed = store::ReadTrimmed(reader).index,
          .cluster = ReadClusterId(reader),
          .empty = IsEmpty(reader),
          .sound = IsSound(reader, fingerprint),
          .awaits_adoption = store::AwaitsAdoption(reader),
          .has = store::ReadFrontier(reader),
          .floor = store::ReadFloor(reader),
          .roster = Roster::Read(reader, options)};
}

}  // namespace terse::cluster
