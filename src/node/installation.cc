#include "node/installation.h"

#include <algorithm>

#include "terse/base/files.h"
#include "terse/base/log.h"

namespace terse::node {
namespace {

using store::Kind;
using store::Record;

constexpr store::Tag kSlotKeyTag = 8;
constexpr store::Tag kVisitorKeyTag = 9;

std::string NewKey(Entropy& entropy) {
  std::string key(sizeof(HashKey), '\0');
  entropy.Fill(std::as_writable_bytes(std::span(key)));
  return key;
}

StatusOr<HashKey> KeyIn(const Record& record, store::Tag tag) {
  HashKey key{};
  if (record.Get(tag).size() != key.size()) return Corrupt("the installation's record is damaged");
  std::ranges::copy(record.Get(tag), key.begin());
  return key;
}

StatusOr<Record> Found(store::Store& store, accounts::Keys& keys, Entropy& entropy,
                       const std::string& admin_key_path) {
  Record record = Record().Add(kSlotKeyTag, NewKey(entropy)).Add(kVisitorKeyTag, NewKey(entropy));
  // The file comes first. After a crash between the two, the next start founds it all again.
  const std::string secret = keys.NewSecret();
  TERSE_TRY(ReplaceFile(admin_key_path, secret + '\n'));
  TERSE_TRY(store.WriteAndWait([&](store::Transaction& transaction) {
    transaction.Apply(Kind::kInstallation, "", record);
    accounts::Keys::Add(transaction, "admin.key", accounts::Caller::Admin(), secret);
    return OkStatus();
  }));
  LogInfo("this is a new installation; its admin API key is in " + admin_key_path);
  return record;
}

}  // namespace

StatusOr<Installation> OpenInstallation(store::Store& store, accounts::Keys& keys, Entropy& entropy,
                                        const std::string& admin_key_path) {
  TERSE_ASSIGN(std::optional<Record> record, store.Read([](store::Reader& reader) {
    return reader.GetRecord(Kind::kInstallation, "");
  }));
  if (!record) {
    TERSE_ASSIGN(record, Found(store, keys, entropy, admin_key_path));
  }
  Installation installation;
  TERSE_ASSIGN(installation.slot_key, KeyIn(*record, kSlotKeyTag));
  TERSE_ASSIGN(installation.visitor_key, KeyIn(*record, kVisitorKeyTag));
  return installation;
}

}  // namespace terse::node
