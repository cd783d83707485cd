#include "text/text_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

#include "text/limits.hpp"

namespace oth::deck {

std::string read_file(const std::string& path, std::int64_t limit, const Location& named_at,
                      std::size_t first) {
  const std::string name = path == named_at.file ? "the file" : "'" + path + "'";
  const auto fault = [&] {
    return DeckError(named_at, "cannot read " + name + ": " + std::generic_category().message(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw fault();
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= limit) return;
    throw DeckError(named_at, name + " is larger than the limit of " + std::to_string(limit >> 20) + " MiB");
  };
  std::string bytes;
  std::error_code no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(path, no_size); !no_size) {
    check_size(size);
    bytes.reserve(std::min<std::size_t>(size, first));
  }
  std::vector<char> block(1 << 16);
  while (!std::feof(file.get()) && bytes.size() < first) {
    const std::size_t wanted = std::min(block.size(), first - bytes.size());
    bytes.append(block.data(), std::fread(block.data(), 1, wanted, file.get()));
    if (std::ferror(file.get())) throw fault();
    check_size(bytes.size());
  }
  return bytes;
}

Lines::Lines(std::string_view bytes, const std::string& file, std::optional<std::int64_t> limit)
    : rest_(bytes), line_end_(bytes.find('\n') == std::string_view::npos ? '\r' : '\n') {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.substr(0, 2).find('\0') < 2) {
    throw DeckError({file, 1}, "the file is UTF-16 or binary", "Save it as UTF-8 text");
  }
  if (limit) limits::check(std::ranges::count(bytes, line_end_), *limit, "lines in the file", {file});
  if (bytes.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
}

bool Lines::next() {
  if (rest_.empty()) return false;
  text_ = rest_.substr(0, rest_.find(line_end_));
  rest_.remove_prefix(std::min(text_.size() + 1, rest_.size()));
  while (text_.ends_with('\r')) text_.remove_suffix(1);
  ++number_;
  return true;
}

}  // namespace oth::deck
