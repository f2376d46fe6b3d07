#include "simulation/transcript.h"

#include <array>

#include <absl/strings/escaping.h>

#include "cluster/wire.h"
#include "terse/base/bytes.h"
#include "terse/store/log_entry.h"

namespace terse::simulation {
namespace {

// An origin is known by the last digits of its epoch.
std::string Words(const store::Position& position) {
  return StrFormat(" %03x:%d", position.origin.epoch % 0x1000, position.sequence);
}

std::string Words(const store::Frontier& frontier) {
  std::string words;
  for (const auto& [origin, last] : frontier) words += Words(store::Position{origin, last});
  return words;
}

std::string Words(const cluster::Hello& hello) { return hello.empty ? "hello, empty" : "hello"; }

std::string Words(const cluster::Farewell& farewell) {
  return StrFormat("farewell: %s", farewell.reason);
}

std::string Words(const cluster::Pulse& pulse) {
  return StrFormat("pulse%s%s%s, has%s, floor%s", pulse.empty ? ", empty" : "",
                   pulse.filling ? ", filling" : "", pulse.voting ? ", voting" : "",
                   Words(pulse.has), Words(pulse.floor));
}

std::string Words(const cluster::Entries& entries) {
  std::string words = "entries";
  for (ByteReader in(entries.entries); !in.empty();) {
    const store::EncodedEntry entry = store::EncodedEntry::Split(in.Sized()).value();
    words += Words(entry.position);
    store::ForEachChange(entry.changes, [&words](store::Kind kind, std::string_view key, auto) {
      absl::StrAppendFormat(&words, "[%d/%s]", static_cast<int>(kind),
                            absl::BytesToHexString(ToAbsl(key)));
      return true;
    });
  }
  return words;
}

std::string Words(const cluster::Stored& /*stored*/) { return "stored"; }

std::string Words(const cluster::Ask& ask) {
  constexpr std::array kTopics = {"round",  "forward", "fence", "vote",
                                  "retire", "survey",  "digest"};
  return StrFormat("ask %d, %s", ask.id, kTopics.at(static_cast<size_t>(ask.topic)));
}

std::string Words(const cluster::Answer& answer) {
  return StrFormat("answer %d: %s", answer.id, absl::CHexEscape(answer.payload.substr(0, 60)));
}

std::string Words(const cluster::Fetch& fetch) {
  return fetch.with_derived ? "fetch" : "fetch, records only";
}

std::string Words(const cluster::Piece& piece) {
  using enum cluster::Part;
  if (piece.part != kBegin && piece.part != kEnd) return "snapshot piece";
  return StrFormat("snapshot %s%s", piece.part == kBegin ? "begins" : "ends",
                   Words(store::Frontier::Decode(piece.bytes).value()));
}

}  // namespace

bool IsSnapshotPiece(std::string_view frame) {
  return frame.starts_with(static_cast<char>(cluster::Message(cluster::Piece()).index()));
}

std::string Transcribe(std::string_view frame) {
  cluster::FrameReader reader;
  reader.Feed(frame);
  return std::visit([](const auto& typed) { return Words(typed); }, reader.Next().value().value());
}

}  // namespace terse::simulation
