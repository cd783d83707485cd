#pragma once

#include <vector>

#include "physics/problem.hpp"

namespace oth {

/// By axis and cell: the energy of the field's change across that layer of cells, in arbitrary units. The
/// error that a layer causes in a reciprocal result is roughly in proportion.
using FieldVariation = std::vector<std::vector<double>>;

/// Of the field `u` that solves `problem.excitation(source)`. Collective.
FieldVariation field_variation(const Problem& problem, int source, const Vector& u);

}  // namespace oth
