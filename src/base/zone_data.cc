#include "base/zone_data.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <absl/time/internal/cctz/include/cctz/zone_info_source.h>

namespace terse {

std::string_view EmbeddedZones();  // Defined by embedded.cmake.

namespace {

using absl::time_internal::cctz::ZoneInfoSource;

// Where a zone's file is in EmbeddedZones().
struct ZoneRow {
  std::string_view name;
  uint32_t offset;
  uint32_t size;
};

constexpr auto kRows = std::to_array<ZoneRow>({
#include "zone_rows.inc"
});

class EmbeddedSource final : public ZoneInfoSource {
 public:
  explicit EmbeddedSource(std::string_view bytes) : rest_(bytes) {}

  size_t Read(void* out, size_t size) override {
    const size_t count = rest_.copy(static_cast<char*>(out), size);
    rest_.remove_prefix(count);
    return count;
  }

  int Skip(size_t count) override {
    if (count > rest_.size()) return -1;
    rest_.remove_prefix(count);
    return 0;
  }

 private:
  std::string_view rest_;
};

std::unique_ptr<ZoneInfoSource> OpenZone(
    const std::string& name,
    const std::function<std::unique_ptr<ZoneInfoSource>(const std::string&)>& open_file) {
  const auto* row = std::ranges::find(kRows, name, &ZoneRow::name);
  if (row == kRows.end()) return open_file(name);  // Never through Zone, which checks its names.
  return std::make_unique<EmbeddedSource>(EmbeddedZones().substr(row->offset, row->size));
}

}  // namespace

const std::vector<std::string_view>& ZoneNames() {
  static const auto names = [] {
    std::vector<std::string_view> all(kRows.size());
    std::ranges::transform(kRows, all.begin(), &ZoneRow::name);
    return all;
  }();
  return names;
}

}  // namespace terse

// Takes the place of Abseil's weak definition.
absl::time_internal::cctz_extension::ZoneInfoSourceFactory
    absl::time_internal::cctz_extension::zone_info_source_factory = terse::OpenZone;
