#pragma once

#include "results/far_field.hpp"

namespace oth::analysis {

/// Searches all directions. Of lobes that are alike it takes that of `known`, the strongest sample so far.
/// There is none without a field. Collective.
std::optional<MainLobe> main_lobe(const FarField& far_field, const FarFieldSample& known);

}  // namespace oth::analysis
