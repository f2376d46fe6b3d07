#include "clicks/pages.h"

namespace terse::clicks {

void CheckIntact(store::Reader& reader, const ByteReader& in) {
  if (!in.ok()) reader.Fail(Corrupt("stored statistics are damaged"));
}

std::optional<StoredPage> StoredPage::Read(store::Reader& reader, const Column& column,
                                           LinkId link) {
  std::optional<StoredPage> page;
  const auto take = [&page](std::string_view bound, std::string_view bytes) {
    page = {ByteReader(bound).Fixed64(), std::string(bytes)};
    return false;
  };
  reader.Scan(column.table, column.prefix, Fixed64(link), take);
  return page;
}

bool Rows::Seek(LinkId link) {
  while (!ended_ && (!on_row_ || link_ < link)) {
    if (page_ && link <= page_->bound && !rest_.empty()) {
      link_ += ReadStep(rest_);
      row_ = rest_.Sized();
      on_row_ = true;
      continue;
    }
    CheckIntact(reader_, rest_);
    ended_ = page_ && page_->bound == kAllLinks;
    if (ended_) break;
    page_ = StoredPage::Read(reader_, column_, page_ ? std::max(link, page_->bound + 1) : link);
    ended_ = !page_;
    rest_ = ByteReader(page_ ? std::string_view(page_->bytes) : std::string_view());
    on_row_ = false;
    link_ = 0;
  }
  return !ended_;
}

}  // namespace terse::clicks
