// A disk that fails on demand, for store::Options::env.
#pragma once

#include <cstdint>
#include <memory>

namespace rocksdb {
class Env;
}

namespace terse::testing {

class FaultState;
class Gate;

// Keeps callers waiting inside the disk until it is released or destroyed.
class Hold {
 public:
  explicit Hold(Gate& gate) : gate_(&gate) {}
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { Release(); }

  // Whether a caller is waiting now.
  bool caught() const;
  void Release();

 private:
  Gate* gate_;
};

enum class Syncs : uint8_t {
  kWork,
  kFail,           // The bytes stay readable.
  kFailAndForget,  // The file loses its unsynced bytes, as it may on Linux, and takes no more.
  kDoNothing,      // They report success all the same.
};

// Uses real files, but only notes what a sync has made durable, so tests never wait for a device.
// Files that it did not write count as durable, and so does every deletion. Safe from any thread.
class FaultDisk {
 public:
  FaultDisk();
  ~FaultDisk();

  rocksdb::Env* env() const { return env_.get(); }

  // Lets that many more changes (writes, syncs, creations, renames, deletions) through. Every later
  // one fails.
  void CutPowerAfter(uint64_t changes);
  void CutPower() { CutPowerAfter(0); }
  bool powered() const;
  // Once no file is open: drops unsynced bytes, and undoes the creations and renames whose
  // directory was not synced. With a seed other than 0, each file keeps a random part of its
  // unsynced bytes, and those of a write-ahead log may end garbled. (RocksDB refuses a garbled
  // manifest.)
  void RestorePower(uint64_t tear_seed = 0);

  // The write that takes the last of `free_bytes` is cut short.
  void Fill(uint64_t free_bytes = 0);
  void MakeRoom();
  // The next `after` syncs of files still work.
  void SetSyncs(Syncs syncs, uint64_t after = 0);
  void FailTableReads(bool fail);

  // Holds every sync of a file. A sync covers only what was written before it began.
  [[nodiscard]] Hold HoldSyncs();
  // Lets `skip` reads of table files through, and holds only the next.
  [[nodiscard]] Hold HoldTableRead(uint64_t skip = 0);

  // Of files, not directories, and counted as they begin.
  uint64_t syncs() const;
  uint64_t table_reads() const;
  // On any FaultDisk. Unlike table_reads, it leaves out compactions in the background.
  static uint64_t table_reads_by_this_thread();

 private:
  std::unique_ptr<FaultState> state_;
  std::unique_ptr<rocksdb::Env> env_;
};

}  // namespace terse::testing
