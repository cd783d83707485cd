#include "text/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <memory>
#include <numeric>
#include <system_error>

namespace oth::deck {
namespace {

/// Hands the converted text to `take`, a part at a time. False if the bytes are not in the encoding `from`.
template <class Take>
bool convert(std::string_view bytes, const char* from, const char* to, const Take& take) {
  iconv_t opened = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return false;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  char* input = const_cast<char*>(bytes.data());
  std::array<char, 1 << 16> part;
  for (std::size_t unread = bytes.size(); unread > 0;) {
    char* output = part.data();
    std::size_t room = part.size();
    iconv(opened, &input, &unread, &output, &room);
    if (unread > 0 && errno != E2BIG) return false;
    take(std::string_view(part.data(), output));
  }
  return true;
}

/// Counts insertions, deletions, changes and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1), last(b.size() + 1), row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], before[j - 2] + 1);
    }
    before.swap(last);
    last.swap(row);
  }
  return last.back();
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

}  // namespace

std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
  std::string text;
  if (!convert(bytes, encoding, "UTF-8", [&](std::string_view part) { text += part; })) return std::nullopt;
  return text;
}

bool is_utf8(std::string_view bytes) {
  // Between two UTF-8 texts glibc lets code points above U+10FFFF through, and JSON and XML do not.
  return std::ranges::none_of(bytes, [](unsigned char byte) { return byte >= 0x80; }) ||
         convert(bytes, "UTF-8", "UTF-16LE", [](std::string_view /*part*/) {});
}

std::string ascii_only(std::string_view bytes) {
  std::string text(bytes);
  std::ranges::replace_if(text, [](unsigned char byte) { return byte >= 0x80; }, '?');
  return text;
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte >= 0x20 && byte < 0x7F; }))
    return std::string(trim(text));
  std::string result;
  while (!text.empty()) {
    std::size_t size = 1;
    while (size < text.size() && continues_character(text[size])) ++size;
    const std::string_view character = text.substr(0, size);
    const bool blank = character < " " || (character >= "\x7F" && character < "\u00A0") ||
                       character == "\u00A0" || character == "\u2009" || character == "\u202F" ||
                       character == "\u2028" || character == "\u2029" || character == "\xEF\xBF\xBE" ||
                       character == "\xEF\xBF\xBF";
    result += blank ? " " : character;
    text.remove_prefix(size);
  }
  return std::string(trim(result));
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  const auto start = std::ranges::find_if_not(text, is_blank);
  const auto end = std::find_if(start, text.end(), is_blank);
  text = {end, text.end()};
  return {start, end};
}

std::vector<std::string_view> split_words(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = take_word(line)).empty();) words.push_back(word);
  return words;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string exact_text(double value) {
  const double size = std::abs(value);
  const bool plain = size == 0 || (size >= 1e-4 && size < 1e7) || std::isinf(size);
  std::array<char, 40> digits{};
  std::string text(digits.data(),
                   std::to_chars(digits.data(), digits.data() + digits.size(), value + 0.0,
                                 plain ? std::chars_format::fixed : std::chars_format::scientific)
                       .ptr);
  // YAML 1.1 takes 1e+09 for a string.
  if (!plain && text.find('.') == std::string::npos) text.insert(text.find('e'), ".0");
  return text;
}

std::string rounded_text(double value) {
  std::array<char, 40> digits{};
  return {
      digits.data(),
      std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::general, 6).ptr};
}

std::string in_quotes(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  const std::string_view shown = text.substr(0, size);
  return "'" + printable(is_utf8(shown) ? std::string(shown) : ascii_only(shown)) +
         (size < text.size() ? "...'" : "'");
}

std::string suggest(std::string_view word, std::span<const std::string_view> valid) {
  constexpr std::size_t longest = 64, most_listed = 32;
  const std::string typed = lower_case(word.substr(0, longest));
  std::string_view nearest;
  std::size_t least = std::min((typed.size() + 4) / 3 + 1, typed.size());
  for (const std::string_view candidate : valid) {
    const std::string other = lower_case(candidate.substr(0, longest));
    const bool shortened =
        std::min(typed.size(), other.size()) >= 3 && (other.starts_with(typed) || typed.starts_with(other));
    const std::size_t distance = std::min(edit_distance(typed, other), shortened ? 2 : longest);
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  if (!nearest.empty()) return "Did you mean " + in_quotes(nearest) + "?";
  std::string list;
  for (const std::string_view candidate : valid.first(std::min(valid.size(), most_listed))) {
    list.append(list.empty() ? "Choose from: " : ", ").append(candidate);
  }
  return valid.size() > most_listed ? list + " and others" : list;
}

}  // namespace oth::deck
