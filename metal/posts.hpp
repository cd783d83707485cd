#pragma once

#include "metal/rims.hpp"

namespace oth::model::metal {

/// The weight of an edge or a face that leaves a post.
struct PostSite {
  Edge stored;
  bool face = false;
  Weight weight;
};

/// For the round rods along an axis that have under four cells across: the weights with which the logarithmic
/// field of each solves the grid's equations. The solids have been cut, and no rim has been weighed yet.
std::vector<PostSite> weigh_posts(Lattice& lattice);

/// Whether a part is such a post, and the faces that leave it carry the loss of its side in place of its
/// cuts.
bool has_skin_on_spokes(const Lattice& lattice, int index);

/// Whether a piece of rim runs round a post, as that of a via's pad does. No current passes along there.
bool is_on_pad(const Lattice& lattice, const Rim& rim);

}  // namespace oth::model::metal
