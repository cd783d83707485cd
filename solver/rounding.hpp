#pragma once

#include <string>

#include "operators/materials.hpp"

namespace oth {

/// An upper bound.
double curl_curl_norm(const Grid& grid);

/// k h for the finest cells in a box of nodes. One thin film does not decide it: they must be fine along two
/// axes.
double electrical_cell_size(const System& system, const Box& nodes);

/// About the smallest residual norm that double precision can show for a field of this norm.
double rounding_floor(const System& system, double field_norm);

/// The error, relative to the field, that a residual may leave in the fields of charges.
double allowed_charge_error(double tolerance);

/// Whether k^2 eps is lost in the rounding of curl curl, so that even a small residual proves nothing.
bool frequency_too_low(const System& system);

/// Says what limits the accuracy at low frequency, and what to do.
std::string low_frequency_advice(const System& system);

}  // namespace oth
