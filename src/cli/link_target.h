// The arguments of a command about one link.
#pragma once

#include <string>

#include "cli/remote.h"
#include "terse/base/text.h"
#include "terse/links/destination.h"
#include "terse/links/name.h"

namespace terse::cli {

struct LinkTarget {
  void AddTo(Command& command) {
    command.Argument("CODE", code, "The link's code or alias, or the whole short link");
    remote.AddTo(command);
  }

  // The link's path in the API. No name has "//", so one that does is a whole short link.
  std::string path() const {
    const auto address =
        code.find("://") != std::string::npos ? links::WebAddressOf(code) : std::nullopt;
    std::string buffer;
    return "/api/v1/links/" +
           PercentEncode(address ? links::NameInPath(address->path, buffer) : code);
  }

  Remote remote;
  std::string code;
};

}  // namespace terse::cli
