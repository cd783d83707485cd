#pragma once

#include <array>
#include <optional>
#include <vector>

#include "raster/piece.hpp"

namespace oth::model {

/// The middle of each end of every lumped port and load.
std::vector<Vec3> lumped_ends(const deck::Description& deck);

/// A sharp tip holds no cell's centre, which would leave a port that is drawn to it open. If `end` touches
/// the metal piece and its node does not, this gives the nearest node that does.
std::optional<Vec3> nearest_contact(const Piece& piece, const Vec3& end, const Mesh& mesh);

}  // namespace oth::model
