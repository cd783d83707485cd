#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <utility>

#include "deck/imports.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"
#include "text/text_file.hpp"

namespace oth::deck {
namespace {

static_assert(std::endian::native == std::endian::little, "binary STL is little-endian");

constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_facet_bytes = 50;
/// An ASCII file has its first corner within these.
constexpr std::size_t stl_start_bytes = 1 << 16;

std::size_t declared_facets(std::string_view bytes) {
  std::uint32_t count = 0;
  if (bytes.size() >= stl_header_bytes) std::memcpy(&count, bytes.data() + 80, sizeof count);
  return count;
}

/// The header proves nothing, since many programs start a binary file with "solid" too.
bool is_binary_stl(std::string_view start, std::size_t size) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return false;
  return start.substr(0, stl_header_bytes).find('\0') != std::string_view::npos ||
         size == stl_header_bytes + stl_facet_bytes * declared_facets(start);
}

[[noreturn]] void refuse_empty_stl(const std::string& file) {
  throw DeckError({file}, "the file has no facets", "Export the model as STL");
}

/// Refuses another kind of file by its start and its size, so that the rest need not be read.
void check_stl_start(std::string_view start, std::size_t size, const std::string& file) {
  if (!is_binary_stl(start, size)) {
    for (Lines lines(start, file); lines.next();) {
      if (lower_case(lines.text()).find("vertex") != std::string::npos) return;
    }
    refuse_empty_stl(file);
  }
  const std::size_t facets = declared_facets(start);
  const std::size_t held = size < stl_header_bytes ? 0 : (size - stl_header_bytes) / stl_facet_bytes;
  if (held == facets) return;
  throw DeckError(
      {file},
      "the header declares " + std::to_string(facets) + " facets, and the file holds " + std::to_string(held),
      "Is it cut short, or not STL?");
}

std::vector<Vec3> binary_corners(std::string_view bytes, const std::string& file) {
  const std::size_t facets = declared_facets(bytes);
  std::vector<Vec3> corners;
  corners.reserve(3 * facets);
  for (std::size_t facet = 0; facet < facets; ++facet) {
    // The first vector is the normal, which the order of the corners makes redundant.
    std::array<std::array<float, 3>, 4> vectors{};
    std::memcpy(vectors.data(), bytes.data() + stl_header_bytes + facet * stl_facet_bytes, sizeof vectors);
    for (const auto& [x, y, z] : std::span(vectors).subspan(1)) {
      if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z)) {
        throw DeckError({file}, "facet " + std::to_string(facet + 1) + " has a corner that is not finite");
      }
      corners.push_back({x, y, z});
    }
  }
  return corners;
}

bool is_keyword(std::string_view word, std::string_view keyword) {
  return word.size() == keyword.size() && lower_case(word) == keyword;
}

std::vector<Vec3> ascii_corners(std::string_view bytes, const std::string& file) {
  std::vector<Vec3> corners;
  std::size_t finished = 0;
  Lines lines(bytes, file);
  const auto fail = [&](const std::string& cause, const std::string& remedy = {}) {
    throw DeckError({file, lines.number()}, cause, remedy);
  };
  while (lines.next()) {
    std::string_view rest = lines.text();
    for (std::string_view word; !rest.empty() && !(word = take_word(rest)).empty();) {
      if (is_keyword(word, "solid") || is_keyword(word, "endsolid")) break;
      if (is_keyword(word, "endloop") && corners.size() - std::exchange(finished, corners.size()) != 3) {
        fail("the facet does not have three corners");
      }
      if (!is_keyword(word, "vertex")) continue;
      if (corners.size() - finished == 3) fail("the facet does not have three corners");
      for (double& coordinate : corners.emplace_back()) {
        const std::optional<double> value = parse_number(take_word(rest));
        if (!value || std::abs(*value) > 1e30) {
          const bool commas = lines.text().find(',') != std::string_view::npos;
          fail(in_quotes(trim(lines.text())) + " does not give three numbers",
               commas ? "STL needs decimal points, not commas" : "");
        }
        coordinate = *value;
      }
    }
  }
  if (corners.size() != finished) fail("the file ends inside a facet");
  return corners;
}

/// The 22.86 that the designer typed, from the float 22.8600006.
double shortest_decimal(float value) {
  std::array<char, 32> text{};
  double wider = 0;
  std::from_chars(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr, wider);
  return wider;
}

}  // namespace

Surface parse_stl(std::string_view bytes, const std::string& file, const Unit& unit) {
  check_stl_start(bytes.substr(0, stl_start_bytes), bytes.size(), file);
  const bool binary = is_binary_stl(bytes, bytes.size());
  const std::vector<Vec3> corners = binary ? binary_corners(bytes, file) : ascii_corners(bytes, file);
  if (corners.empty()) refuse_empty_stl(file);
  Surface surface = closed_surface(corners, {file});
  const auto convert = [&](Vec3& point) {
    for (double& x : point) x = unit.to_si(binary ? shortest_decimal(static_cast<float>(x)) : x);
  };
  std::ranges::for_each(surface.vertices, convert);
  convert(surface.bounds.low);
  convert(surface.bounds.high);
  return surface;
}

Surface read_stl(const std::string& file, const Unit& unit, const Location& named_at) {
  std::error_code no_size;
  if (const std::uintmax_t size = std::filesystem::file_size(file, no_size); !no_size) {
    check_stl_start(read_file(file, limits::stl_bytes, named_at, stl_start_bytes), size, file);
  }
  return parse_stl(read_file(file, limits::stl_bytes, named_at), file, unit);
}

}  // namespace oth::deck
