#pragma once

#include <functional>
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

struct ShortedFilm {
  int part = 0;
  int axis = 0;
  Interval range{};
};

/// An edge is of the metal at its middle, so a film that holds no middle is shorted by the metal at its ends.
/// Looks among the parts that `resists` accepts.
std::optional<ShortedFilm> find_shorted_film(const Drawing& drawing, const Mesh& mesh,
                                             const std::function<bool(int)>& resists);

}  // namespace oth::model::metal
