#include "physics/grid_view.hpp"

#include <algorithm>

namespace oth::model {

DeviceGrid::DeviceGrid(const Device& device, const Mesh& mesh, const Slab& slab, const Grid& grid) {
  TablePack pack;
  std::array<std::array<Index, 4>, 3> starts{};
  view_.index = slab.addressing();
  view_.planes = slab.planes();
  for (int rank = 0; rank < 3; ++rank) {
    const int a = view_.order[rank] = mesh.user_axis(rank);
    const Axis& axis = grid.axes[rank];
    view_.axes[a] = {.first = mesh.first_site(a),
                     .end = mesh.end_site(a),
                     .periodic = mesh.periodic(a),
                     .phase = axis.phase};
    for (int kind = 0; kind < 4; ++kind) {
      const std::vector<Complex>& widths = kind % 2 == 0 ? axis.widths : axis.dual_widths;
      const int count = static_cast<int>(widths.size());
      std::vector<Complex> table;
      for (int i = -1; i <= axis.mesh.sites(); ++i) {
        const Complex width = widths[mesh.periodic(a) ? (i + count) % count : std::clamp(i, 0, count - 1)];
        table.push_back(kind < 2 ? width : square_root(width));
      }
      starts[a][kind] = pack.add(table, 1 - mesh.first_site(a));
    }
  }
  storage_ = pack.upload(device);
  for (int a = 0; a < 3; ++a) {
    view_.axes[a].widths = storage_.data() + starts[a][0];
    view_.axes[a].dual_widths = storage_.data() + starts[a][1];
    view_.axes[a].root_widths = storage_.data() + starts[a][2];
    view_.axes[a].root_dual_widths = storage_.data() + starts[a][3];
  }
}

}  // namespace oth::model
