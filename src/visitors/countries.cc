#include "terse/visitors/countries.h"

#include <array>
#include <bit>

#include "terse/base/zero_pages.h"
#include "visitors/country_file.h"
#include "visitors/embedded.h"
#include "visitors/scratch_file.h"

namespace terse::visitors {
namespace {

// A file behind a cache of 49,152 addresses, in 1 MiB.
class CachedCountries final : public Countries {
 public:
  Status OpenFile(const std::string& path) { return file_.Open(path); }

  Country Find(const IpAddress& address) override {
    const auto key = std::bit_cast<Key>(address);
    Bucket& bucket = buckets_[Hash(key) >> (64 - kBucketBits)];
    for (size_t i = 0; i < kWays; ++i) {
      if (bucket.keys[i] == key) return bucket.countries[i];
    }
    for (size_t i = kWays - 1; i > 0; --i) {
      bucket.keys[i] = bucket.keys[i - 1];
      bucket.countries[i] = bucket.countries[i - 1];
    }
    bucket.keys[0] = key;
    return bucket.countries[0] = key == Key{} ? 0 : file_.Find(address);
  }

 private:
  static constexpr int kBucketBits = 14;
  static constexpr size_t kWays = 3;

  struct Key {
    bool operator==(const Key&) const = default;
    uint64_t first;
    uint64_t second;
  };

  // One cache line, newest first. An unused place says, rightly, that no address has no country.
  struct alignas(64) Bucket {
    std::array<Key, kWays> keys;
    std::array<Country, kWays> countries;
  };

  // Needs no secret: a collision costs only the look-up that a new address costs anyway.
  static uint64_t Hash(Key key) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const uint64_t mixed = (key.first * kGoldenRatio) ^ key.second;
    return (mixed ^ (mixed >> 32)) * kGoldenRatio;
  }

  CountryFile file_;
  ZeroPages<Bucket> buckets_{size_t{1} << kBucketBits};
};

}  // namespace

std::string CountryName(uint32_t country) {
  if (country == 0 || country > 26 * 26) return "unknown";
  const uint32_t index = country - 1;
  return {static_cast<char>('A' + (index / 26)), static_cast<char>('A' + (index % 26))};
}

// libmaxminddb opens only files. An operator's is copied too, because it gets mapped: overwriting
// it in place would otherwise kill the process with SIGBUS.
StatusOr<std::unique_ptr<Countries>> Countries::Open(const std::string& path,
                                                     const std::string& scratch_directory) {
  ScratchFile copy;
  TERSE_TRY(copy.Create(scratch_directory));
  TERSE_TRY(path.empty() ? copy.Append(EmbeddedCountries()) : copy.AppendFile(path));
  auto countries = std::make_unique<CachedCountries>();
  TERSE_TRY(Within(path.empty() ? "the starter data" : path, countries->OpenFile(copy.path())));
  return countries;
}

}  // namespace terse::visitors
