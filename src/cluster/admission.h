// Whether a node that holds the secret may replicate with this one.
#pragma once

#include "cluster/local.h"
#include "cluster/messages.h"

namespace terse::cluster {

// `dialled` is null for an accepted connection.
Hello Greet(const Local& local, const Member* dialled);
// The error is for the operators of both nodes, and names each by name.
Status CheckHello(const Local& local, const Hello& hello, const Member* dialled);

}  // namespace terse::cluster
