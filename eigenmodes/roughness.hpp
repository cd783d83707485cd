#pragma once

#include "physics/model.hpp"

namespace oth::eigenmodes {

/// The squared change of a field between edges that lie side by side, over its own square. A wave with n
/// cells to its period has about (2 pi / n)^2, and a flat interface adds nothing. Collective.
double roughness(const Model& model, const Vector& field);

}  // namespace oth::eigenmodes
