// Reading JSON request bodies, with errors that name the field and the cause.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/memory_resource.hpp>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/value.hpp>

#include "terse/base/clock.h"
#include "terse/base/status.h"

namespace terse::api {

namespace json = boost::json;

// Parses one body, in memory that is bounded however the body is made.
class JsonBody {
 public:
  // The object lives as long as this.
  StatusOr<const json::object*> Parse(std::string_view text);

 private:
  // Throws std::bad_alloc once its allowance is spent.
  class Allowance final : public json::memory_resource {
    void* do_allocate(size_t bytes, size_t alignment) override;
    void do_deallocate(void* memory, size_t bytes, size_t alignment) override;
    bool do_is_equal(const memory_resource& other) const noexcept override {
      return this == &other;
    }

    size_t spent_bytes_ = 0;
  };

  Allowance allowance_;
  std::array<unsigned char, 2048> first_block_;
  json::monotonic_resource arena_{first_block_.data(), first_block_.size(), &allowance_};
  json::value root_ = json::value(json::storage_ptr(&arena_));
};

// Each converts a value or says what it should have been. Null gives the empty value.
Status Read(const json::value& value, std::string& out);
Status Read(const json::value& value, uint64_t& out);
Status Read(const json::value& value, bool& out);
Status Read(const json::value& value, Time& out);
Status Read(const json::value& value, std::vector<std::string>& out);

template <typename T>
Status Read(const json::value& value, std::optional<T>& out) {
  out.reset();
  return value.is_null() ? OkStatus() : Read(value, out.emplace());
}

// For a merge patch, where a null that clears differs from a field that is absent.
template <typename T>
Status ReadGiven(const json::value& value, std::optional<T>& out) {
  return Read(value, out.emplace());
}

template <typename Target>
struct Field {
  std::string_view name;
  Status (*read)(const json::value& value, Target& target);
};

Status UnknownField(std::string_view name, std::span<const std::string_view> known);

// Reads each member of `object` with the field of that name. There must be one.
template <typename Target>
Status ReadFields(const json::object& object, std::span<const Field<Target>> fields,
                  Target& target) {
  for (const json::key_value_pair& member : object) {
    const std::string_view name = member.key();
    const auto field = std::ranges::find(fields, name, &Field<Target>::name);
    if (field == fields.end()) {
      std::vector<std::string_view> known;
      for (const Field<Target>& other : fields) known.push_back(other.name);
      return UnknownField(name, known);
    }
    TERSE_TRY(Within(name, field->read(member.value(), target)));
  }
  return OkStatus();
}

}  // namespace terse::api
