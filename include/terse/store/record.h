// The one shape of every stored and replicated thing: numbered fields, each with its own clock.
// The store merges records without knowing what they mean, so fields and kinds that this release
// does not know pass through it whole. docs/storage-format.md has the bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "terse/store/stamp.h"

namespace terse::store {

using Tag = uint32_t;

// A record with this field is a tombstone.
inline constexpr Tag kDeletedTag = 0;
// Tags below this say what a record is, and outlive its deletion. The rest are erased by it.
inline constexpr Tag kFirstContentTag = 8;

struct Field {
  Tag tag = 0;
  Stamp stamp = 0;  // 0: unchanged since the record was created.
  std::string_view value;
};

// Always well formed, with its fields in rising order of tag.
class Record {
 public:
  class Iterator;

  // Nothing if `bytes` is not a record.
  static std::optional<Record> Decode(std::string bytes);
  static bool IsWellFormed(std::string_view bytes);
  static bool IsTombstone(std::string_view bytes);
  // Commutative, associative and idempotent: each field's latest value wins, and a delete beats
  // any edit.
  static Record Merge(const Record& a, const Record& b);
  // Merged into a record, deletes it.
  static Record Deletion(Stamp stamp) { return Record().Add(kDeletedTag, {}, stamp); }

  // `tag` must exceed every tag added before. An empty value is the same as none, so one is kept
  // only with a stamp, where it clears an earlier value.
  Record& Add(Tag tag, std::string_view value, Stamp stamp = 0);
  Record& AddNumber(Tag tag, uint64_t value, Stamp stamp = 0);
  void Reserve(size_t bytes) { bytes_.reserve(bytes); }

  // Empty, or zero, for a field that is absent.
  std::string_view Get(Tag tag) const;
  uint64_t GetNumber(Tag tag) const;
  bool deleted() const { return IsTombstone(bytes_); }
  Stamp LatestStamp() const;

  Iterator begin() const;
  std::default_sentinel_t end() const { return {}; }

  const std::string& bytes() const& { return bytes_; }
  std::string bytes() && { return std::move(bytes_); }
  bool operator==(const Record&) const = default;

 private:
  std::string bytes_;
};

// The value of a field written by AddNumber.
uint64_t NumberIn(std::string_view value);

class Record::Iterator {
 public:
  explicit Iterator(std::string_view bytes) : rest_(bytes) { ++*this; }

  const Field& operator*() const { return field_; }
  const Field* operator->() const { return &field_; }
  Iterator& operator++();
  bool operator==(std::default_sentinel_t /*end*/) const { return done_; }

 private:
  std::string_view rest_;
  Field field_;
  bool done_ = false;
};

inline Record::Iterator Record::begin() const { return Iterator(bytes_); }

}  // namespace terse::store
