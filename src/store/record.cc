#include "terse/store/record.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "terse/base/bytes.h"

namespace terse::store {
namespace {

constexpr uint64_t kHasStamp = 1;

Field ReadField(ByteReader& in) {
  const uint64_t header = in.Varint();
  const Stamp stamp = (header & kHasStamp) != 0 ? in.Fixed64() : 0;
  return {static_cast<Tag>(header >> 1), stamp, in.Sized()};
}

// The value breaks ties, so that the result never depends on which side is which.
const Field& Later(const Field& a, const Field& b) {
  return std::tie(a.stamp, a.value) < std::tie(b.stamp, b.value) ? b : a;
}

// Takes the field with the lowest tag from either side, or the later one where both have it.
Field TakeNext(Record::Iterator& a, Record::Iterator& b) {
  const bool in_a = a != std::default_sentinel && (b == std::default_sentinel || a->tag <= b->tag);
  const bool in_b = b != std::default_sentinel && (a == std::default_sentinel || b->tag <= a->tag);
  const Field field = in_a && in_b ? Later(*a, *b) : *(in_a ? a : b);
  if (in_a) ++a;
  if (in_b) ++b;
  return field;
}

}  // namespace

bool Record::IsWellFormed(std::string_view bytes) {
  ByteReader in(bytes);
  int64_t previous_tag = -1;
  bool deleted = false;
  while (!in.empty()) {
    const Field field = ReadField(in);
    if (field.tag <= previous_tag || (deleted && field.tag >= kFirstContentTag)) return false;
    if (field.value.empty() && field.stamp == 0) return false;
    previous_tag = field.tag;
    deleted = deleted || field.tag == kDeletedTag;
  }
  return in.ok();
}

std::optional<Record> Record::Decode(std::string bytes) {
  if (!IsWellFormed(bytes)) return std::nullopt;
  Record record;
  record.bytes_ = std::move(bytes);
  return record;
}

Record Record::Merge(const Record& a, const Record& b) {
  const bool deleted = a.deleted() || b.deleted();
  Record merged;
  merged.Reserve(std::max(a.bytes_.size(), b.bytes_.size()));
  for (Iterator in_a = a.begin(), in_b = b.begin(); in_a != a.end() || in_b != b.end();) {
    const Field field = TakeNext(in_a, in_b);
    if (deleted && field.tag >= kFirstContentTag) break;
    merged.Add(field.tag, field.value, field.stamp);
  }
  return merged;
}

Record& Record::Add(Tag tag, std::string_view value, Stamp stamp) {
  if (value.empty() && stamp == 0) return *this;
  AppendVarint(bytes_, (uint64_t{tag} << 1) | (stamp != 0 ? kHasStamp : 0));
  if (stamp != 0) AppendFixed64(bytes_, stamp);
  AppendSized(bytes_, value);
  return *this;
}

Record& Record::AddNumber(Tag tag, uint64_t value, Stamp stamp) {
  return Add(tag, value == 0 ? std::string() : Varint(value), stamp);
}

std::string_view Record::Get(Tag tag) const {
  for (const Field& field : *this) {
    if (field.tag == tag) return field.value;
  }
  return {};
}

uint64_t Record::GetNumber(Tag tag) const { return NumberIn(Get(tag)); }

bool Record::IsTombstone(std::string_view bytes) {
  return !bytes.empty() && Iterator(bytes)->tag == kDeletedTag;
}

Stamp Record::LatestStamp() const {
  Stamp latest = 0;
  for (const Field& field : *this) latest = std::max(latest, field.stamp);
  return latest;
}

Record::Iterator& Record::Iterator::operator++() {
  done_ = rest_.empty();
  if (done_) return *this;
  ByteReader in(rest_);
  field_ = ReadField(in);
  rest_ = in.rest();
  return *this;
}

uint64_t NumberIn(std::string_view value) { return ByteReader(value).Varint(); }

}  // namespace terse::store
