#include "wires/deposit.hpp"

#include <map>

namespace oth::model::wires {

std::vector<double> plane_crossings(const Mesh& mesh, const Rod& rod) {
  std::vector<double> places{0, 1};
  const Bounds bounds = rod.bounds();
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& lines = mesh.lines[axis];
    for (auto line = std::ranges::upper_bound(lines, bounds.low[axis]);
         line != lines.end() && *line < bounds.high[axis]; ++line) {
      places.push_back((*line - rod.ends[0][axis]) / rod.span()[axis]);
    }
  }
  std::ranges::sort(places);
  return places;
}

Deposit deposit_of(const Mesh& mesh, const Rod& rod) {
  // Within a cell the weights are cubic, which two Gauss points integrate exactly.
  constexpr std::array gauss{0.21132486540518713, 0.78867513459481287};
  constexpr double rounding = 1e-15;
  std::map<Edge, std::array<double, 2>> currents;
  std::map<Point3, double> charges;
  const std::vector<double> places = plane_crossings(mesh, rod);
  for (std::size_t n = 0; n < 2 * (places.size() - 1); ++n) {
    const double weight = (places[n / 2 + 1] - places[n / 2]) / 2;
    const double place = std::lerp(places[n / 2], places[n / 2 + 1], gauss[n % 2]);
    const Vec3 point = rod.at(place);
    Point3 cell{};
    Vec3 within{};
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = mesh.cell_at(axis, point[axis]);
      within[axis] = (point[axis] - mesh.node(axis, cell[axis])) / mesh.width(axis, cell[axis]);
    }
    for (int corner = 0; corner < 8; ++corner) {
      Point3 node = cell;
      Vec3 hats{};
      for (int axis = 0; axis < 3; ++axis) {
        node[axis] += corner >> axis & 1;
        hats[axis] = node[axis] > cell[axis] ? within[axis] : 1 - within[axis];
      }
      if (const double share = weight * hats[0] * hats[1] * hats[2]; share > rounding) charges[node] += share;
      for (int axis = 0; axis < 3; ++axis) {
        const double share = weight * hats[(axis + 1) % 3] * hats[(axis + 2) % 3];
        if (node[axis] > cell[axis] || share <= rounding || rod.span()[axis] == 0) continue;
        std::array<double, 2>& moments = currents[{axis, node}];
        moments[0] += share * rod.span()[axis] * (1 - place);
        moments[1] += share * rod.span()[axis] * place;
      }
    }
  }
  Deposit deposit;
  for (const auto& [edge, moments] : currents) deposit.currents.push_back({edge, moments});
  for (const auto& [node, share] : charges) deposit.charges.push_back({node, share});
  return deposit;
}

}  // namespace oth::model::wires
