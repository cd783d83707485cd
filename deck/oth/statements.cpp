#include "deck/oth/statements.hpp"

#include <algorithm>
#include <cmath>

#include "text/limits.hpp"
#include "text/text.hpp"
#include "text/text_file.hpp"

namespace oth::deck::openthfd {
namespace {

constexpr std::size_t most_warnings = 100;

bool is_blank_or_comment(std::string_view line) {
  line = trim(line);
  return line.empty() || line.starts_with('#');
}

std::size_t count_words(std::string_view line) {
  std::size_t count = 0;
  while (!take_word(line).empty()) ++count;
  return count;
}

}  // namespace

std::string Statement::text() const { return printable({words_[2].begin(), words_.back().end()}); }

void Statement::fail(const std::string& fault, const std::string& remedy) const {
  throw DeckError(where(), in_quotes(words_[0]) + " " + fault, remedy);
}

void Statement::expect(std::string_view usage) const {
  const std::size_t needed = count_words(usage);
  if (size() >= needed) return;
  fail("needs " + std::to_string(needed) + " values, not " + std::to_string(size()),
       "Write " + std::string(words_[0]) + " = " + std::string(usage));
}

std::string_view Statement::value(std::size_t index) const {
  if (index >= size())
    fail("needs at least " + std::to_string(index + 1) + " values, not " + std::to_string(size()));
  return words_[2 + index];
}

std::string Statement::word(std::size_t index) const { return std::string(value(index)); }

double Statement::number(std::size_t index) const {
  const std::string_view text = value(index);
  if (const std::optional<double> number = parse_number(text); number && std::abs(*number) < 1e100)
    return *number;
  fail("has " + in_quotes(text) + " as value " + std::to_string(index + 1) + ", which is not a number",
       text.find(',') != std::string::npos ? "Write decimals with a point, and spaces between values" : "");
}

double Statement::positive(std::size_t index, const char* what) const {
  if (number(index) <= 0) fail("needs a positive " + std::string(what) + ", not " + word(index));
  return number(index);
}

double Statement::non_negative(std::size_t index, const char* what) const {
  if (number(index) < 0) fail("has a negative " + std::string(what) + ", " + word(index));
  return number(index);
}

int Statement::integer(std::size_t index, const char* what, int least, int most) const {
  const double value = number(index);
  if (value != std::round(value) || value < least || value > most) {
    fail("has " + word(index) + " as " + what + ", which must be a whole number from " +
         std::to_string(least) + " to " + std::to_string(most));
  }
  return static_cast<int>(value);
}

int Statement::letter(std::size_t index, std::string_view letters) const {
  const std::string typed = lower_case(word(index));
  if (typed.size() == 1 && letters.find(typed) != std::string_view::npos) return letters.find(typed);
  std::string choices;
  for (const char choice : letters) choices.append(choices.empty() ? "" : ", ").push_back(choice - 'a' + 'A');
  fail("has " + in_quotes(word(index)) + " as value " + std::to_string(index + 1), "Choose from: " + choices);
}

Statements::Statements(std::string_view bytes, const std::string& file, std::vector<std::string>& warnings)
    : file_(file), warnings_(warnings) {
  limits::check(count_words(bytes), limits::values, "words in the deck", {file});
  // Decoding may split words. A word and the blank after it take two bytes or more.
  words_.reserve(std::min<std::size_t>(bytes.size() / 2 + 1, limits::values));
  const bool utf8 = is_utf8(bytes);
  bool ended = false;
  Location where{file};
  for (Lines lines(bytes, file, limits::deck_lines); lines.next();) {
    const std::string_view raw = lines.text();
    if (is_blank_or_comment(raw)) continue;
    where.line = lines.number();
    const std::string_view line = decoded(raw, utf8);
    if (line.empty()) continue;
    if (version_ < 0) {
      read_header(line, where);
    } else if (ended) {
      if (std::string_view rest = line; !take_word(rest).empty() && take_word(rest) == "=") {
        warn(where, "this line and all others after 'end' are skipped");
        break;
      }
      if (++stray_lines_ > limits::stray_lines) break;
    } else if (raw.starts_with("end") || line == "end") {
      // Only in the first column does it end the deck.
      ended = raw.starts_with("end");
    } else {
      read_line(line, where);
    }
  }
  if (version_ < 0) throw DeckError({file}, "the deck is empty");
}

/// Only titles, names and comments may hold more than ASCII, so no byte is worth refusing the deck for.
std::string_view Statements::decoded(std::string_view line, bool file_is_utf8) {
  if (std::ranges::all_of(line, [](char c) { return (c >= ' ' && c <= '~') || c == '\t'; }))
    return trim(line);
  if (file_is_utf8) return decoded_.emplace_back(printable(line));
  const std::optional<std::string> japanese = to_utf8(line, "CP932");
  return decoded_.emplace_back(printable(japanese ? *japanese : ascii_only(line)));
}

void Statements::read_header(std::string_view line, const Location& where) {
  std::string_view rest = line;
  const std::array<std::string_view, 4> words{take_word(rest), "=", take_word(rest), take_word(rest)};
  if (words[3].empty() || (words[0] != "OpenTHFD" && words[0] != "OpenFDTD")) {
    throw DeckError(where, "the deck starts with " + in_quotes(line) + ", which is not a header",
                    "Start it with 'OpenTHFD 1 0' or 'OpenFDTD 4 2'");
  }
  const Statement header(words, file_, where.line);
  time_domain_ = words[0] == "OpenFDTD";
  version_ = 10 * header.integer(0, "its version", 0, 9999) + header.integer(1, "its version", 0, 9999);
}

void Statements::read_line(std::string_view line, const Location& where) {
  std::string_view rest = line;
  const std::string_view keyword = take_word(rest);
  if (take_word(rest) != "=") {
    count_stray_line(where);
    return warn(where, "the line " + in_quotes(line) +
                           " is skipped: it must read 'keyword = values', with spaces round the =");
  }
  if (rest.empty()) {
    if (keyword == "title" || keyword == "name") return;
    count_stray_line(where);
    return warn(where, in_quotes(keyword) + " has no value, and is skipped");
  }
  const std::size_t first = words_.size();
  for (std::string_view word; !(word = take_word(line)).empty(); words_.push_back(word)) {
    if (words_.size() == limits::values) limits::refuse(limits::values, "words in the deck", where);
  }
  std::deque<Statement>& group = lines_[keyword];
  if (group.empty()) {
    count_stray_line(where);
    keywords_met_.push_back(keyword);
  }
  group.emplace_back(std::span(words_).subspan(first), file_, where.line);
}

void Statements::count_stray_line(const Location& where) {
  if (++stray_lines_ <= limits::stray_lines) return;
  limits::refuse(limits::stray_lines, "lines that cannot be read", where, "Is this file a deck?");
}

const std::deque<Statement>& Statements::all(std::string_view keyword) {
  keywords_asked_.push_back(keyword);
  return lines_[keyword];
}

const Statement* Statements::last(std::string_view keyword) {
  const std::deque<Statement>& group = all(keyword);
  if (group.empty()) return nullptr;
  for (std::size_t i = 0; i + 1 < group.size() && warnings_.size() <= most_warnings; ++i) {
    warn(group[i].where(), "this " + in_quotes(keyword) + " is overridden by the one on line " +
                               std::to_string(group.back().line()));
  }
  return &group.back();
}

bool Statements::flag(std::string_view keyword) {
  const Statement* line = last(keyword);
  return line && line->flag(0);
}

void Statements::warn(const Location& where, const std::string& message) {
  if (warnings_.size() < most_warnings) {
    warnings_.push_back(located(where, message));
  } else if (warnings_.size() == most_warnings) {
    warnings_.push_back(located({where.file}, "there are more warnings, which are not listed"));
  }
}

void Statements::warn_of_unknown_keywords() {
  for (const std::string_view keyword : keywords_met_) {
    if (std::ranges::find(keywords_asked_, keyword) != keywords_asked_.end()) continue;
    const std::string remedy = suggest(keyword, keywords_asked_);
    for (const Statement& line : lines_[keyword]) {
      if (warnings_.size() > most_warnings) return;
      warn(line.where(), "the unknown keyword " + in_quotes(keyword) + " is skipped" +
                             (remedy.ends_with('?') ? ". " + remedy : ""));
    }
  }
}

bool has_header(std::string_view bytes, const std::string& file) {
  for (Lines lines(bytes.substr(0, 1 << 16), file); lines.next();) {
    const std::string_view line = trim(lines.text());
    if (!is_blank_or_comment(line)) return line.starts_with("OpenTHFD") || line.starts_with("OpenFDTD");
  }
  return false;
}

}  // namespace oth::deck::openthfd
