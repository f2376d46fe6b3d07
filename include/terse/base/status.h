// Errors. Each constructor below names a cause that the caller can act on; http/problem.h maps
// them to HTTP. A message is read by users: it names the field and says what is wrong.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/strings/str_format.h>

namespace terse {

using absl::OkStatus;
using absl::Status;
using absl::StatusOr;
using absl::StrFormat;

// The input cannot be parsed at all.
inline Status Malformed(const std::string& why) { return absl::InvalidArgumentError(why); }
// The input parses, but a value is not acceptable.
inline Status Invalid(const std::string& why) { return absl::FailedPreconditionError(why); }
inline Status TooLarge(const std::string& why) { return absl::OutOfRangeError(why); }
inline Status NotFound(const std::string& why) { return absl::NotFoundError(why); }
inline Status Taken(const std::string& why) { return absl::AlreadyExistsError(why); }
// The caller's copy is out of date.
inline Status Stale(const std::string& why) { return absl::AbortedError(why); }
inline Status Unauthenticated(const std::string& why) { return absl::UnauthenticatedError(why); }
inline Status Forbidden(const std::string& why) { return absl::PermissionDeniedError(why); }
// Trying again may work. For a write, the outcome is unknown.
inline Status Unavailable(const std::string& why) { return absl::UnavailableError(why); }
inline Status Corrupt(const std::string& why) { return absl::DataLossError(why); }

// "`action`: <what errno says>".
Status SystemError(std::string_view action);

// Abseil's string_view is not the standard one in Debian 12; these two convert.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view MessageOf(const Status& status) {
  return {status.message().data(), status.message().size()};
}

// The same error, with "`context`: " before its message.
Status Within(std::string_view context, const Status& status);

}  // namespace terse

// Returns from the enclosing function if `expression`, a Status, is an error.
#define TERSE_TRY(expression)                                              \
  do {                                                                     \
    if (::absl::Status tried_ = (expression); !tried_.ok()) return tried_; \
  } while (false)

// Returns the error in `expression`, a StatusOr, or else moves its value into `target`.
#define TERSE_ASSIGN(target, expression) \
  TERSE_ASSIGN_VIA(TERSE_JOIN(result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define TERSE_ASSIGN_VIA(result, target, expression)   \
  auto result = (expression);                          \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define TERSE_JOIN(a, b) TERSE_JOIN_EXPANDED(a, b)
#define TERSE_JOIN_EXPANDED(a, b) a##b
