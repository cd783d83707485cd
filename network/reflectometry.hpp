#pragma once

#include "results/run_results.hpp"

namespace oth {

/// The impedance that a step with a Gaussian edge meets at each port and pair, as an instrument shows it. The
/// model's deck must ask for a TDR, and `sweep` must hold all of its frequencies.
Tdr reflectometry(const Model& model, std::span<const FrequencyResults> sweep);

}  // namespace oth
