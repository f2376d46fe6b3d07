// The clicks module on a LinkRig, wired as a node wires it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/store_links.h"
#include "terse/clicks/click_service.h"

namespace terse::testing {

// Makes no assertions: an error throws. To change the options, do so and Restart.
class ClickRig {
 public:
  explicit ClickRig(clicks::Options initial = {}, std::string region = "home");

  clicks::ClickService& service() { return *service_; }
  FakeClock& clock() { return links.storage.clock; }
  FaultDisk& disk() { return links.storage.disk; }
  const std::string& region() const { return region_; }

  void Open();
  void Close();
  void Restart();
  // Loses all that is not synced. The seed is that of FaultDisk::RestorePower.
  void Crash(uint64_t tear_seed = 0);

  links::Link Create(std::vector<std::string> tags = {});
  void Record(const clicks::Visit& visit) { recorder_->Record(visit); }
  // By a browser at an address that no other `visitor` has.
  void Click(const links::Link& link, Time time, uint32_t visitor = 0,
             const std::string& referer = "");
  void Flush() { Must(service_->Flush()); }
  void Settle() { Must(service_->Settle()); }

  clicks::Statistics Of(const links::Link& link, clicks::Range range);
  clicks::Statistics Of(const links::Link& link);
  clicks::Statistics OfAll() { return Must(service_->Answer({})); }
  // Every page, as lines of CSV.
  std::vector<std::string> List(const clicks::Subject& subject = {}, clicks::Range range = {},
                                size_t page_size = 1'000);

  LinkRig links;
  clicks::Options options;

 private:
  void Start();

  const std::string region_;
  RepeatableEntropy entropy_;
  std::unique_ptr<clicks::ClickService> service_;
  clicks::Recorder* recorder_ = nullptr;
};

}  // namespace terse::testing
