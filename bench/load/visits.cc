#include "load/visits.h"

#include "load/visitors.h"

namespace terse::bench {
namespace {

class Browsers {
 public:
  explicit Browsers(const VisitStyle& style)
      : ending_(style.close ? "Connection: close\r\n\r\n" : "Connection: keep-alive\r\n\r\n"),
        stranger_every_(style.stranger_every) {}

  void AppendGet(std::string& out, std::string_view code) {
    const Visitor visitor = crowd_.Next();
    out.append("GET /").append(code).append(" HTTP/1.1\r\n");
    if (++since_stranger_ == stranger_every_) {
      since_stranger_ = 0;
      out.append(crowd_.NextStranger().headers);
    } else {
      out.append(visitor.browser.headers);
    }
    out.append("X-Forwarded-For: ").append(visitor.address.text).append("\r\n").append(ending_);
  }

 private:
  Crowd crowd_;
  std::string_view ending_;
  uint64_t stranger_every_;
  uint64_t since_stranger_ = 0;
};

class KnownTraffic : public Traffic {
 public:
  KnownTraffic(std::span<const Link> links, VisitStyle style)
      : links_(links), style_(style), browsers_(style), next_(Choose()) {}

  // Chooses one request ahead and prefetches, since cache misses would slow the client down.
  uint64_t AppendRequest(std::string& out) override {
    const size_t index = std::exchange(next_, Choose());
    __builtin_prefetch(&links_[next_].code);
    __builtin_prefetch(&links_[next_].url);
    const Link& link = links_[index];
    __builtin_prefetch(link.url.data());
    __builtin_prefetch(&link.url.back());
    browsers_.AppendGet(out, link.code);
    return index;
  }

  StatusOr<uint64_t> Check(uint64_t ticket, const Reply& reply) override {
    const Link& link = links_[ticket];
    const std::string_view url =
        style_.constant_location.empty() ? link.url : style_.constant_location;
    if (reply.status == 302 && reply.location == url) return 1;
    return WrongReply(reply, StrFormat("a 302 from /%s to %s", link.code, url));
  }

 private:
  size_t Choose() {
    const uint64_t rank = style_.in_turn ? turn_++ % links_.size() : random_.Zipf(links_.size());
    return Scatter(rank, links_.size());
  }

  std::span<const Link> links_;
  VisitStyle style_;
  Browsers browsers_;
  Random random_{41};
  uint64_t turn_ = 0;
  size_t next_;
};

class UnknownTraffic : public Traffic {
 public:
  explicit UnknownTraffic(std::span<const Link> links) : codes_(links) {}

  uint64_t AppendRequest(std::string& out) override {
    browsers_.AppendGet(out, codes_.Next());
    return 0;
  }

  StatusOr<uint64_t> Check(uint64_t /*ticket*/, const Reply& reply) override {
    if (reply.status == 404) return 1;
    return WrongReply(reply, "a 404 for an unknown name");
  }

 private:
  CodeMaker codes_;
  Browsers browsers_{VisitStyle()};
};

}  // namespace

std::unique_ptr<Traffic> Visits(std::span<const Link> links, VisitStyle style) {
  return std::make_unique<KnownTraffic>(links, style);
}

std::unique_ptr<Traffic> UnknownVisits(std::span<const Link> links) {
  return std::make_unique<UnknownTraffic>(links);
}

}  // namespace terse::bench
