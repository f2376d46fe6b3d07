// The devices, browsers and systems that have a name, and the words that give each away.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "terse/visitors/agent.h"

namespace terse::visitors {

enum class Trait : uint8_t { kRobot, kDevice, kBrowser, kSystem };

// Text in a user agent that speaks for one value of a trait. Case is ignored. Except for a robot's,
// a clue that begins with a letter counts only where no letter comes before it.
struct Clue {
  std::string_view text;
  Trait trait;
  uint8_t value;
};

// Of the clues to one trait, the earliest here wins: Edge also claims to be Chrome and Safari.
std::span<const Clue> Clues();

// Whether the browser is a web view that an app names itself in.
bool IsInApp(uint8_t browser);

// Corrects the winning clues where their meaning depends on each other.
Agent Reconciled(Agent agent);

}  // namespace terse::visitors
