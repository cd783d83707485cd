#pragma once

#include <cstdint>
#include <string>

#include "text/error.hpp"

// Far above real use. They keep a slip of the keyboard from costing minutes or gigabytes.
namespace oth::deck::limits {

inline constexpr std::int64_t deck_bytes = 128 << 20;
inline constexpr std::int64_t deck_lines = 5'000'000;
/// YAML's keys, values, lists and maps, or the words of an .oth deck.
inline constexpr std::int64_t values = 8'000'000;
inline constexpr std::int64_t value_bytes = 64 << 10;
/// Lines that cannot be part of a deck. Past this many, the file is taken to be something else.
inline constexpr std::int64_t stray_lines = 10'000;
/// Of YAML lists and maps, of brackets in an expression, and of parameters that wait for later ones.
inline constexpr int nesting = 64;

inline constexpr std::int64_t table_bytes = 4 << 20;
inline constexpr std::int64_t table_lines = 200'000;
inline constexpr std::int64_t stl_bytes = 1 << 30;
inline constexpr std::int64_t voxels = 500'000'000;

/// After `repeat`.
inline constexpr std::int64_t bodies = 2'000'000;
/// Of polygons, traces and wires, after `repeat`.
inline constexpr std::int64_t corners = 20'000'000;
inline constexpr std::int64_t materials = 100'000;
/// Of any range: frequencies, angles, values of a parameter.
inline constexpr int range_points = 100'000;
inline constexpr std::int64_t study_combinations = 100'000;
inline constexpr std::int64_t far_field_directions = 10'000'000;
inline constexpr int modes = 100;

inline constexpr int cells_per_axis = 100'000;
inline constexpr std::int64_t cells = 1'000'000'000'000;
inline constexpr int pml_cells = 1000;

/// Thin wires have about one segment for each cell that they cross. Those near each other make a dense
/// matrix.
inline constexpr std::int64_t wire_segments = 100'000;
inline constexpr std::int64_t near_wire_segments = 10'000;

/// Throws if there are more than `limit` of `things`.
inline void check(std::int64_t count, std::int64_t limit, const char* things, const Location& where) {
  if (count <= limit) return;
  throw DeckError(where, "there are " + std::to_string(count) + " " + things + ", and the limit is " +
                             std::to_string(limit));
}

/// For a count that was broken off on passing its limit.
[[noreturn]] inline void refuse(std::int64_t limit, const std::string& things, const Location& where,
                                const std::string& remedy = {}) {
  throw DeckError(where, "there are more " + things + " than the limit of " + std::to_string(limit), remedy);
}

}  // namespace oth::deck::limits
