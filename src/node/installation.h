// What is decided once, at an installation's first start.
#pragma once

#include <string>

#include "terse/accounts/keys.h"
#include "terse/base/random.h"
#include "terse/base/status.h"
#include "terse/store/store.h"

namespace terse::node {

struct Installation {
  HashKey slot_key{};
  HashKey visitor_key{};
};

// On an empty store, founds the installation and writes its first admin key to `admin_key_path`.
StatusOr<Installation> OpenInstallation(store::Store& store, accounts::Keys& keys, Entropy& entropy,
                                        const std::string& admin_key_path);

}  // namespace terse::node
