#include "raster/scene_builder.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <set>

#include "deck/bare_wires.hpp"
#include "geometry/box_tree.hpp"
#include "mesh/conductors.hpp"
#include "mesh/platings.hpp"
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
  scene_.plated = std::move(parts.plated);
  several_names_.resize(deck_.bodies.size());
  for (body_ = 0; body_ < std::ssize(deck_.bodies); ++body_) {
    if (body().name != deck_.bodies[scene_.family[body_]].name) several_names_[scene_.family[body_]] = true;
  }
  while (part_ < std::ssize(scene_.parts)) {
    Snapper snapper(mesh_);
    for (body_ = part().body; part_ < std::ssize(scene_.parts) && part().body == body_; ++part_)
      place_part(snapper);
    snapper.report(messages_, body().where, subject());
  }
  add_plies(parts.separate);
  if (!unions_.empty()) {
    scene_.separate_parts = std::move(parts.separate);
    add_members();
  }
  return std::move(scene_);
}

int SceneBuilder::substance_of(int material, const std::string& name, double thickness, int group) {
  const deck::Material& law = deck_.materials[material];
  const std::string owner = may_absorb(law) ? name : "";
  const auto [entry, added] =
      substance_ids_.try_emplace({material, owner, thickness, group}, scene_.substances.size());
  if (added)
    scene_.substances.push_back({material, law.pec || thickness > 0, owner, Bounds::nowhere(), thickness});
  return entry->second;
}

int SceneBuilder::substance_of_part(double thickness) {
  const int family = scene_.family[body_];
  if (!several_names_[family] || !may_absorb(deck_.materials[part().material]))
    return substance_of(part().material, body().name, thickness);
  const int substance = substance_of(part().material, deck_.bodies[family].name, thickness, family);
  const Solid& solid = *part().solid;
  const Piece piece{solid.fills_bounds() ? nullptr : &solid, {}, solid.bounds(), body_, substance, part_};
  if (!is_incident_layer(substance, piece)) unions_.push_back(piece);
  return substance;
}

/// The loss in the layers of a plane wave is not booked by name, but for that of metal in a periodic cell.
bool SceneBuilder::is_incident_layer(int substance, const Piece& piece) const {
  return deck_.plane_wave && std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
           const bool cell = mesh_.periodic((axis + 1) % 3) && mesh_.periodic((axis + 2) % 3);
           return is_layer(piece, axis, mesh_) && !(cell && scene_.substances[substance].metal);
         });
}

void SceneBuilder::add_plies(const std::vector<Part>& drawn) {
  const std::vector<bool> meets = may_meet_other_metal(deck_, drawn);
  if (std::ranges::count(meets, true) == 0) return;
  for (const auto& [solid, body, material, drawing] : drawn) {
    const deck::Material& law = deck_.materials[material];
    if (solid->bounds().flat_axes() > 1) continue;
    metal::Ply& ply = scene_.plies.emplace_back(solid);
    if (!counts_as_metal(law, deck_.frequencies.back())) continue;
    ply = {solid, substance_of(material, deck_.bodies[body].name, HUGE_VAL, INT_MIN),
           law.thickness.value_or(HUGE_VAL), opaque_thickness(law, deck_)};
    extend_to_faces(ply.substance, solid->bounds());
  }
}

/// The faces that carry the loss of metal lie a cell or two outside it.
void SceneBuilder::extend_to_faces(int substance, const Bounds& body) {
  Bounds& bounds = scene_.substances[substance].bounds;
  bounds = bounds.joined(body.grown(2 * mesh_.widest_cell(body)).clipped(domain_));
}

void SceneBuilder::add_members() {
  const std::vector<int> alike = first_alike(deck_.materials);
  const geometry::BoxTree tree(unions_.size(), [&](int n) { return unions_[n].bounds; });
  for (const Part& member : scene_.separate_parts) {
    const Solid& solid = *member.solid;
    const Bounds near = solid.bounds().grown(mesh_.tolerance());
    if (!near.meets(domain_)) continue;
    std::set<int> wholes;
    tree.for_each_near(near, [&](int n) {
      if (scene_.family[unions_[n].body] == scene_.family[member.body] && unions_[n].bounds.meets(near))
        wholes.insert(unions_[n].substance);
    });
    for (const int whole : wholes) {
      if (alike[member.material] != alike[scene_.substances[whole].material]) continue;
      const int own = substance_of(scene_.substances[whole].material, deck_.bodies[member.body].name,
                                   scene_.substances[whole].thickness, -2 - whole);
      scene_.substances[own].whole = whole;
      extend_to_faces(own, near);
      add_images({solid.fills_bounds() ? nullptr : &solid, {}, solid.bounds(), member.body, own},
                 scene_.members);
    }
  }
}

Piece SceneBuilder::piece_of(double thickness) {
  const Solid& solid = *part().solid;
  substance_ = substance_of_part(thickness);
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
  substance_ = substance_of_part(law.pec ? 0 : HUGE_VAL);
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

void SceneBuilder::add_piece(const Piece& piece) {
  const std::size_t first = scene_.pieces.size();
  add_images(piece, scene_.pieces);
  for (const Piece& image : std::span(scene_.pieces).subspan(first)) note_extent(image.bounds);
}

/// A periodic model is its cell repeated, so what lies at the far end is also met before the near end.
void SceneBuilder::add_images(Piece piece, std::vector<Piece>& pieces, int from_axis) const {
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
    add_images(image, pieces, axis + 1);
  }
  pieces.push_back(piece);
}

}  // namespace oth::model
