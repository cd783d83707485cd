#include "operators/layers.hpp"

#include <limits>
#include <map>

namespace oth {
namespace {

/// The sites along an axis where an edge of this component can be free.
std::array<int, 2> free_range(const AxisMesh& mesh, bool along_edge) {
  if (along_edge || mesh.periodic()) return {0, mesh.cells()};
  return {mesh.has_wall(0) ? 1 : 0, mesh.cells() + (mesh.has_wall(1) ? 0 : 1)};
}

/// The edges or the faces of one plane, read for the layer that they suggest.
class PlaneSurvey {
 public:
  PlaneSurvey(const System& system, const MaterialId* ids, bool faces, int z)
      : grid_(system.grid), layout_(system.map->layout()), ids_(ids), faces_(faces), z_(z) {}

  /// The commonest value round the rim. The rim is one site in, as a Mur face has values of its own.
  Complex rim_value(int part, const std::vector<Complex>& values, Complex otherwise) const {
    Votes votes;
    for (int component = 2 * part; component < 2 + part; ++component) {
      for (int side = 0; side < 4; ++side) {
        const Votes own = side_votes(component, side / 2, side % 2, values);
        // The bodies' box ends before an open side that is all background, so that side outvotes the others.
        const Boundary end = grid_.axes[side / 2].mesh.ends[side % 2];
        const bool clear = own.size() == 1 && (end == Boundary::pml || end == Boundary::mur);
        for (const auto& [value, count] : own) votes[value] += clear ? 4 * count : count;
      }
    }
    const auto winner = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
    return winner == votes.end() ? otherwise : Complex{winner->first.first, winner->first.second};
  }

  bool all_fixed(int part) const {
    const int components = 2 - part;
    const MaterialId* first = ids_ + layout_.index(2 * part, {0, 0, z_});
    return std::all_of(first, first + components * layout_.component_stride(),
                       [](MaterialId id) { return id == fixed_edge; });
  }

 private:
  using Votes = std::map<std::pair<double, double>, int>;

  Votes side_votes(int component, int axis, int end, const std::vector<Complex>& values) const {
    const auto [first, last] = inner_range(component, 1 - axis);
    const auto [low, high] = inner_range(component, axis);
    constexpr int samples = 16;
    Votes votes;
    for (int i = 0; i < samples && first < last && low < high; ++i) {
      Point3 site{0, 0, z_};
      site[axis] = end == 0 ? low : high - 1;
      site[1 - axis] = first + (last - first) * i / samples;
      const MaterialId id = ids_[layout_.index(component, site)];
      // The edges of an element have no permittivity of their own.
      if (faces_ || (id != fixed_edge && values[id] != 0)) ++votes[{values[id].re, values[id].im}];
    }
    return votes;
  }

  std::array<int, 2> inner_range(int component, int axis) const {
    const auto [low, high] = free_range(grid_.axes[axis].mesh, (component == axis) != faces_);
    return high - low > 2 ? std::array{low + 1, high - 1} : std::array{low, high};
  }

  const Grid& grid_;
  FieldLayout layout_;
  const MaterialId* ids_;
  bool faces_;
  int z_;
};

/// A permittivity is not a number where the rim is metal.
Layer survey_layer(const System& system, int z) {
  Layer layer;
  const PlaneSurvey edges(system, system.map->edges(), false, z);
  const PlaneSurvey faces(system, system.map->faces(), true, z);
  for (int part = 0; part < 2; ++part) {
    layer.closed[part] = edges.all_fixed(part);
    layer.permittivity[part] =
        edges.rim_value(part, system.table.permittivity, std::numeric_limits<double>::quiet_NaN());
    if (!system.map->magnetic()) continue;
    layer.inverse_permeability[part] = faces.rim_value(part, system.table.inverse_permeability, 1);
  }
  return layer;
}

}  // namespace

Layers find_layers(const System& system) {
  const Box slab = system.map->layout().box;
  Layers own;
  for (int z = slab.low[2]; z < slab.high[2]; ++z) own.push_back(survey_layer(system, z));
  Layers layers = system.map->slabs().ranks().concatenate(std::move(own));
  Complex below = 1;
  for (Layer& layer : layers) {
    for (Complex& permittivity : layer.permittivity) {
      // Under a metal rim, the medium just below is the best guess for what an opening holds.
      if (!is_finite(permittivity)) permittivity = below;
      // The TM system divides by eps, so a plasma at its cut-off is left to the bodies.
      if (abs2(permittivity) < 1e-12) permittivity = 1;
      below = permittivity;
    }
  }
  return layers;
}

Layers with_loss(Layers layers, double loss) {
  for (Layer& layer : layers) {
    for (Complex& permittivity : layer.permittivity) permittivity.im -= loss;
  }
  return layers;
}

Layers scaled_permittivity(Layers layers, Complex factor) {
  for (Layer& layer : layers) {
    for (Complex& permittivity : layer.permittivity) permittivity *= factor;
  }
  return layers;
}

}  // namespace oth
