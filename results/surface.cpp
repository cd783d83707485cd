#include "results/surface.hpp"

namespace oth::analysis {

Surface::Surface(const model::Mesh& mesh) {
  for (int axis = 0; axis < 3; ++axis) {
    high[axis] = mesh.cells(axis);
    open[axis] = {mesh.absorbs(axis, 0), mesh.absorbs(axis, 1)};
    periodic[axis] = mesh.periodic(axis);
  }
}

Box Surface::enclosed(int component, bool faces) const {
  Box box{low, high};
  for (int axis = 0; axis < 3; ++axis) {
    if ((axis == component) != faces) continue;
    box.low[axis] += open[axis][0];
    box.high[axis] += !open[axis][1] && !periodic[axis];
  }
  return box;
}

Side Surface::side(int normal, int tangent, int end) const {
  Box edges = enclosed(tangent, false);
  edges.low[normal] = end == 0 ? low[normal] : high[normal];
  edges.high[normal] = edges.low[normal] + 1;
  return {edges, normal, tangent, end};
}

}  // namespace oth::analysis
