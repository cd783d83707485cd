#pragma once

#include "physics/problem.hpp"

namespace oth::model {

/// At cut-off an order is a mode of the empty cell, which cannot be solved for. So one that would leave at
/// less than this cosine to the normal is made to decay.
inline constexpr double least_order_cosine = 2e-3;

/// If an order of a periodic cell is near its cut-off, makes the grid right for it. The plain grid fails
/// twice there: its dispersion moves the cut-off, and a PML reflects what grazes it or decays slowly.
/// `grid` is the problem's, with its plain axes. Returns, for each end of the open axis, whether it was done.
std::array<bool, 2> fit_to_grazing_orders(const Problem& problem, Grid& grid);

}  // namespace oth::model
