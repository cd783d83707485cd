#include "wires/surroundings.hpp"

#include <ranges>
#include <tuple>

#include "mesh/staircase.hpp"
#include "raster/slab.hpp"
#include "wires/network.hpp"

namespace oth::model::wires {

Surroundings::Surroundings(const deck::Description& deck, const Scene& scene, const Mesh& mesh)
    : Surroundings(scene, mesh) {
  std::vector<bool> thin(scene.parts.size());
  for (const ThinWire& wire : scene.wires) thin[wire.part] = true;
  const std::vector<bool> metals = metal_materials(deck);
  for (int part = static_cast<int>(scene.parts.size()) - 1; part >= 0; --part) {
    if (!thin[part])
      bodies_.push_back({scene.parts[part].solid.get(), part, metals[scene.parts[part].material]});
  }
  for (const Piece& piece : scene.pieces | std::views::reverse) {
    if (!metals[scene.substances[piece.substance].material]) media_.push_back(&piece);
  }
}

Surroundings Surroundings::near(const Bounds& bounds) const {
  Bounds within = bounds.grown(mesh_.tolerance());
  for (int axis = 0; axis < 3; ++axis) {
    const double low = mesh_.lines[axis].front(), high = mesh_.lines[axis].back();
    if (mesh_.periodic(axis) && (within.low[axis] < low || within.high[axis] > high))
      std::tie(within.low[axis], within.high[axis]) =
          std::pair(low - mesh_.tolerance(), high + mesh_.tolerance());
  }
  Surroundings fewer(scene_, mesh_);
  for (const Body& body : bodies_) {
    if (body.solid->bounds().meets(within)) fewer.bodies_.push_back(body);
  }
  for (const Piece* piece : media_) {
    if (piece->bounds.meets(within)) fewer.media_.push_back(piece);
  }
  return fewer;
}

std::vector<double> Surroundings::surfaces_along(const Rod& rod) const {
  std::vector<double> all;
  for (const Body& body : bodies_) {
    for (const geometry::Span& span : body.solid->spans(rod.ends[0], rod.ends[1]))
      all.insert(all.end(), {span.enter.at, span.leave.at});
  }
  std::ranges::sort(all);
  const double apart = std::max(typing_slack * rod.radius, 10 * mesh_.tolerance()) / rod.length();
  std::vector<double> places{0};
  for (const double place : all) {
    if (place > places.back() + apart && place < 1 - apart) places.push_back(place);
  }
  places.push_back(1);
  return places;
}

bool Surroundings::touches(const geometry::Solid& solid, const Vec3& point) const {
  if (!solid.bounds().grown(mesh_.tolerance()).contains(point)) return false;
  return solid.contains(point) || std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
           const Vec3 step = geometry::unit_vector(axis, mesh_.tolerance());
           return !solid.spans(point - step, point + step).empty();
         });
}

bool Surroundings::surrounds(const geometry::Solid& solid, const Vec3& point) const {
  for (int side = 0; side < 6; ++side) {
    if (!solid.contains(point + geometry::unit_vector(side / 2, (side % 2 * 4 - 2) * mesh_.tolerance())))
      return false;
  }
  return true;
}

bool Surroundings::is_metal(const Vec3& point) const {
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& lines = mesh_.lines[axis];
    if ((mesh_.end(axis, 0) == Boundary::pec && point[axis] <= lines.front() + mesh_.tolerance()) ||
        (mesh_.end(axis, 1) == Boundary::pec && point[axis] >= lines.back() - mesh_.tolerance())) {
      return true;
    }
  }
  // A flat body cuts only sheets, and a solid leaves the metal that it only touches.
  bool in_slot = false;
  for (const Body& body : bodies_) {
    if (!touches(*body.solid, point)) continue;
    if (body.metal && !(in_slot && body.solid->is_sheet())) return true;
    if (!body.metal && surrounds(*body.solid, point)) return false;
    in_slot = in_slot || (!body.metal && body.solid->is_sheet());
  }
  return false;
}

bool Surroundings::meets_metal(const Vec3& from, const Vec3& to) const {
  Box images = Box::around({});
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh_.periodic(axis)) std::tie(images.low[axis], images.high[axis]) = std::pair(-1, 2);
  }
  bool meets = false;
  for_each_site(images, [&](const Point3& periods) {
    Rod line{{moved_by_periods(mesh_, from, periods), moved_by_periods(mesh_, to, periods)}};
    if (meets || !clip_segment(line.ends[0], line.ends[1], mesh_.bounds().grown(mesh_.tolerance() / 2)))
      return;
    meets = std::ranges::any_of(surfaces_along(line), [&](double place) { return is_metal(line.at(place)); });
  });
  return meets;
}

bool Surroundings::clears(int part, const Vec3& point) const {
  return std::ranges::any_of(bodies_, [&](const Body& body) {
    return body.part > part && !body.metal && surrounds(*body.solid, point);
  });
}

int Surroundings::medium_at(Vec3 point) const {
  const Bounds inside = mesh_.bounds().grown(-mesh_.tolerance());
  point = point - moved_by_periods(mesh_, {}, periods_between(mesh_, point, inside.centre()));
  for (int axis = 0; axis < 3; ++axis)
    point[axis] = std::clamp(point[axis], inside.low[axis], inside.high[axis]);
  const auto found = std::ranges::find_if(media_, [&](const Piece* piece) { return piece->contains(point); });
  return found == media_.end() ? Scene::background : scene_.booked_at((*found)->substance, point);
}

}  // namespace oth::model::wires
