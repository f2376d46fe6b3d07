#include "node/installation.h"

#include <algorithm>

#include "terse/base/files.h"
#include "terse/base/log.h"

namespace terse::node {
namespace {

using store::Kind;
using store::Record;

constexpr store::Tag kSlotKeyTag = 8;

StatusOr<Record> Found(store::Store& store, accounts::Keys& keys, Entropy& entropy,
                       const std::string& admin_key_path) {
  std::string slot_key(sizeof(HashKey), '\0');
  entropy.Fill(std::as_writable_bytes(std::span(slot_key)));
  const Record record = Record().Add(kSlotKeyTag, slot_key);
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
  const std::string_view slot_key = record->Get(kSlotKeyTag);
  if (slot_key.size() != sizeof(HashKey)) return Corrupt("the installation's record is damaged");
  std::ranges::copy(slot_key, installation.slot_key.begin());
  return installation;
}

}  // namespace terse::node
