#pragma once

#include <span>
#include <string>
#include <vector>

#include "results/run_results.hpp"

namespace oth {

struct TouchstonePort {
  std::string name;
  /// In ohms.
  double reference = 50;
};

/// The S-matrices of any number of ports: Touchstone 1 if they share a reference impedance, else 2.0.
std::string touchstone_text(const std::vector<std::string>& comments,
                            const std::vector<TouchstonePort>& ports,
                            std::span<const FrequencyResults> frequencies);

/// With comments on all that the format cannot state. The deck must have ports.
std::string touchstone_text(const RunResults& run);

}  // namespace oth
