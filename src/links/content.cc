#include "links/content.h"

#include <algorithm>
#include <utility>

#include "terse/base/text.h"
#include "terse/links/name.h"

namespace terse::links {
namespace {

constexpr size_t kMaxTitleCharacters = 1'000;
constexpr size_t kMaxDescriptionCharacters = 10'000;
constexpr size_t kMaxTagCharacters = 100;
constexpr size_t kMaxTags = 100;

Status CheckText(std::string_view field, std::string_view text, size_t max_characters) {
  const std::optional<size_t> characters = CountCodePoints(text);
  if (!characters) return Invalid(StrFormat("%s: is not valid UTF-8", field));
  if (*characters > max_characters) {
    return Invalid(StrFormat("%s: has %d characters, and the limit is %d", field, *characters,
                             max_characters));
  }
  if (text.find('\0') != std::string_view::npos) {
    return Invalid(StrFormat("%s: contains a NUL character", field));
  }
  return OkStatus();
}

// Trims each tag, and keeps the first of those that differ only by case.
StatusOr<std::vector<std::string>> CleanTags(const std::vector<std::string>& given) {
  if (given.size() > kMaxTags) {
    return Invalid(StrFormat("tags: there are %d, and the limit is %d", given.size(), kMaxTags));
  }
  std::vector<std::string> tags;
  std::vector<std::string> folds;
  for (const std::string& untrimmed : given) {
    const std::string_view tag = Trim(untrimmed);
    TERSE_TRY(CheckText("tags", tag, kMaxTagCharacters));
    std::string fold = Folded(tag);
    if (fold.empty()) return Invalid("tags: a tag is empty");
    if (Printable(tag) != tag) return Invalid("tags: " + Quote(tag) + " has a control character");
    if (std::ranges::find(folds, fold) != folds.end()) continue;
    folds.push_back(std::move(fold));
    tags.emplace_back(tag);
  }
  return tags;
}

Status PatchText(Content& content, ContentPatch& patch) {
  if (patch.title) {
    TERSE_TRY(CheckText("title", *patch.title, kMaxTitleCharacters));
    content.title = *std::move(patch.title);
  }
  if (patch.description) {
    TERSE_TRY(CheckText("description", *patch.description, kMaxDescriptionCharacters));
    content.description = *std::move(patch.description);
  }
  if (patch.tags) {
    TERSE_ASSIGN(content.tags, CleanTags(*patch.tags));
  }
  return OkStatus();
}

Status PatchWindow(Window& window, const ContentPatch& patch) {
  if (patch.starts_at) window.starts_at = *patch.starts_at;
  if (patch.expires_at) window.expires_at = *patch.expires_at;
  if (window.starts_at && window.expires_at && *window.expires_at <= *window.starts_at) {
    return Invalid("expires_at: must be later than starts_at");
  }
  return OkStatus();
}

Status PatchResponse(Content& content, const ContentPatch& patch) {
  if (const auto& status = patch.redirect_status) {
    if (*status) TERSE_TRY(Within("redirect_status", CheckRedirectStatus(**status)));
    content.redirect_status = *status;
  }
  if (const auto& seconds = patch.cache_seconds) {
    if (seconds->value_or(0) > kMaxCacheSeconds) {
      return Invalid(StrFormat("cache_seconds: must be at most %d, a year", kMaxCacheSeconds));
    }
    content.cache_seconds = *seconds;
  }
  return OkStatus();
}

size_t BytesOf(const std::vector<std::string>& tags) {
  size_t bytes = 0;
  for (const std::string& tag : tags) bytes += sizeof(std::string) + tag.size();
  return bytes;
}

}  // namespace

Status CheckRedirectStatus(uint64_t status) {
  if (status == 301 || status == 302 || status == 303 || status == 307 || status == 308) {
    return OkStatus();
  }
  return Invalid("must be 301, 302, 303, 307 or 308");
}

StatusOr<Content> Patched(Content content, ContentPatch patch,
                          std::span<const std::string> app_schemes) {
  if (patch.url) {
    StatusOr<Destination> destination = ParseDestination(*patch.url, app_schemes);
    if (!destination.ok()) return Within("url", destination.status());
    content.destination = *std::move(destination);
  }
  if (content.destination.url.empty()) return Invalid("url: is required");
  TERSE_TRY(PatchText(content, patch));
  TERSE_TRY(PatchWindow(content.window, patch));
  TERSE_TRY(PatchResponse(content, patch));
  return content;
}

size_t BytesOf(const Content& content) {
  return content.destination.url.size() + content.destination.encoded.size() +
         content.title.size() + content.description.size() + BytesOf(content.tags);
}

size_t BytesOf(const ContentPatch& patch) {
  const auto size = [](const std::optional<std::string>& text) { return text ? text->size() : 0; };
  return size(patch.url) + size(patch.title) + size(patch.description) +
         (patch.tags ? BytesOf(*patch.tags) : 0);
}

}  // namespace terse::links
