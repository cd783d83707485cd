#include "text/table_rows.hpp"

#include <algorithm>

#include "text/text.hpp"

namespace oth::deck::table_rows {
namespace {

constexpr std::size_t most_cells = 10'000;

}  // namespace

bool starts_with_number(std::string_view text) {
  const std::size_t digit = text.find_first_not_of(" \t\"'+-.,;|");
  return digit != std::string_view::npos && is_digit(text[digit]);
}

char find_separator(std::string_view row) {
  for (const char separator : {';', '\t', '|'}) {
    if (row.find(separator) != std::string_view::npos) return separator;
  }
  const std::vector<std::string_view> words = split_words(row);
  const auto at_comma = [](std::string_view word) { return word.starts_with(',') || word.ends_with(','); };
  return words.size() > 1 && std::ranges::none_of(words, at_comma) ? ' ' : ',';
}

std::vector<std::string_view> split_cells(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  bool quoted = false;
  for (std::size_t start = 0, end = 0; end <= line.size() && cells.size() < most_cells; ++end) {
    if (end < line.size() && line[end] == '"') quoted = !quoted;
    if (end < line.size() && (quoted || (line[end] != separator && (separator != ' ' || line[end] != '\t'))))
      continue;
    std::string_view cell = trim(line.substr(start, end - start));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
      cell = trim(cell.substr(1, cell.size() - 2));
    // Runs of spaces or tabs line up columns.
    if (!cell.empty() || (separator != ' ' && separator != '\t')) cells.push_back(cell);
    start = end + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::string_view leading_figures(std::string_view line) {
  return trim(line.substr(0, line.find_first_not_of("0123456789eE+-.,;| \t\"'")));
}

bool looks_like_data(std::string_view line) {
  const std::string_view figures = leading_figures(line);
  return starts_with_number(line) &&
         (figures == line || split_cells(figures, find_separator(figures)).size() >= 3);
}

std::string_view without_comment(std::string_view line) {
  const std::size_t mark = line.find_first_of("#%!");
  if (mark == std::string_view::npos) return trim(line);
  const bool error_cell = line.substr(mark, 2) >= "#A" && line.substr(mark, 2) <= "#Z";
  return trim(error_cell ? line : line.substr(0, mark));
}

}  // namespace oth::deck::table_rows
