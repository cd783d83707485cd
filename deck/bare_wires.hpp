#pragma once

#include "deck/geometry.hpp"

namespace oth::deck {

/// Visits the radius of each `wire` and `helix` in a body that gives none.
template <class AnyBody, class Visit>
void for_missing_radii(AnyBody& body, const Visit& visit) {
  for_each_shape(body.shape, [&](auto& shape) {
    if (auto* wire = std::get_if<Wire>(&shape); wire && wire->radius == 0) visit(wire->radius);
    if (auto* helix = std::get_if<geometry::Helix>(&shape); helix && helix->wire_radius == 0)
      visit(helix->wire_radius);
  });
}

inline bool is_bare_wire(const Body& body) {
  bool bare = false;
  for_missing_radii(body, [&](double /*radius*/) { bare = true; });
  return bare;
}

}  // namespace oth::deck
