#include "deck/geometry.hpp"

#include "text/limits.hpp"

namespace oth::deck {

std::vector<std::string> Body::files() const {
  std::vector<std::string> paths;
  for_each_shape(shape, [&](const Shape& one) {
    if (const auto* solid = std::get_if<Polyhedron>(&one)) paths.push_back(solid->file);
    if (const auto* voxels = std::get_if<Voxels>(&one)) paths.push_back(voxels->file);
  });
  return paths;
}

void Bulk::check(const Location& where) const {
  if (shapes > limits::bodies) limits::refuse(limits::bodies, "bodies after 'repeat'", where);
  if (corners > limits::corners) limits::refuse(limits::corners, "corners after 'repeat'", where);
}

Bulk bulk_of(const Shape& shape) {
  Bulk bulk;
  if (const auto* combination = std::get_if<geometry::Combination>(&shape)) {
    bulk.shapes = 0;
    for (const auto& [operand, placement] : combination->operands) {
      const auto [shapes, corners] = bulk_of(operand);
      const auto copies = static_cast<double>(placement.repeat.copies());
      bulk = {bulk.shapes + copies * shapes, bulk.corners + copies * corners};
    }
  } else if (const auto* prism = std::get_if<Prism>(&shape)) {
    bulk.corners = static_cast<double>(prism->polygon.size());
    for (const std::vector<Vec2>& hole : prism->holes) bulk.corners += static_cast<double>(hole.size());
  } else if (const auto* trace = std::get_if<geometry::Trace>(&shape)) {
    // A right-angled bend has 90 corners on each side.
    bulk.corners = static_cast<double>(trace->points.size()) * (trace->bend_radius > 0 ? 180 : 2);
  } else if (const auto* wire = std::get_if<Wire>(&shape)) {
    bulk.corners = static_cast<double>(wire->points.size());
  } else if (const auto* helix = std::get_if<geometry::Helix>(&shape)) {
    bulk.corners = helix->turns * geometry::Helix::runs_per_turn;
  }
  return bulk;
}

}  // namespace oth::deck
