#pragma once

#include <string_view>
#include <vector>

// The rows of a table of numbers, as spreadsheets and scripts write them.
namespace oth::deck::table_rows {

/// A spreadsheet's #N/A or #DIV/0! starts no comment.
std::string_view without_comment(std::string_view line);
bool starts_with_number(std::string_view text);
/// The start of a line, up to its first word.
std::string_view leading_figures(std::string_view line);
/// A row of figures, however they are separated. A title may start with a number, but not with three.
bool looks_like_data(std::string_view line);

/// Commas separate cells only in a row that nothing else separates, since they may be decimal marks.
char find_separator(std::string_view row);
/// Trimmed and unquoted, without the empty cells at the end. It stops at more cells than any table has.
std::vector<std::string_view> split_cells(std::string_view line, char separator);

}  // namespace oth::deck::table_rows
