// Debian's Abseil is not built with TSan, which therefore misses the atomic decrement that orders
// the uses of a shared Status before its deletion. In the TSan build the linker sends each
// decrement through here, where a lock shows that order.
#include <array>
#include <cstdint>
#include <mutex>

#ifdef TERSE_STATUS_UNREF

[[gnu::weak]] void Unref(uintptr_t status) asm("__real_" TERSE_STATUS_UNREF);
void LockedUnref(uintptr_t status) asm("__wrap_" TERSE_STATUS_UNREF);

void LockedUnref(uintptr_t status) {
  // Many, since a lock that unrelated threads share would hide their races.
  static std::array<std::mutex, 1021> locks;
  const std::scoped_lock lock(locks.at(status % locks.size()));
  Unref(status);
}

#endif
