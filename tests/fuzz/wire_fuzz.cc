// libFuzzer target for what one node reads from another: frames, frontiers and forwarded requests.
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "api/held_request.h"
#include "cluster/lanes.h"
#include "cluster/wire.h"
#include "invariant.h"
#include "terse/base/bytes.h"

namespace {

using terse::cluster::Frame;
using terse::cluster::FrameReader;
using terse::testing::Require;

void CheckFrames(std::string_view bytes) {
  FrameReader reader;
  reader.Feed(bytes);
  for (auto message = reader.Next(); message.ok() && *message; message = reader.Next()) {
    const std::string framed = Frame(**message);
    FrameReader again;
    again.Feed(framed);
    const auto copy = again.Next();
    Require(copy.ok() && *copy && Frame(**copy) == framed, "a message survives its frame");
  }
}

void CheckPayloads(std::string_view bytes) {
  if (const auto frontier = terse::store::Frontier::Decode(bytes)) {
    const auto copy = terse::store::Frontier::Decode(frontier->Encode());
    Require(copy && copy->Encode() == frontier->Encode(), "a frontier survives its encoding");
    Require(frontier->Beyond(*copy).empty(), "a frontier is not beyond itself");
  }
  if (const auto lane = terse::cluster::Lane::FromKey(bytes)) {
    Require(lane->slot < terse::store::kSlots && lane->Key() == bytes, "a lane has one key");
  }
  if (const auto request = terse::api::Release(bytes)) {
    const std::string held = terse::api::Hold(*request);
    Require(terse::api::Hold(*terse::api::Release(held)) == held, "a request survives holding");
  }
  if (const auto response = terse::api::DecodeResponse(bytes)) {
    Require(
        terse::api::DecodeResponse(terse::api::EncodeResponse(*response))->body == response->body,
        "a response survives its encoding");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  CheckFrames(bytes);
  CheckPayloads(bytes);
  // Behind a header that fits, so that the bodies are reached at once.
  if (size >= 2) {
    const uint64_t type = (uint64_t{data[0] % 10U} << 56) | (uint64_t{data[1] % 2U} << 48);
    CheckFrames(terse::Fixed64(type | (size - 2)).append(bytes.substr(2)));
  }
  return 0;
}
