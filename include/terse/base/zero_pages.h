// A large zeroed array that takes no time to make, and no memory until it is touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <span>

namespace terse {

// All-zero bytes must be a valid T.
template <typename T>
class ZeroPages : public std::span<T> {
 public:
  explicit ZeroPages(size_t count) : std::span<T>(Map(count), count) {}
  ZeroPages(const ZeroPages&) = delete;
  ZeroPages& operator=(const ZeroPages&) = delete;
  ~ZeroPages() {
    if (!this->empty()) munmap(this->data(), this->size_bytes());
  }

 private:
  static T* Map(size_t count) {
    if (count == 0) return nullptr;
    void* pages = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return static_cast<T*>(pages);
  }
};

}  // namespace terse
