#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "deck/sources.hpp"

namespace oth::deck::openthfd {

/// One line of the form `keyword = value value ...`, in UTF-8. Values are counted from 0.
class Statement {
 public:
  /// Of the words, the first two are the keyword and the `=`. They and `file` must outlive this.
  Statement(std::span<const std::string_view> words, const std::string& file, int line)
      : words_(words), file_(&file), line_(line) {}

  int line() const { return line_; }
  Location where() const { return {*file_, line_}; }
  /// All that follows the `=`.
  std::string text() const;
  std::size_t size() const { return words_.size() - 2; }

  /// `fault` continues a sentence that starts with the keyword.
  [[noreturn]] void fail(const std::string& fault, const std::string& remedy = {}) const;
  /// Refuses a line with fewer values than `usage` has words.
  void expect(std::string_view usage) const;

  std::string word(std::size_t index) const;
  double number(std::size_t index) const;
  /// `what` names the value in a message.
  double positive(std::size_t index, const char* what) const;
  double non_negative(std::size_t index, const char* what) const;
  int integer(std::size_t index, const char* what, int least, int most) const;
  bool flag(std::size_t index) const { return number(index) != 0; }
  /// The place in `letters`, which are in lower case, of a one-letter value in either case.
  int letter(std::size_t index, std::string_view letters) const;
  int axis(std::size_t index) const { return letter(index, "xyz"); }
  /// The first four values, "dir x y z".
  EdgeSite edge() const { return {axis(0), {number(1), number(2), number(3)}}; }

 private:
  std::string_view value(std::size_t index) const;

  std::span<const std::string_view> words_;
  const std::string* file_;
  int line_;
};

/// The lines of a deck, sorted by keyword. It remembers which keywords were asked for.
class Statements {
 public:
  /// Warnings are added to `warnings`. All three must outlive this.
  Statements(std::string_view bytes, const std::string& file, std::vector<std::string>& warnings);

  /// Whether the header says OpenFDTD, not OpenTHFD.
  bool time_domain() const { return time_domain_; }
  /// 10 a + b.
  int version() const { return version_; }

  /// In the deck's order.
  const std::deque<Statement>& all(std::string_view keyword);
  /// The line that wins, or null. Warns of those that it overrides.
  const Statement* last(std::string_view keyword);
  /// Whether the keyword's last line has a value other than 0.
  bool flag(std::string_view keyword);

  void warn(const Location& where, const std::string& message);
  /// Of every keyword that nobody has asked for.
  void warn_of_unknown_keywords();

 private:
  std::string_view decoded(std::string_view line, bool file_is_utf8);
  void read_header(std::string_view line, const Location& where);
  void read_line(std::string_view line, const Location& where);
  void count_stray_line(const Location& where);

  const std::string& file_;
  std::vector<std::string>& warnings_;
  /// The lines that are not as the file has them.
  std::deque<std::string> decoded_;
  /// Of all the statements, which point into it, so it never grows past what was reserved.
  std::vector<std::string_view> words_;
  std::unordered_map<std::string_view, std::deque<Statement>> lines_;
  std::vector<std::string_view> keywords_met_;
  std::int64_t stray_lines_ = 0;
  /// String literals.
  std::vector<std::string_view> keywords_asked_;
  bool time_domain_ = false;
  int version_ = -1;
};

/// Whether the first line that is neither empty nor a comment starts with OpenTHFD or OpenFDTD.
bool has_header(std::string_view bytes, const std::string& file);

/// The places in a pair that OpenFDTD gives in cyclic order, (y, z), (z, x) or (x, y), of the two
/// axes_across(axis).
constexpr std::array<int, 2> cyclic_places(int axis) { return {axis == 1 ? 1 : 0, axis == 1 ? 0 : 1}; }

}  // namespace oth::deck::openthfd
