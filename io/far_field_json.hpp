#pragma once

#include <string>
#include <vector>

#include "results/results.hpp"

namespace oth {

/// A JSON object for each of a solve's far-field samples. They are most of results.json, and so are written
/// without building a tree.
std::vector<std::string> far_field_lines(const SolveResults& solve);

}  // namespace oth
