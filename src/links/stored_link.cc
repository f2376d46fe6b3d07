#include "links/stored_link.h"

#include <algorithm>

#include "terse/base/bytes.h"

namespace terse::links {
namespace {

using store::Record;
using store::Tag;

constexpr Tag kNameTag = 1;
constexpr Tag kChosenTag = 2;
constexpr Tag kGenerationTag = 3;
constexpr Tag kOwnerTag = 4;
constexpr Tag kDestinationTag = 8;  // The URL; where it differs, a line feed and the Location.
constexpr Tag kTitleTag = 9;
constexpr Tag kDescriptionTag = 10;
constexpr Tag kTagsTag = 11;
constexpr Tag kStartsAtTag = 12;
constexpr Tag kExpiresAtTag = 13;
constexpr Tag kRedirectStatusTag = 14;
constexpr Tag kCacheSecondsTag = 15;

// Unlike with AddNumber, zero differs from nothing.
template <typename T>
std::string EncodeOptional(const std::optional<T>& value) {
  if (!value) return {};
  if constexpr (std::is_same_v<T, Time>) {
    return Varint(UnixMillis(*value));
  } else {
    return Varint(*value);
  }
}

std::string EncodeTags(const std::vector<std::string>& tags) {
  std::string encoded;
  for (const std::string& tag : tags) AppendSized(encoded, tag);
  return encoded;
}

// Decodes the fields that a link and its route share.
template <typename Target>
void DecodeRouting(const store::Field& field, Target& target) {
  if (field.value.empty()) return;
  const auto number = [&field] { return store::NumberIn(field.value); };
  if (field.tag == kStartsAtTag) target.window.starts_at = FromUnixMillis(number());
  if (field.tag == kExpiresAtTag) target.window.expires_at = FromUnixMillis(number());
  if (field.tag == kRedirectStatusTag) target.redirect_status = number();
  if (field.tag == kCacheSecondsTag) target.cache_seconds = number();
}

void DecodeField(const store::Field& field, Link& link) {
  Content& content = link.content;
  switch (field.tag) {
    case kNameTag:
      link.name = field.value;
      link.displaced = field.stamp != 0;
      break;
    case kChosenTag:
      link.chosen = store::NumberIn(field.value) != 0;
      break;
    case kGenerationTag:
      link.generation = store::NumberIn(field.value);
      break;
    case kOwnerTag:
      link.owner = store::NumberIn(field.value);
      break;
    case kDestinationTag: {
      const size_t feed = field.value.find('\n');
      content.destination.url = field.value.substr(0, feed);
      if (feed != std::string_view::npos)
        content.destination.encoded = field.value.substr(feed + 1);
      break;
    }
    case kTitleTag:
      content.title = field.value;
      break;
    case kDescriptionTag:
      content.description = field.value;
      break;
    case kTagsTag:
      for (ByteReader in(field.value); !in.empty();) content.tags.emplace_back(in.Sized());
      break;
    default:
      DecodeRouting(field, content);
  }
}

// Appends every field after the name's.
Record WithOwnerAndContent(Record record, const Link& link) {
  const Content& content = link.content;
  const auto& [url, encoded] = content.destination;
  record.Reserve(32 + record.bytes().size() + url.size() + content.title.size());
  record.AddNumber(kOwnerTag, link.owner)
      .Add(kDestinationTag, encoded.empty() ? std::string_view(url) : url + '\n' + encoded)
      .Add(kTitleTag, content.title)
      .Add(kDescriptionTag, content.description)
      .Add(kTagsTag, EncodeTags(content.tags))
      .Add(kStartsAtTag, EncodeOptional(content.window.starts_at))
      .Add(kExpiresAtTag, EncodeOptional(content.window.expires_at))
      .Add(kRedirectStatusTag, EncodeOptional(content.redirect_status))
      .Add(kCacheSecondsTag, EncodeOptional(content.cache_seconds));
  return record;
}

}  // namespace

std::optional<StoredLink> StoredLink::Read(store::Reader& reader, LinkId id) {
  std::optional<Record> record = reader.GetRecord(store::Kind::kLink, KeyOf(id));
  if (record) return StoredLink(id, *std::move(record));
  if (reader.status().ok()) reader.Fail(Corrupt("an index names a link that is not stored"));
  return std::nullopt;
}

std::string_view StoredLink::name() const { return record_.Get(kNameTag); }

bool StoredLink::chosen() const { return record_.GetNumber(kChosenTag) != 0; }

uint32_t StoredLink::generation() const { return record_.GetNumber(kGenerationTag); }

Link StoredLink::Decode() const { return DecodeLink(id_, record_); }

Route StoredLink::route() const {
  Route route;
  route.id = id_;
  for (const store::Field& field : record_) {
    if (field.tag == kDestinationTag)
      route.location = field.value.substr(field.value.find('\n') + 1);
    DecodeRouting(field, route);
  }
  return route;
}

Link DecodeLink(LinkId id, const Record& record) {
  Link link;
  link.id = link.version = id;
  for (const store::Field& field : record) {
    link.version = std::max(link.version, field.stamp);
    DecodeField(field, link);
  }
  return link;
}

Record EncodeLink(const Link& link) {
  Record named;
  named.Add(kNameTag, link.name)
      .AddNumber(kChosenTag, link.chosen ? 1 : 0)
      .AddNumber(kGenerationTag, link.generation);
  return WithOwnerAndContent(std::move(named), link);
}

Record EncodeNameless(const Link& link) { return WithOwnerAndContent({}, link); }

Record EncodeDisplacement(LinkId id, const Record& record) {
  Record renamed;
  for (const store::Field& field : record) {
    if (field.tag != kNameTag) continue;
    renamed.Add(kNameTag, StrFormat("%s~%x", field.value, id), field.stamp + 1);
  }
  return renamed;
}

FieldSet FieldsNamedBy(const ContentPatch& patch) {
  FieldSet named;
  named[kDestinationTag] = patch.url.has_value();
  named[kTitleTag] = patch.title.has_value();
  named[kDescriptionTag] = patch.description.has_value();
  named[kTagsTag] = patch.tags.has_value();
  named[kStartsAtTag] = patch.starts_at.has_value();
  named[kExpiresAtTag] = patch.expires_at.has_value();
  named[kRedirectStatusTag] = patch.redirect_status.has_value();
  named[kCacheSecondsTag] = patch.cache_seconds.has_value();
  return named;
}

Record EncodeEdit(const Link& link, Content content, FieldSet also, store::Stamp stamp) {
  Link edited = link;
  edited.content = std::move(content);
  const Record before = EncodeLink(link);
  const Record after = EncodeLink(edited);
  Record edit;
  for (Tag tag = kDestinationTag; tag <= kCacheSecondsTag; ++tag) {
    if (also[tag] || before.Get(tag) != after.Get(tag)) edit.Add(tag, after.Get(tag), stamp);
  }
  return edit;
}

}  // namespace terse::links
