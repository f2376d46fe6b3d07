// Erasing deleted links from the runs. Until then, queries subtract them.
#pragma once

#include <stop_token>

#include "terse/store/store.h"

namespace terse::clicks {

// Empties the purge queue. No other thread may change existing runs meanwhile.
Status PurgeDeletedLinks(store::Store& store, const std::stop_token& stop);

}  // namespace terse::clicks
