#pragma once

#include <map>
#include <vector>

#include "materials/material.hpp"

namespace oth::deck {

/// n or k by wavelength, linear between its points.
using IndexCurve = std::map<double, double>;

/// A row at each point of either curve, where both are known. An empty `k` is zero.
std::vector<IndexSample> joined_curves(const IndexCurve& n, const IndexCurve& k);

}  // namespace oth::deck
