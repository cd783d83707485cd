#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "text/error.hpp"

namespace oth::deck {

/// The bytes of a file of at most `limit` bytes, or only the `first` so many. A fault is blamed on
/// `named_at`.
std::string read_file(const std::string& path, std::int64_t limit, const Location& named_at,
                      std::size_t first = std::string::npos);

/// Steps through the lines of a text file, without its byte order mark and line ends. It stores none, so a
/// file of millions of short lines costs no memory.
class Lines {
 public:
  /// Refuses UTF-16, and more lines than a `limit`.
  Lines(std::string_view bytes, const std::string& file, std::optional<std::int64_t> limit = {});

  /// Moves to the next line. False after the last.
  bool next();
  std::string_view text() const { return text_; }
  /// From 1.
  int number() const { return number_; }

 private:
  std::string_view rest_;
  std::string_view text_;
  char line_end_;
  int number_ = 0;
};

}  // namespace oth::deck
