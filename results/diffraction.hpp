#pragma once

#include "results/solution.hpp"

namespace oth::analysis {

/// For a plane wave on a periodic cell: fills in reflectance and transmittance and, if they are asked for,
/// the orders.
void add_diffraction(const Solution& solution, SolveResults& results);

/// e_theta or e_phi of the order with these `m`, `n` and `reflected`. As a power wave, its squared magnitude
/// is its share of the incident power. The deck must ask for orders. Throws std::invalid_argument if the
/// order does not leave the cell, or cannot be right.
Reading read_order(const Solution& solution, const DiffractionOrder& wanted, bool phi, bool as_power_wave);

}  // namespace oth::analysis
