#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What all the readers do with text. Nothing here depends on the locale.
namespace oth::deck {

/// Converted from one of iconv's encodings; nothing if the bytes are not in that encoding.
std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding);
bool is_utf8(std::string_view bytes);
/// With a question mark for every other byte.
std::string ascii_only(std::string_view bytes);
/// UTF-8 as one trimmed line, with plain spaces in place of control characters and no-break spaces.
std::string printable(std::string_view text);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
std::string_view trim(std::string_view text);
/// Removes the first word from the text, and returns it. Empty if there is none.
std::string_view take_word(std::string_view& text);
std::vector<std::string_view> split_words(std::string_view line);
std::string lower_case(std::string_view text);

/// The whole text as a finite decimal number.
std::optional<double> parse_number(std::string_view text);
/// The shortest text that reads back to the same bits, in a form that every YAML reader takes for a number.
std::string exact_text(double value);
/// Six significant digits, for messages.
std::string rounded_text(double value);

/// In single quotes and cut to a readable length, for messages.
std::string in_quotes(std::string_view text);
/// A remedy: the valid word nearest to `word` if one is close, else all of them.
std::string suggest(std::string_view word, std::span<const std::string_view> valid);

}  // namespace oth::deck
