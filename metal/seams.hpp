#pragma once

#include <optional>

#include "metal/lattice.hpp"

// Where two metals meet, a site stands for some of each. The lattice has it under one of them.
namespace oth::model::metal {

/// Sets `at_seam` on the solids and plates that may meet another metal. Those that are perfect become
/// `lossy`, so that their surfaces are measured for the other metal's sake.
std::vector<Part> with_seams_marked(std::vector<Part> parts, const Mesh& mesh);

/// The surface of a face, with its skin divided between the two metals that have most of it. The second has
/// none unless a seam passes.
std::array<Surface, 2> divided_at_seam(const Lattice& lattice, const Edge& face, const Surface& surface);
/// What an edge conducts, divided likewise. Metals that do not leak take no part.
std::array<Leak, 2> divided_at_seam(const Lattice& lattice, const Edge& edge, const Leak& leak);

/// A leaky plate that lies on opaque metal, as parts.
struct Plating {
  int film = 0;
  int base = 0;
  /// Of the surface. The rest is bare.
  double share = 0;
};

/// Of a surface that belongs to either of the two.
std::optional<Plating> plating_at(const Lattice& lattice, const Edge& face, const Surface& surface);

}  // namespace oth::model::metal
