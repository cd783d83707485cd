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
  /// By body: round all its copies.
  std::vector<Bounds> drawn;
  /// By body: one number for all the bodies that were united with it. A body may be left with no part of its
  /// own.
  std::vector<int> family;
};

/// Each copy of each body on its own. `slack` is that of geometry::Frame.
Parts drawn_parts(const deck::Description& deck, double slack = 0);

/// With the touching parts of each material united.
Parts united_parts(const deck::Description& deck);

/// The same, except that lossy bodies of different names stay apart, since loss is booked by name, and that
/// nothing is drawn on through a box that spans the `domain` as a layer.
Parts parts_to_place(const deck::Description& deck, const Bounds& domain,
                     bool (*lossy)(const deck::Material&));

}  // namespace oth::model
