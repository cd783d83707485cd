#pragma once

#include <algorithm>
#include <cmath>

#include "geometry/solid.hpp"
#include "mesh/mesh.hpp"

// Metal on the Yee grid, in the user's axes. The unknown on an edge is its voltage, so all that the true
// shape changes is which edges are metal, and one weight on each edge or face near it. docs/metal.md has the
// method.
namespace oth::model::metal {

using geometry::Interval;

/// One piece of metal, or of a body that cuts the metal before it.
struct Part {
  enum class Form {
    /// It cuts the edges and faces that it passes through.
    solid,
    /// A sheet or a foil, square to an axis. It takes every node whose dual cell it touches.
    plate,
    /// A straight run of edges.
    line
  };

  Form form = Form::solid;
  bool adds = true;
  /// Null for a box.
  const geometry::Solid* solid = nullptr;
  Bounds bounds;
  int body = 0;
  int substance = 0;

  /// Of a plate: its normal, and the first and the last plane of nodes that it takes.
  int axis = 0;
  std::array<int, 2> planes{};
  /// What a sheet that is drawn without thickness stands for.
  double thickness = 0;
  /// How far from its rims that thickness acts on the field. If zero, it acts only on the cells at them.
  double collar = 0;
  /// Of a line: its edges, and the distance round the rod that it stands for.
  Bounds run;
  double girth = 0;

  /// It has a surface impedance.
  bool lossy = false;
  /// It may meet another metal.
  bool at_seam = false;
  /// It stands for its platings too.
  bool plated = false;
  /// Of a solid: it is a slab between others, and may be too thin to hold a node.
  bool inlaid = false;
  /// Of a plate: its conductance per square at DC. Infinite unless it is leaky.
  double siemens = HUGE_VAL;
  /// It is few skin depths thick, so its edges keep their unknowns.
  bool leaky = false;
  /// Charge and current crowd at its rims. They do not on a film that is nearly transparent.
  bool crowds = true;
  /// A solid rod that has lines along its axis too.
  bool slender = false;
  /// Of a solid that is a round rod of one radius along an axis, or -1.
  int post_axis = -1;

  double middle() const { return (bounds.low[axis] + bounds.high[axis]) / 2; }
  double plate_thickness() const { return std::max(bounds.size(axis), thickness); }
  /// Whether this plate's surface takes the place of that of a solid under it. If both leak, their edges
  /// carry the current.
  bool hides(const Part& solid_part) const { return !leaky || !solid_part.leaky; }
  bool lies_in(int normal, int plane) const {
    return form == Form::plate && axis == normal && planes[0] <= plane && plane <= planes[1];
  }
};

}  // namespace oth::model::metal
