#include "visitors/pattern_syntax.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <absl/strings/ascii.h>

#include "terse/base/status.h"

namespace terse::visitors {
namespace {

// A character, an escape, a class, a group or a quantifier.
using Piece = std::string_view;
using Words = std::vector<std::string>;

// The length of the piece that starts `text`, which is not empty.
size_t PieceLength(std::string_view text) {
  if (text[0] == '\\') return std::min<size_t>(2, text.size());
  const size_t kind = std::string_view("([{").find(text[0]);
  if (kind == std::string_view::npos) return 1;
  size_t at = 1;
  while (at < text.size() && text[at] != ")]}"[kind]) {
    at += text[0] == '(' || text[at] == '\\' ? PieceLength(text.substr(at)) : 1;
  }
  return std::min(at + 1, text.size());
}

std::vector<Piece> Pieces(std::string_view pattern) {
  std::vector<Piece> pieces;
  for (; !pattern.empty(); pattern.remove_prefix(pieces.back().size())) {
    pieces.push_back(pattern.substr(0, PieceLength(pattern)));
  }
  return pieces;
}

bool HasChoice(std::span<const Piece> pieces) { return std::ranges::count(pieces, "|") > 0; }

// The character that `piece` stands for, if it is just one.
std::optional<char> Literal(Piece piece) {
  if (piece.size() == 2 && piece[0] == '\\' && !absl::ascii_isalnum(piece[1])) return piece[1];
  if (piece.size() > 1 || piece.find_first_of("\\^$.|?*+()[{") == 0) return std::nullopt;
  return absl::ascii_tolower(piece[0]);
}

// Such as \x41, where the pieces that follow are not what they seem.
bool IsLongEscape(Piece piece) {
  return piece.size() == 2 && piece[0] == '\\' && piece.find_first_of("0123456789ckpPux") == 1;
}

// The words of a group such as "(?!a|bc)", where `opening` is "(?!". Nothing if they are not plain.
std::optional<Words> WordsOf(Piece group, std::string_view opening) {
  if (!group.starts_with(opening) || !group.ends_with(')')) return std::nullopt;
  const std::vector<Piece> pieces =
      Pieces(group.substr(opening.size(), group.size() - opening.size() - 1));
  if (pieces.size() == 1 && pieces[0].starts_with("(?:")) return WordsOf(pieces[0], "(?:");
  Words words(1);
  for (const Piece piece : pieces) {
    if (piece == "|") {
      words.emplace_back();
    } else if (const std::optional<char> c = Literal(piece)) {
      words.back() += *c;
    } else {
      return std::nullopt;
    }
  }
  return words;
}

enum class Side : uint8_t { kBehind, kAhead };

// Matches where none of `words` is on that side: the text ends, or its next character is that of
// no word, or it is and the same holds for what is left of those words.
std::string NoneOf(const Words& words, Side side) {
  const bool ahead = side == Side::kAhead;
  std::map<char, Words> rests;
  for (const std::string& word : words) {
    if (word.empty()) return R"([^\s\S])";
    rests[ahead ? word.front() : word.back()].push_back(
        word.substr(ahead ? 1 : 0, word.size() - 1));
  }
  std::string characters;
  std::string choices;
  for (const auto& [c, rest] : rests) {
    const std::string escaped = StrFormat("\\x%02x", static_cast<uint8_t>(c));
    characters += escaped;
    choices += '|';
    choices += ahead ? escaped + NoneOf(rest, side) : NoneOf(rest, side) + escaped;
  }
  return StrFormat("(?:%s|[^%s]%s)", ahead ? "$" : "^", characters, choices);
}

}  // namespace

// The rewritten ends consume the characters that they look at. At the edges of a pattern, that
// changes the extent of a match but not whether there is one.
std::string WithoutLookaround(std::string_view pattern) {
  const std::vector<Piece> pieces = Pieces(pattern);
  std::string out;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const auto behind = i == 0 ? WordsOf(pieces[i], "(?<!") : std::nullopt;
    const auto ahead = i + 1 == pieces.size() ? WordsOf(pieces[i], "(?!") : std::nullopt;
    if (behind) {
      out += NoneOf(*behind, Side::kBehind);
    } else if (ahead) {
      out += NoneOf(*ahead, Side::kAhead);
    } else {
      out += pieces[i];
    }
  }
  return out;
}

PatternFacts StudyPattern(std::string_view pattern) {
  const std::vector<Piece> pieces = Pieces(pattern);
  if (pieces.empty() || HasChoice(pieces) || std::ranges::any_of(pieces, IsLongEscape)) return {};
  PatternFacts facts;
  std::string run;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const std::optional<char> c = Literal(pieces[i]);
    const bool optional = i + 1 < pieces.size() && pieces[i + 1].find_first_of("?*{") == 0;
    if (!c || optional) {
      run.clear();
      continue;
    }
    run += *c;
    if (run.size() > facts.keyword.size()) facts.keyword = run;
  }
  facts.only_keyword = facts.keyword.size() == pieces.size();
  facts.anchored = pieces[0] == "^";
  return facts;
}

}  // namespace terse::visitors
