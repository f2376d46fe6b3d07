// The rules for what a link may hold.
#pragma once

#include <span>
#include <string>

#include "terse/base/status.h"
#include "terse/links/link.h"

namespace terse::links {

// Checks `patch` and applies it. An error names the field.
StatusOr<Content> Patched(Content content, ContentPatch patch,
                          std::span<const std::string> app_schemes);

// Roughly the memory that it holds.
size_t BytesOf(const Content& content);
size_t BytesOf(const ContentPatch& patch);

}  // namespace terse::links
