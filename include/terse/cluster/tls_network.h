// The real network: TCP under TLS 1.3, with the cluster's secret as a pre-shared key.
#pragma once

#include <memory>
#include <string>

#include "terse/base/files.h"
#include "terse/base/status.h"
#include "terse/cluster/network.h"

namespace terse::cluster {

// `listener` is a listening socket. The file has a secret per line: the first is offered, and any
// is accepted.
StatusOr<std::unique_ptr<Network>> OpenTlsNetwork(Descriptor listener,
                                                  const std::string& secret_file);

// Fails as OpenTlsNetwork would with this file.
Status CheckSecretFile(const std::string& path);

}  // namespace terse::cluster
