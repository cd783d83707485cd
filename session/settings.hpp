#pragma once

#include "physics/model.hpp"
#include "solver/options.hpp"

namespace oth {

/// What the deck asks of the solver.
SolverOptions solver_options(const deck::SolverSettings& settings,
                             OperatorMode mode = OperatorMode::matrix_free);

/// How many solves a sweep of the model is likely to make.
SweepSize sweep_size(const Model& model);

}  // namespace oth
