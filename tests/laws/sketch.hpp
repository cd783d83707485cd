#pragma once

#include <string>

#include "tests/laws/frame.hpp"

namespace oth::test {

/// A random model of a few hundred cells. One seed gives the same model in every frame.
///
/// No face lies midway between two mesh lines, where either would do and a mirror must change the choice.
struct Sketch {
  enum class Kind { lumped_ports, current, scatterer, periodic_cell, wave_ports };
  static constexpr int kinds = 5;

  Kind kind = Kind::lumped_ports;
  std::string deck;
  /// Whether no body and no load can take power.
  bool lossless = false;
  /// Whether no face absorbs.
  bool closed = false;
  /// Of a current: the deck with the current and the probe in each other's places, and the two moments.
  std::string reciprocal_deck;
  deck::Vec3 moment{};
  deck::Vec3 reciprocal_moment{};
};

Sketch sketch_of(int seed, const Frame& frame = {});

}  // namespace oth::test
