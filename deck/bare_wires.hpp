#pragma once

#include "deck/geometry.hpp"

namespace oth::deck {

/// Whether the body is a `wire` that gives no radius.
inline bool is_bare_wire(const Body& body) {
  const auto* wire = std::get_if<Wire>(&body.shape);
  return wire != nullptr && wire->radius == 0;
}

inline void set_wire_radius(Body& body, double radius) { std::get<Wire>(body.shape).radius = radius; }

}  // namespace oth::deck
