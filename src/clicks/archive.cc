#include "clicks/archive.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "clicks/single_clicks.h"
#include "terse/base/files.h"
#include "terse/clicks/export.h"

namespace terse::clicks {
namespace {

constexpr size_t kClicksPerStep = 100'000;

Status WriteCompressed(store::Store& store, Day day, int fd, const std::stop_token& stop) {
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzdopen(dup(fd), "wb3"), gzclose);
  if (!file) return SystemError("cannot compress");
  const Range range{day, day + std::chrono::days(1)};
  PageRequest page{.limit = kClicksPerStep, .first = {}};
  do {
    if (stop.stop_requested()) return Unavailable("the server is stopping");
    std::string lines;
    TERSE_ASSIGN(page.first, store.ReadSnapshot([&](store::Reader& reader) {
      return ListClicks(View(reader, {}), {}, range, page, [&lines](const SingleClick& click) {
        AppendLine(lines, Format::kJsonLines, click);
      });
    }));
    if (gzfwrite(lines.data(), 1, lines.size(), file.get()) != lines.size()) {
      return SystemError("cannot write");
    }
  } while (page.first);
  return gzclose(file.release()) == Z_OK ? OkStatus() : SystemError("cannot write");
}

}  // namespace

Status ArchiveDay(store::Store& store, const std::string& directory, const DayManifest& day,
                  const std::stop_token& stop) {
  const std::string path = StrFormat("%s/clicks-%s.jsonl.gz", directory, FormatDate(day.day));
  const auto has_clicks = [](const Run& run) { return run.click_bytes > 0; };
  // What is left of a day must not replace the file that has all of it.
  const bool is_whole = !day.coarse && std::ranges::all_of(day.runs, has_clicks);
  if (is_whole || (std::ranges::any_of(day.runs, has_clicks) && access(path.c_str(), F_OK) != 0)) {
    TERSE_TRY(ReplaceFile(path, [&](int fd) { return WriteCompressed(store, day.day, fd, stop); }));
  }
  return store.WriteAndWait([&day](store::Transaction& transaction) {
    UpdateDay(transaction, day.day, [&day](DayManifest& current) {
      current.archived = current.runs.size() == day.runs.size();
    });
    return OkStatus();
  });
}

}  // namespace terse::clicks
