// What nodes say to each other, in words, for a trace.
#pragma once

#include <string>
#include <string_view>

namespace terse::simulation {

// `frame` is one whole message.
bool IsSnapshotPiece(std::string_view frame);
std::string Transcribe(std::string_view frame);

}  // namespace terse::simulation
