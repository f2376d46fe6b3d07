#include "clicks/purge.h"

#include <algorithm>
#include <utility>

#include "clicks/bulk.h"
#include "clicks/manifest.h"
#include "clicks/tally.h"
#include "clicks/totals.h"

namespace terse::clicks {
namespace {

// Bounds one run's transaction, which may rewrite a page for each.
constexpr size_t kLinksPerRound = 1'000;

// Rewrites the pages that hold any of `links`, which are in order. `edit` gets each of their rows,
// and returns what replaces it: empty for nothing.
void EditRows(store::Reader& reader, BulkWriter& writer, const Column& column,
              std::span<const LinkId> links,
              absl::FunctionRef<std::string(LinkId link, std::string_view row)> edit) {
  for (auto next = links.begin(); next != links.end();) {
    const std::optional<StoredPage> page = StoredPage::Read(reader, column, *next);
    if (!page) return;
    PageBuilder rewritten;
    page->ForEachRow(reader, [&](LinkId link, std::string_view row) {
      if (!std::binary_search(next, links.end(), link)) {
        rewritten.Add(link, row);
      } else if (const std::string edited = edit(link, row); !edited.empty()) {
        rewritten.Add(link, edited);
      }
    });
    if (std::string bytes = rewritten.Take(); bytes != page->bytes) {
      writer.Put(column.table, column.KeyOf(page->bound),
                 bytes.empty() ? std::nullopt : std::optional(std::move(bytes)));
    }
    next = std::upper_bound(next, links.end(), page->bound);
  }
}

// The rows go in the transaction that takes them out of the sum over all links.
Status PurgeRun(store::Store& store, RunId run, std::span<const LinkId> links) {
  LooseReader reader(store);
  if (!HasAny(reader, run, links)) return reader.status();
  BulkWriter writer(store);
  std::vector<LinkId> links_and_all(links.begin(), links.end());
  links_and_all.push_back(kAllLinks);
  Tally removed;
  EditRows(reader, writer, ColumnOf(run, Part::kTallies), links_and_all,
           [&](LinkId link, std::string_view row) {
             ByteReader in(row);
             std::string edited;
             if (link != kAllLinks) {
               removed.Merge(in);
             } else {
               Tally all;
               all.Merge(in);
               all.Subtract(removed);
               all.AppendTo(edited);
             }
             CheckIntact(reader, in);
             return edited;
           });
  for (const Part part : {Part::kSketches, Part::kTop, Part::kClicks}) {
    EditRows(reader, writer, ColumnOf(run, part), links,
             [](LinkId /*link*/, std::string_view /*row*/) { return std::string(); });
  }
  TERSE_TRY(reader.status());
  return writer.Flush();
}

// The summary goes last, since it tells which days still need work.
Status PurgeDay(store::Store& store, const DayManifest& day, std::span<const LinkId> links) {
  LooseReader reader(store);
  const bool in_summary = day.summary != 0 && HasAny(reader, day.summary, links);
  TERSE_TRY(reader.status());
  for (const Run& run : day.runs) {
    if (in_summary || !run.summarised) TERSE_TRY(PurgeRun(store, run.id, links));
  }
  return in_summary ? PurgeRun(store, day.summary, links) : OkStatus();
}

}  // namespace

Status PurgeDeletedLinks(store::Store& store, const std::stop_token& stop) {
  for (;;) {
    LooseReader reader(store);
    const std::vector<LinkId> links = ReadPurgeQueue(reader, kLinksPerRound);
    if (links.empty()) return reader.status();
    const std::vector<DayManifest> days = ReadDays(reader, links);
    TERSE_TRY(reader.status());
    for (const DayManifest& day : days) {
      if (stop.stop_requested()) return Unavailable("the server is stopping");
      TERSE_TRY(PurgeDay(store, day, links));
    }
    TERSE_TRY(store.WriteAndWait([&links](store::Transaction& transaction) {
      for (const LinkId link : links) DequeuePurge(transaction, link);
      return OkStatus();
    }));
  }
}

}  // namespace terse::clicks
