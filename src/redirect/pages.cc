#include "redirect/pages.h"

#include <array>
#include <string_view>

#include "terse/base/status.h"

namespace terse::redirect {
namespace {

http::Response Render(int status, std::string_view title, std::string_view advice) {
  http::Response page;
  page.status = status;
  page.AddHeader("Cache-Control", "no-store");
  if (status == 503) page.AddHeader("Retry-After", "1");
  page.SetBody("text/html; charset=utf-8",
               StrFormat("<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">"
                         "<meta name=\"viewport\" content=\"width=device-width\">"
                         "<title>%1$s</title><style>:root{color-scheme:light dark}"
                         "body{font:1.1rem/1.5 system-ui,sans-serif;max-width:30rem;"
                         "margin:25vh auto;padding:0 1.5rem}</style>"
                         "<main><h1>%1$s</h1><p>%2$s</p></main></html>\n",
                         title, advice));
  return page;
}

}  // namespace

void Show(Page page, http::Response& response) {
  static const std::array pages = {
      Render(404, "There is no link here",
             "Check the address for typing errors: capital letters can matter. "
             "The link may also have been removed."),
      Render(404, "This link is not active yet", "Try it again later."),
      Render(404, "This link has expired", "Ask whoever shared it for a new one."),
      Render(503, "This link cannot be opened right now", "Try it again in a moment."),
  };
  response = pages.at(static_cast<size_t>(page));
}

}  // namespace terse::redirect
