// Rows, one for each link, packed into pages. A key in RocksDB costs microseconds to write and a
// row in a page tens of nanoseconds, which is what lets every clicked link have its own statistics.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "clicks/click.h"
#include "terse/store/reader.h"

namespace terse::clicks {

// The pages under one prefix. A page's key is the prefix and a link id: its last row's, or more.
struct Column {
  std::string KeyOf(LinkId bound) const { return prefix + Fixed64(bound); }

  store::Table table;
  std::string prefix;
};

class PageBuilder {
 public:
  // In rising order of link.
  void Add(LinkId link, std::string_view row) {
    AppendStep(bytes_, link - std::exchange(last_, link));
    AppendSized(bytes_, row);
  }
  std::string Take() {
    last_ = 0;
    return std::exchange(bytes_, {});
  }

  size_t bytes() const { return bytes_.size(); }
  LinkId last() const { return last_; }

 private:
  std::string bytes_;
  LinkId last_ = 0;
};

struct StoredPage {
  // The page that would hold `link`; nothing if the column ends before it.
  static std::optional<StoredPage> Read(store::Reader& reader, const Column& column, LinkId link);

  // Calls `visit` with each link and its row. Fails the reader if the page is damaged.
  template <typename Visit>
  void ForEachRow(store::Reader& reader, Visit visit) const;

  LinkId bound = 0;
  std::string bytes;
};

// Walks a column forwards, holding one page.
class Rows {
 public:
  Rows(store::Reader& reader, Column column) : reader_(reader), column_(std::move(column)) {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  // Moves to the first row at or after `link`, never backwards. False if there is none.
  bool Seek(LinkId link);
  bool Next() { return link_ != kAllLinks && Seek(link_ + 1); }

  LinkId link() const { return link_; }
  // Lends `read` a ByteReader of the row, and fails the reader if that ends in error.
  template <typename Function>
  void Read(Function read) const;
  // Calls `read` with the place in `links`, which are in order, and the row of each that has one.
  // It leaps along both, so a long list costs little in a short column, and the other way round.
  template <typename Function>
  void ForEachOf(std::span<const LinkId> links, Function read);

 private:
  store::Reader& reader_;
  const Column column_;
  std::optional<StoredPage> page_;
  ByteReader rest_{{}};
  bool on_row_ = false;
  bool ended_ = false;
  LinkId link_ = 0;
  std::string_view row_;
};

// Fails `reader` unless `in` is ok.
void CheckIntact(store::Reader& reader, const ByteReader& in);

template <typename Visit>
void StoredPage::ForEachRow(store::Reader& reader, Visit visit) const {
  ByteReader in(bytes);
  for (LinkId link = 0; !in.empty();) {
    link += ReadStep(in);
    visit(link, in.Sized());
  }
  CheckIntact(reader, in);
}

template <typename Function>
void Rows::Read(Function read) const {
  ByteReader in(row_);
  read(in);
  if (!in.ok()) CheckIntact(reader_, in);
}

template <typename Function>
void Rows::ForEachOf(std::span<const LinkId> links, Function read) {
  for (auto link = links.begin(); link != links.end() && Seek(*link);) {
    if (link_ == *link) {
      Read([&](ByteReader& in) { read(link - links.begin(), in); });
      ++link;
    } else {
      link = std::lower_bound(link, links.end(), link_);
    }
  }
}

}  // namespace terse::clicks
