#include "solver/rounding.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <limits>

namespace oth {
namespace {

/// A sheet has no cell of its own, and takes one beside it.
std::array<double, 3> smallest_widths(const Grid& grid, const Box& nodes) {
  std::array<double, 3> smallest{};
  for (int axis = 0; axis < 3; ++axis) {
    const AxisMesh& mesh = grid.axes[axis].mesh;
    const int first = std::min(nodes.low[axis], mesh.cells() - 1);
    smallest[axis] = mesh.width(first);
    for (int cell = first + 1; cell + 1 < nodes.high[axis]; ++cell)
      smallest[axis] = std::min(smallest[axis], mesh.width(cell));
  }
  std::ranges::sort(smallest);
  return smallest;
}

Box all_nodes(const Grid& grid) {
  const Point3 cells = grid.cells();
  return {{}, {cells[0] + 1, cells[1] + 1, cells[2] + 1}};
}

}  // namespace

double electrical_cell_size(const System& system, const Box& nodes) {
  return system.wavenumber * smallest_widths(system.grid, nodes)[1];
}

double curl_curl_norm(const Grid& grid) {
  double sum = 0;
  for (const double width : smallest_widths(grid, all_nodes(grid))) sum += 4 / (width * width);
  return sum;
}

double rounding_floor(const System& system, double field_norm) {
  return std::numeric_limits<double>::epsilon() * curl_curl_norm(system.grid) * field_norm;
}

double allowed_charge_error(double tolerance) { return 1000 * std::max(tolerance, 1e-6); }

bool frequency_too_low(const System& system) {
  return electrical_cell_size(system, all_nodes(system.grid)) < 1e-6;
}

std::string low_frequency_advice(const System& system) {
  return fmt::format(
      "the frequency is too low for the mesh: k h is {:.1e} for the smallest cells, and rounding errors grow "
      "as 1/(k h)^2. Use larger cells or a higher frequency",
      electrical_cell_size(system, all_nodes(system.grid)));
}

}  // namespace oth
