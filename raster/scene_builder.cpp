#include "raster/scene_builder.hpp"

#include <algorithm>
#include <cmath>

#include "deck/bare_wires.hpp"
#include "raster/mixture.hpp"

namespace oth::model {

Scene SceneBuilder::build(Parts parts) {
  if (deck_.materials[deck_.background].pec) {
    throw deck::DeckError(deck_.where, "the background is metal",
                          "Use 'boundary: pec', or a metal box with the other bodies cut out of it");
  }
  substance_of(deck_.background, "background", 0);
  scene_.substances[Scene::background].bounds = domain_;
  scene_.body_bounds.assign(deck_.bodies.size(), Bounds::nowhere());
  scene_.drawn_bounds = scene_.body_bounds;
  scene_.parts = std::move(parts.list);
  scene_.family = std::move(parts.family);
  while (part_ < std::ssize(scene_.parts)) {
    Snapper snapper(mesh_);
    for (body_ = part().body; part_ < std::ssize(scene_.parts) && part().body == body_; ++part_)
      place_part(snapper);
    snapper.report(messages_, body().where, subject());
  }
  return std::move(scene_);
}

int SceneBuilder::substance_of(int material, const std::string& name, double thickness) {
  const deck::Material& law = deck_.materials[material];
  const std::string owner = may_absorb(law) ? name : "";
  const auto [entry, added] =
      substance_ids_.try_emplace({material, owner, thickness}, scene_.substances.size());
  if (added)
    scene_.substances.push_back({material, law.pec || thickness > 0, owner, Bounds::nowhere(), thickness});
  return entry->second;
}

Piece SceneBuilder::piece_of(double thickness) {
  const Solid& solid = *part().solid;
  substance_ = substance_of(part().material, body().name, thickness);
  Bounds& drawn = scene_.drawn_bounds[body_];
  // Of a layer with holes, only the holes can be cut off by an end of the mesh.
  if (part().material != body().material && std::isinf(drawn.longest())) drawn = Bounds::nowhere();
  drawn = drawn.joined(solid.bounds());
  return {solid.fills_bounds() ? nullptr : &solid, {}, solid.bounds(), body_, substance_, part_};
}

std::vector<Vec3> SceneBuilder::wire_points() const {
  const std::optional<geometry::CentreLine> line = part().solid->centre_line();
  return line && line->wire && line->radii[0] == 0 && !part().solid->fills_bounds() ? line->points
                                                                                    : std::vector<Vec3>();
}

std::vector<Piece> SceneBuilder::runs_along(const std::vector<Vec3>& points, Snapper& snapper,
                                            Bounds& course) const {
  std::vector<Piece> runs;
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    Vec3 from = points[i], to = points[i + 1];
    if (!clip_segment(from, to, domain_.grown(mesh_.tolerance()))) continue;
    course = course.joined({from, from}).joined({to, to});
    for (const Bounds& run : staircase(mesh_, snapper.node(from), snapper.node(to)))
      runs.push_back({nullptr, {}, run, body_, substance_, part_});
  }
  return runs;
}

bool SceneBuilder::place_thin_wire() {
  const deck::Material& law = deck_.materials[part().material];
  if (!law.pec && is_bare_wire(body())) {
    throw deck::DeckError(body().where, subject() + " is a wire that has no radius, but is not pec",
                          "Give it a 'radius' (in a helix, a 'wire_radius'), or make it pec");
  }
  const ThinWire* wire = wire_of(scene_.wires, part_);
  if (wire == nullptr) return false;
  substance_ = substance_of(part().material, body().name, law.pec ? 0 : HUGE_VAL);
  scene_.wires[wire - scene_.wires.data()].substance = substance_;
  scene_.drawn_bounds[body_] = scene_.drawn_bounds[body_].joined(wire->bounds());
  note_extent(wire->bounds().grown(mesh_.tolerance() / 2));
  return true;
}

void SceneBuilder::note_extent(const Bounds& bounds) {
  const Bounds inside = bounds.clipped(domain_);
  scene_.body_bounds[body_] = scene_.body_bounds[body_].joined(inside);
  scene_.substances[substance_].bounds = scene_.substances[substance_].bounds.joined(inside);
}

/// A periodic model is its cell repeated, so what lies at the far end is also met before the near end.
void SceneBuilder::add_piece(Piece piece, int from_axis) {
  for (int axis = from_axis; axis < 3; ++axis) {
    if (!mesh_.periodic(axis)) continue;
    piece.bounds.low[axis] = std::max(piece.bounds.low[axis], domain_.low[axis] - periodic_margin_);
    piece.bounds.high[axis] = std::min(piece.bounds.high[axis], domain_.high[axis] + periodic_margin_);
    if (piece.bounds.high[axis] < mesh_.centre(axis, mesh_.cells(axis) - 1)) continue;
    const bool varies = piece.solid && piece.solid->varies_along(axis);
    if (piece.bounds.low[axis] <= domain_.low[axis] + mesh_.tolerance() && !varies &&
        reaches(piece.bounds, axis, 1, mesh_)) {
      piece.bounds.low[axis] -= domain_.size(axis);
      continue;
    }
    Vec3 back{};
    back[axis] = -domain_.size(axis);
    Piece image = piece;
    image.bounds = piece.bounds.moved(back);
    image.offset[axis] += back[axis];
    add_piece(image, axis + 1);
  }
  note_extent(piece.bounds);
  scene_.pieces.push_back(piece);
}

}  // namespace oth::model
