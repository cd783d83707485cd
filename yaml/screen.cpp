#include "yaml/screen.hpp"

#include <algorithm>
#include <vector>

#include "text/limits.hpp"
#include "text/text.hpp"
#include "text/text_file.hpp"

namespace oth::deck::yaml {
namespace {

/// A top key whose items have a limit.
struct CountedSection {
  std::string_view start;
  const char* things;
  std::int64_t limit;
};

constexpr CountedSection counted_sections[] = {{"materials:", "materials", limits::materials},
                                               {"frequency:", "frequencies", limits::range_points},
                                               {"wavelength:", "wavelengths", limits::range_points}};

/// Follows the indentation and the brackets. Its counts may fall short on unusual YAML, where the parser and
/// the reader apply the same limits later.
class Screen {
 public:
  explicit Screen(const Source& source) : source_(source) {}

  /// Of a line that is neither blank nor a comment.
  void check(std::string_view line, std::size_t indent, int number) {
    number_ = number;
    check_spaces(line, indent);
    line.remove_prefix(indent);
    if (depth_ == 0) count_block_line(line, indent);
    scan(line);
  }

 private:
  Location where() const { return source_.at(number_).location(); }

  void check_spaces(std::string_view line, std::size_t indent) const {
    if (depth_ == 0 && line.substr(0, indent).find('\t') != std::string_view::npos) {
      throw DeckError(where(), "the line is indented with a tab", "YAML needs spaces");
    }
    if (line.substr(indent).starts_with("\u00A0") || line.find(":\u00A0") != std::string_view::npos) {
      throw DeckError(where(), "the line has a no-break space where YAML needs a plain one",
                      "Type plain spaces");
    }
  }

  void count_block_line(std::string_view line, std::size_t indent) {
    top_indent_ = std::min(top_indent_, indent);
    // The items of a list may stand as far left as its key.
    if (indent == top_indent_ && !(has_key_ && line.starts_with('-'))) return start_section(line);
    item_indent_ = std::min(item_indent_, indent);
    if (indent == item_indent_) count_item();
  }

  void start_section(std::string_view line) {
    if (++top_lines_ > limits::stray_lines) {
      limits::refuse(limits::stray_lines, "lines at the top level", where(), "Is this file a deck?");
    }
    has_key_ = !line.starts_with('-');
    section_ = nullptr;
    for (const CountedSection& section : counted_sections) {
      if (line.starts_with(section.start)) section_ = &section;
    }
    item_indent_ = std::string_view::npos;
    items_ = 0;
  }

  void count_item() {
    if (section_ && ++items_ > section_->limit) limits::refuse(section_->limit, section_->things, where());
  }

  void count_values(int count) {
    value_bytes_ = 0;
    values_ += count;
    if (values_ > limits::values) limits::refuse(limits::values, "values in the deck", where());
  }

  void scan(std::string_view line) {
    char quote = 0, previous = ' ';
    for (std::size_t i = 0; i < line.size(); previous = line[i++]) {
      if (++value_bytes_ > limits::value_bytes) {
        limits::refuse(limits::value_bytes, "bytes in one value", where(), "Is this file a deck?");
      }
      const char c = line[i];
      if (quote) {
        if (c == quote && (c == '\'' || previous != '\\')) quote = 0;
      } else if (c == '"' || c == '\'') {
        if (precedes_token(previous)) quote = c;
      } else if (c == '#') {
        if (is_blank(previous)) return;
      } else {
        scan_mark(c, previous, i + 1 == line.size() || is_blank(line[i + 1]));
      }
    }
  }

  void scan_mark(char c, char previous, bool blank_follows) {
    if ((c == '[' || c == '{') && (precedes_token(previous) || depth_ > 0)) {
      // yaml-cpp would queue every token up to the closing bracket before it reported any.
      if (++depth_ > limits::nesting) refuse_nesting(where());
      count_values(1);
    } else if (c == ']' || c == '}') {
      depth_ = std::max(depth_ - 1, 0);
    } else if (c == ',' && depth_ > 0) {
      if (depth_ == 1 && item_indent_ == std::string_view::npos) count_item();
      count_values(1);
    } else if (c == ':' && blank_follows) {
      count_values(depth_ > 0 ? 1 : 2);
    } else if (c == '-' && depth_ == 0 && is_blank(previous) && blank_follows) {
      count_values(1);
    }
  }

  static bool precedes_token(char c) { return is_blank(c) || c == '[' || c == '{' || c == ',' || c == ':'; }

  const Source& source_;
  int number_ = 0;
  /// Of [ and {.
  int depth_ = 0;
  std::int64_t values_ = 0;
  std::int64_t value_bytes_ = 0;

  std::size_t top_indent_ = std::string_view::npos;
  std::int64_t top_lines_ = 0;
  // Of the top key in hand.
  bool has_key_ = false;
  const CountedSection* section_ = nullptr;
  std::size_t item_indent_ = std::string_view::npos;
  std::int64_t items_ = 0;
};

}  // namespace

std::string screened(std::string_view bytes, const Source& source) {
  std::string text;
  text.reserve(bytes.size() + 1);
  Screen screen(source);
  for (Lines lines(bytes, *source.file, limits::deck_lines); lines.next(); text += '\n') {
    const std::string_view line = lines.text();
    // yaml-cpp takes these for the end of the file, or for the start of an escape.
    if (std::ranges::any_of(line, [](char c) { return c == '\0' || c == '\4'; })) {
      throw DeckError(source.at(lines.number()).location(), "the line holds a control character",
                      "A deck is UTF-8 text");
    }
    const std::size_t indent = std::ranges::find_if_not(line, is_blank) - line.begin();
    if (indent == line.size() || line[indent] == '#') continue;
    screen.check(line, indent, lines.number());
    text += line;
  }
  return text;
}

void refuse_nesting(const Location& where) {
  throw DeckError(where,
                  "lists and maps are nested deeper than the limit of " + std::to_string(limits::nesting));
}

}  // namespace oth::deck::yaml
