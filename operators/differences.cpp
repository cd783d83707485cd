#include "operators/differences.hpp"

namespace oth {

Difference make_difference(const Axis& axis) {
  const int sites = axis.mesh.sites();
  Difference difference{std::vector<Complex>(sites), std::vector<Complex>(sites),
                        std::vector<Complex>(sites)};
  for (int cell = 0; cell < axis.mesh.cells(); ++cell) {
    const int next = (cell + 1) % sites;
    const Complex phase = next == 0 ? axis.phase : 1;
    const Complex root_width = square_root(axis.widths[cell]);
    const Complex upper = 1 / (root_width * square_root(axis.dual_widths[next]));
    difference.here[cell] = -1 / (root_width * square_root(axis.dual_widths[cell]));
    difference.ahead[cell] = upper * phase;
    difference.behind[next] = upper / phase;
  }
  return difference;
}

Differences::Differences(const Device& device, const Grid& grid, const Slabs& slabs) {
  const Box& box = slabs.whole();
  const Box slab = slabs.layout().box;
  std::vector<Complex> packed;
  std::array<std::array<Index, 3>, 3> starts{};
  for (int axis = 0; axis < 3; ++axis) {
    Difference difference = make_difference(grid.axes[axis]);
    const int low = box.low[axis];
    const int high = box.high[axis];
    if (box.size(axis) < grid.axes[axis].mesh.sites())
      difference.ahead[high - 1] = difference.behind[low] = 0;
    int table = 0;
    for (const std::vector<Complex>* entries : {&difference.here, &difference.ahead, &difference.behind}) {
      packed.push_back((*entries)[high - 1]);
      starts[axis][table++] = std::ssize(packed) + slab.low[axis] - low;
      packed.insert(packed.end(), entries->begin() + low, entries->begin() + high);
    }
  }
  storage_ = Vector(device, packed);
  const Complex* base = storage_.data();
  for (int axis = 0; axis < 3; ++axis) {
    views_[axis] = {base + starts[axis][0], base + starts[axis][1], base + starts[axis][2]};
  }
}

}  // namespace oth
