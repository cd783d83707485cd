#pragma once

#include <vector>

#include "geometry/parts.hpp"
#include "mesh/mesh.hpp"

namespace oth::model {

using geometry::Part;

/// The deck's bodies as solids, with every transform, copy and combination carried out.
struct Parts {
  /// In the order of painting.
  std::vector<Part> list;
  /// The same before any were united.
  std::vector<Part> separate;
  /// By body: round all its copies.
  std::vector<Bounds> drawn;
  /// By body: one number for all the bodies that were united with it. A body may be left with no part of its
  /// own.
  std::vector<int> family;
  /// By family: whether platings were folded into it.
  std::vector<bool> plated;
};

/// Each copy of each body on its own. `slack` is that of geometry::Frame.
Parts drawn_parts(const deck::Description& deck, double slack = 0);

/// With the touching parts of each material united, and platings with their metal. Materials that differ only
/// in their names are one.
Parts united_parts(const deck::Description& deck);

/// The same, except that nothing is drawn on through a box that spans the `domain` as a layer. `united` is
/// what `united_parts` gave, if that has been called.
Parts parts_to_place(const deck::Description& deck, const Bounds& domain, std::optional<Parts> united);

/// By material: the first that differs from it only in its name.
std::vector<int> first_alike(const std::vector<deck::Material>& materials);

}  // namespace oth::model
