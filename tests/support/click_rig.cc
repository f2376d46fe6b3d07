#include "support/click_rig.h"

#include <cstring>
#include <functional>
#include <utility>

#include "support/site.h"
#include "terse/clicks/export.h"

namespace terse::testing {

ClickRig::ClickRig(clicks::Options initial, std::string region)
    : options(std::move(initial)),
      region_(std::move(region)),
      entropy_(std::hash<std::string>()(region_)) {
  Start();
}

void ClickRig::Start() {
  static constexpr HashKey kVisitorKey = {4, 5, 6};
  const clicks::Identity identity{region_, kVisitorKey, links.storage.directory.path()};
  service_ = Must(
      clicks::ClickService::Start(links.storage.store(), options, identity, clock(), entropy_));
  recorder_ = &service_->NewRecorder();
}

void ClickRig::Open() {
  Must(links.Open());
  Start();
}

void ClickRig::Close() {
  service_.reset();
  links.Close();
}

void ClickRig::Restart() {
  Close();
  Open();
}

void ClickRig::Crash(uint64_t tear_seed) {
  disk().CutPower();
  Close();
  disk().RestorePower(tear_seed);
  Open();
}

links::Link ClickRig::Create(std::vector<std::string> tags) {
  links::NewLink link = LinkRig::To("https://example.com/");
  link.content.tags = std::move(tags);
  return Must(links.Create(std::move(link)));
}

void ClickRig::Click(const links::Link& link, Time time, uint32_t visitor,
                     const std::string& referer) {
  IpAddress address{{0xfd}};
  std::memcpy(&address.bytes[12], &visitor, sizeof visitor);
  Record({link.id, time, address, false, false, kBrowser, referer});
}

clicks::Statistics ClickRig::Of(const links::Link& link, clicks::Range range) {
  clicks::Question question;
  question.subject.link = link.id;
  question.from = range.from;
  question.to = range.to;
  return Must(service_->Answer(question));
}

clicks::Statistics ClickRig::Of(const links::Link& link) {
  clicks::Question question;
  question.subject.link = link.id;
  return Must(service_->Answer(question));
}

std::vector<std::string> ClickRig::List(const clicks::Subject& subject, clicks::Range range,
                                        size_t page_size) {
  std::vector<std::string> lines;
  PageRequest page{.limit = page_size, .first = {}};
  do {
    page.first = Must(service_->List(subject, range, page, [&](const clicks::SingleClick& click) {
      AppendLine(lines.emplace_back(), clicks::Format::kCsv, click);
    }));
  } while (page.first);
  return lines;
}

}  // namespace terse::testing
