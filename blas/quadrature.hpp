#pragma once

#include <functional>
#include <vector>

namespace oth {

/// Gives its values at many points, which costs little more than at one.
using BatchFunction = std::function<std::vector<double>(const std::vector<double>&)>;

/// From 0 to `end`, to about 1e-4, by Simpson's rule on `panels` that are halved where they need it.
double integrate(const BatchFunction& function, double end, int panels);

}  // namespace oth
