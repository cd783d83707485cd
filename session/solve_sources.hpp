#pragma once

#include <functional>

#include "session/group.hpp"

namespace oth {

/// Solves the source that the group has just begun, before it is analysed.
using SolveStep = std::function<SolveReport(const SolveKey& key, const std::vector<int>& later_sources)>;

/// Solves and analyses every source of a model at one frequency, and adds its drives.
FrequencyResults solve_sources(Group& group, const Model& model, double hz, const SolveStep& step = {});

}  // namespace oth
