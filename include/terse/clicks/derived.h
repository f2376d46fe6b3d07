// What the clicks module derives from the log, described so that a snapshot can carry it.
#pragma once

#include "terse/store/derived.h"

namespace terse::clicks {

const store::Derived& DerivedState();

}  // namespace terse::clicks
