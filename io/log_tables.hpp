#pragma once

#include "results/run_results.hpp"

namespace oth {

/// The results as the blocks of oth.log. Those that OpenFDTD has too are in its layout.
std::string log_tables(const RunResults& run);

/// The first two of those. Empty without wave ports.
std::string port_mode_tables(const RunResults& run);

}  // namespace oth
