// A real store on a FaultDisk, with a clock and randomness that the test controls.
#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <mutex>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "support/fake_clock.h"
#include "support/fault_disk.h"
#include "support/temp_dir.h"
#include "terse/store/log_entry.h"
#include "terse/store/store.h"

namespace terse::testing {

// For steps that a test relies on but is not about: an error ends the test.
inline void Must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}
template <typename T>
T Must(StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

class RepeatableEntropy final : public Entropy {
 public:
  explicit RepeatableEntropy(uint64_t seed = 1) : random_(seed) {}

  void Fill(std::span<std::byte> out) override {
    const std::scoped_lock lock(mutex_);
    for (std::byte& byte : out) byte = static_cast<std::byte>(random_());
  }

 private:
  std::mutex mutex_;
  std::mt19937_64 random_;
};

// The result of a call that takes a callback: hand it Callback(), once.
template <typename Result>
class Pending {
 public:
  auto Callback() {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a moved capture.
    return [promise = std::move(promise_)](Result result) mutable {
      promise.set_value(std::move(result));
    };
  }

  bool ready() const { return future_.wait_for(Duration::zero()) == std::future_status::ready; }
  Result Await() { return future_.get(); }

 private:
  std::promise<Result> promise_;
  std::future<Result> future_ = promise_.get_future();
};

// A kind of record that means nothing to the product, and its one field.
inline constexpr auto kNote = static_cast<store::Kind>(0x7F);
inline constexpr store::Tag kNoteText = store::kFirstContentTag;

// Starts open. To change `options`, do so and Restart.
class StoreRig {
 public:
  StoreRig();

  store::Store& store() { return *store_; }
  Status Open();
  void Close() { store_.reset(); }
  // Afterwards everything is in table files, and the cache is cold.
  void Restart();
  // Moves the clock on until the store takes a write. False if it never does.
  bool AwaitRecovery();

  Pending<Status> StartPut(std::string key, std::string text, store::Ack ack = store::Ack::kDisk);
  Status Put(std::string key, std::string text, store::Ack ack = store::Ack::kDisk);
  // Empty for a note that is absent or deleted.
  std::string Get(std::string_view key);
  // The durable entries that are not trimmed.
  std::vector<store::LogEntry> ReadLog();
  // Whether any of the store's files holds `bytes` as they are.
  bool FilesHold(std::string_view bytes) const;

  TempDir directory;
  FakeClock clock;
  RepeatableEntropy entropy;
  FaultDisk disk;
  store::Options options;

 private:
  std::unique_ptr<store::Store> store_;
};

}  // namespace terse::testing
