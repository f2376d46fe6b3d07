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

}  // namespace

StatusOr<std::unique_ptr<Installation>> Installation::Open(store::Store& store,
                                                           accounts::Keys& keys, Entropy& entropy,
                                                           std::string admin_key_path) {
  std::unique_ptr<Installation> installation(
      new Installation(keys, entropy, std::move(admin_key_path)));
  TERSE_TRY(store.Read([&installation](store::Reader& reader) {
    if (const auto record = reader.GetRecord(Kind::kInstallation, ""))
      installation->Load(reader, *record);
  }));
  store.Register(Kind::kInstallation, *installation);
  return installation;
}

Status Installation::Found(store::Transaction& transaction) {
  // The file comes first. After a crash between the two, the next start founds it all again.
  const std::string secret = keys_.NewSecret();
  TERSE_TRY(ReplaceFile(admin_key_path_, secret + '\n'));
  transaction.Apply(
      Kind::kInstallation, "",
      Record().Add(kSlotKeyTag, NewKey(entropy_)).Add(kVisitorKeyTag, NewKey(entropy_)));
  accounts::Keys::Add(transaction, "admin.key", accounts::Caller::Admin(), secret);
  transaction.OnCommit([this] {
    LogInfo("this is a new installation; its admin API key is in " + admin_key_path_);
  });
  return OkStatus();
}

void Installation::Load(store::Reader& reader, const Record& record) {
  for (const auto& [tag, key] :
       {std::pair(kSlotKeyTag, &slot_key_), std::pair(kVisitorKeyTag, &visitor_key_)}) {
    if (record.Get(tag).size() == key->size()) {
      std::ranges::copy(record.Get(tag), key->begin());
    } else {
      reader.Fail(Corrupt("the installation's record is damaged"));
    }
  }
}

void Installation::Update(store::Transaction& transaction, std::string_view /*key*/,
                          const Record* before, const Record& after) {
  if (before == nullptr) Load(transaction, after);
}

}  // namespace terse::node
