#pragma once

#include "physics/model.hpp"
#include "results/results.hpp"

namespace oth::analysis {

/// Adds a fault for each sign that the parameters of the ports or feeds cannot be right: a gain, too little
/// precision, or power that hangs on a doubtful boundary.
void check_network(const Model& model, FrequencyResults& results);

}  // namespace oth::analysis
