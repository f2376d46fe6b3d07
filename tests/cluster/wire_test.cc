// Frames, and what a node makes of those of other releases.
#include "cluster/wire.h"

#include <random>
#include <vector>

#include <catch2/catch.hpp>

#include "support/store_rig.h"
#include "terse/base/bytes.h"

namespace terse::cluster {
namespace {

using testing::Must;

std::string FrameOf(uint64_t type, const std::string& body) {
  return Fixed64((type << 56) | body.size()) + body;
}

StatusOr<std::optional<Message>> First(const std::string& bytes) {
  FrameReader reader;
  reader.Feed(bytes);
  return reader.Next();
}

TEST_CASE("Messages arrive whole however the stream is cut", "[cluster][wire]") {
  std::mt19937_64 random(GENERATE(1, 2, 3));
  Pulse pulse;
  pulse.has.Add({{1, 2}, 3});
  std::string noise(3'000, '\0');
  for (char& byte : noise) byte = static_cast<char>(random());
  const std::string text(100'000, 'a');
  const std::vector<Message> sent = {pulse, Entries{text}, Stored{}, Ask{7, Topic::kVote, noise}};
  std::string stream;
  for (const Message& message : sent) stream += Frame(message);
  CHECK(stream.size() < 4'000);

  FrameReader reader;
  std::vector<Message> received;
  for (ByteReader in(stream); !in.empty();) {
    reader.Feed(in.Take(std::min<size_t>(1 + (random() % 50), in.rest().size())));
    while (auto message = Must(reader.Next())) received.push_back(*std::move(message));
  }
  REQUIRE(received.size() == sent.size());
  CHECK(std::get<Pulse>(received[0]).has.LastOf({1, 2}) == 3);
  CHECK((std::get<Entries>(received[1]).entries == text));
  CHECK(std::get<Ask>(received[3]).topic == Topic::kVote);
  CHECK((std::get<Ask>(received[3]).payload == noise));
}

TEST_CASE("A later release may add messages and fields, and an earlier lack them",
          "[cluster][wire]") {
  const uint64_t answer = Message(Answer()).index();
  const std::string later = FrameOf(200, "unknown") + FrameOf(answer, "\x07\x01\x02okmore");
  CHECK(std::get<Answer>(Must(First(later)).value()).payload == "ok");
  const Answer earlier = std::get<Answer>(Must(First(FrameOf(answer, "\x07"))).value());
  CHECK(earlier.id == 7);
  CHECK(earlier.payload.empty());
}

TEST_CASE("A frame that is too large or damaged is refused at once", "[cluster][wire]") {
  CHECK(absl::IsOutOfRange(First(Fixed64(kMaxMessageBytes + 1)).status()));
  CHECK_FALSE(First(FrameOf(Message(Entries()).index(), "\x09short")).ok());
  std::string compressed = Frame(Entries{std::string(10'000, 'a')});
  compressed[8] ^= 1;
  CHECK_FALSE(First(compressed).ok());
}

}  // namespace
}  // namespace terse::cluster
