#include "raster/scene.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "mesh/conductors.hpp"
#include "mesh/imports/solids.hpp"
#include "raster/contacts.hpp"
#include "raster/mixture.hpp"
#include "raster/painter.hpp"
#include "raster/staircase.hpp"

namespace oth::model {
namespace {

constexpr Bounds nowhere = Bounds::nowhere();
/// OpenFDTD's allowance in its inside tests.
constexpr double openfdtd_slack = 1e-6;
/// In sizes of the mesh. Inches read as millimetres are the smallest slip.
constexpr double largest_import = 10;

class SceneBuilder {
 public:
  SceneBuilder(const deck::Description& deck, const Mesh& mesh, Messages& messages)
      : deck_(deck), mesh_(mesh), messages_(messages), domain_(mesh.bounds()) {
    for (int axis = 0; axis < 3; ++axis) {
      nodes_[axis] = node_points(mesh, axis);
      centres_[axis] = centre_points(mesh, axis);
    }
  }

  Scene build() {
    if (deck_.materials[deck_.background].pec) {
      throw deck::DeckError(deck_.where, "the background is metal",
                            "Use 'boundary: pec', or a metal box with the other bodies cut out of it");
    }
    substance_of(deck_.background, "background");
    scene_.substances[Scene::background].bounds = domain_;
    scene_.body_bounds.assign(deck_.bodies.size(), nowhere);
    scene_.drawn_bounds = scene_.body_bounds;
    for (body_ = 0; body_ < std::ssize(deck_.bodies); ++body_) place_body();
    return std::move(scene_);
  }

 private:
  const deck::Body& body() const { return deck_.bodies[body_]; }
  std::string subject() const { return "body " + quoted_name(body().name); }
  bool native() const { return deck_.rules == deck::Rules::native; }
  bool metal() const { return scene_.substances[substance_].metal; }

  /// With a `thickness` the material is a conductor with a surface impedance.
  int substance_of(int material, const std::string& name, double thickness = 0) {
    const deck::Material& law = deck_.materials[material];
    const std::string owner = may_absorb(law) ? name : "";
    const auto [entry, added] =
        substance_ids_.try_emplace({material, owner, thickness}, scene_.substances.size());
    if (added) scene_.substances.push_back({material, law.pec || thickness > 0, owner, nowhere, thickness});
    return entry->second;
  }

  void place_body() {
    Outline outline = outline_of(body().shape, native() ? 0 : openfdtd_slack);
    const Bounds drawn = outline.bounds;
    if (std::holds_alternative<deck::Polyhedron>(body().shape)) check_scale(drawn);
    bool meets_mesh = false;
    if (const auto* voxels = std::get_if<deck::Voxels>(&body().shape)) {
      for (VoxelPart& part : voxel_parts(*voxels, deck_.materials)) {
        meets_mesh |= place_copies(part.material, std::move(part.outline));
      }
    } else {
      meets_mesh = place_copies(body().material, std::move(outline));
    }
    if (!meets_mesh || (native() && scene_.body_bounds[body_].empty())) refuse_lost_body(drawn);
  }

  /// An STL file does not say its unit.
  void check_scale(const Bounds& bounds) const {
    const auto longest = [](const Bounds& box) { return std::max({box.size(0), box.size(1), box.size(2)}); };
    const bool huge = longest(bounds) > largest_import * longest(domain_);
    if (!huge && (!domain_.contains(bounds) || longest(bounds) > mesh_.widest_cell(bounds) / 2)) return;
    throw deck::DeckError(body().where,
                          subject() + " spans " + messages_.bounds(bounds) +
                              (huge ? ", far more than" : ", less than a cell of") +
                              " the mesh, which spans " + messages_.bounds(domain_),
                          "Check the units of its file");
  }

  /// Returns whether any meets the mesh.
  bool place_copies(int material, Outline outline) {
    substance_ = substance_of(material, body().name,
                              conductor_thickness(deck_, body(), material, outline, mesh_, messages_));
    Snapper snapper(mesh_);
    bool meets_mesh = false;
    for (const Vec3& offset : body().repeat.offsets()) {
      const Piece piece{outline.solid.get(), offset, outline.bounds.moved(offset), body_, substance_};
      if (native() && piece.bounds.clipped(domain_.grown(mesh_.tolerance())).empty()) continue;
      meets_mesh = true;
      scene_.drawn_bounds[body_] = scene_.drawn_bounds[body_].joined(piece.bounds);
      if (const auto* wire = std::get_if<deck::Wire>(&body().shape)) {
        place_wire(wire->points, offset, snapper);
      } else if (!native()) {
        place_sampled(piece, outline, snapper);
      } else if (metal()) {
        place_metal(piece, outline, snapper);
      } else {
        place_dielectric(piece, outline, snapper);
      }
    }
    snapper.report(messages_, body().where, subject());
    if (outline.solid) scene_.solids.push_back(std::move(outline.solid));
    return meets_mesh;
  }

  [[noreturn]] void refuse_lost_body(const Bounds& bounds) const {
    throw deck::DeckError(body().where,
                          subject() + " spans " + messages_.bounds(bounds) +
                              ", outside the mesh, which spans " + messages_.bounds(domain_),
                          "Check its units, or widen the mesh");
  }

  [[noreturn]] void refuse_vanished(const Bounds& bounds) const {
    int axis = 0;
    const auto in_cells = [&](int a) {
      return bounds.flat(a) && bounds.flat_axes() == 1 ? HUGE_VAL
                                                       : bounds.size(a) / mesh_.width_at(a, bounds.low[a]);
    };
    for (int other = 1; other < 3; ++other) axis = in_cells(other) < in_cells(axis) ? other : axis;
    const int cell = mesh_.cell_at(axis, bounds.clipped(domain_).centre()[axis]);
    throw deck::DeckError(body().where,
                          subject() + " would vanish between the mesh lines " + axis_name(axis) + " = " +
                              messages_.length(mesh_.node(axis, cell)) + " and " +
                              messages_.length(mesh_.node(axis, cell + 1)),
                          "Refine the mesh there");
  }

  void note_extent(const Bounds& bounds) {
    const Bounds inside = bounds.clipped(domain_);
    scene_.body_bounds[body_] = scene_.body_bounds[body_].joined(inside);
    scene_.substances[substance_].bounds = scene_.substances[substance_].bounds.joined(inside);
  }

  /// A periodic model is its cell repeated, so what lies at the far end is also met before the near end.
  void add_piece(Piece piece, int from_axis = 0) {
    for (int axis = from_axis; axis < 3; ++axis) {
      if (!mesh_.periodic(axis)) continue;
      const double margin = native() ? 0 : mesh_.tolerance();
      piece.bounds.low[axis] = std::max(piece.bounds.low[axis], domain_.low[axis] - margin);
      piece.bounds.high[axis] = std::min(piece.bounds.high[axis], domain_.high[axis] + margin);
      if (piece.bounds.high[axis] < mesh_.centre(axis, mesh_.cells(axis) - 1)) continue;
      if (piece.bounds.low[axis] <= domain_.low[axis] + mesh_.tolerance() && !varies(piece, axis) &&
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

  static bool varies(const Piece& piece, int axis) { return piece.solid && piece.solid->varies_along(axis); }

  void add_step(const Piece& snapped, const Bounds& exact) {
    note_extent(snapped.bounds);
    double girth = 0;
    if (const auto* rod = std::get_if<deck::Cone>(&body().shape)) {
      girth = std::numbers::pi * (rod->radii[0] + rod->radii[1]);
    } else {
      for (int axis = 0; axis < 3; ++axis) girth += snapped.bounds.flat(axis) ? 2 * exact.size(axis) : 0;
    }
    scene_.metal_steps.push_back({snapped, exact, metal(), girth});
  }

  /// Whether it holds the centre of a cell or, where it is flat, of a face or an edge.
  bool covers_a_centre(const Piece& piece) const {
    Canvas canvas{{}, {0, 1, 2}};
    for (int axis = 0; axis < 3; ++axis)
      canvas.along[axis] = &(piece.bounds.flat(axis) ? nodes_ : centres_)[axis];
    return piece.bounds.flat_axes() < 3 && covers_a_point(canvas, piece);
  }

  void place_wire(const std::vector<Vec3>& points, const Vec3& offset, Snapper& snapper) {
    if (native() && !metal()) {
      throw deck::DeckError(body().where, subject() + " is a wire, which has no volume, but is not metal",
                            "Use a cylinder");
    }
    bool placed = false;
    Bounds all = nowhere;
    for (std::size_t i = 0; i + 1 < points.size(); ++i) {
      auto [from, to] = Bounds{points[i], points[i + 1]}.moved(offset);
      if (!clip_segment(from, to, domain_.grown(mesh_.tolerance()))) continue;
      all = all.joined({from, from}).joined({to, to});
      for (const Bounds& run : staircase(mesh_, snapper.node(from), snapper.node(to))) {
        const Piece piece{nullptr, offset, run, body_, substance_};
        native() ? add_step(piece, run) : add_piece(piece);
        placed = true;
      }
    }
    if (native() && !placed && !all.empty()) refuse_vanished(all);
  }

  /// OpenFDTD snaps only what is flat, and widens each range a little.
  void place_sampled(Piece piece, const Outline& outline, Snapper& snapper) {
    const double flat = openfdtd_slack * (domain_.size(0) + domain_.size(1) + domain_.size(2));
    const double slack = openfdtd_slack * std::hypot(domain_.size(0), domain_.size(1), domain_.size(2));
    const auto* frustum = std::get_if<deck::Frustum>(&body().shape);
    const bool cylinder = frustum && frustum->section == deck::Frustum::Section::ellipse &&
                          frustum->widths[0] == frustum->widths[1];
    for (int axis = 0; axis < 3; ++axis) {
      if (!outline.flat_faces[axis]) continue;
      double& low = piece.bounds.low[axis];
      double& high = piece.bounds.high[axis];
      if (high - low < flat && (cylinder || !piece.solid)) {
        const int node = mesh_.nearest_node(axis, low);
        snapper.record(axis, low, node);
        low = high = mesh_.node(axis, node);
      }
      const double half = (high - low) / 2;
      const double allowance = std::max(slack * slack / (half + std::hypot(half, slack)), 1e-9 * slack);
      low -= allowance;
      high += allowance;
    }
    add_piece(piece);
  }

  /// With `thin_is_flat`, a thickness under half a cell goes to the line that is nearest to either face.
  Piece snapped(Piece piece, const Outline& outline, Snapper& snapper, bool thin_is_flat) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!outline.flat_faces[axis]) continue;
      double& low = piece.bounds.low[axis];
      double& high = piece.bounds.high[axis];
      const auto off_line = [&](double x) {
        return std::abs(x - mesh_.node(axis, mesh_.nearest_node(axis, x)));
      };
      if (thin_is_flat && high - low < mesh_.width_at(axis, (low + high) / 2) / 2) {
        low = high = off_line(low) <= off_line(high) ? low : high;
      }
      low = mesh_.node(axis, snapper.node(axis, low));
      high = mesh_.node(axis, snapper.node(axis, high));
    }
    return piece;
  }

  void place_metal(const Piece& exact, const Outline& outline, Snapper& snapper) {
    const Piece piece = snapped(exact, outline, snapper, true);
    // The metal map keeps an imported wall that passes between the centres.
    const bool covers = std::holds_alternative<deck::Polyhedron>(body().shape) || covers_a_centre(piece);
    if (covers) {
      add_step(piece, exact.bounds);
      if (piece.bounds.flat_axes() == 0) add_piece(piece);
    }
    if (covers && piece.solid) lead_to_lumped_ends(piece);
    has_metal_ = true;
    // A rod thinner than its cells would fall apart, so its axis becomes a wire.
    const auto* rod = std::get_if<deck::Cone>(&body().shape);
    const bool slanted = outline.flat_faces == std::array{false, false, false};
    if (rod &&
        (!covers || (slanted && std::max(rod->radii[0], rod->radii[1]) < mesh_.widest_cell(exact.bounds)))) {
      place_wire({rod->from, rod->to}, exact.offset, snapper);
      if (exact.offset == Vec3{}) {
        messages_.warn("thin rods", body().where,
                       subject() + " is thinner than its cells, and is meshed as a wire");
      }
    } else if (!covers && domain_.contains(exact.bounds.centre())) {
      refuse_vanished(exact.bounds);
    }
  }

  void lead_to_lumped_ends(const Piece& piece) {
    Snapper unreported(mesh_);
    const auto less_offset = [&](const Vec3& at) {
      return Vec3{at[0] - piece.offset[0], at[1] - piece.offset[1], at[2] - piece.offset[2]};
    };
    for (const Vec3& end : lumped_ends_) {
      if (const std::optional<Vec3> contact = nearest_contact(piece, end, mesh_))
        place_wire({less_offset(end), less_offset(*contact)}, piece.offset, unreported);
    }
  }

  void place_dielectric(Piece exact, const Outline& outline, Snapper& snapper) {
    for (int axis = 0; axis < 3; ++axis) {
      if (exact.bounds.size(axis) < mesh_.tolerance()) exact.bounds.high[axis] = exact.bounds.low[axis];
    }
    if (exact.bounds.flat_axes() > 0) return place_slot(exact, outline, snapper);
    const Bounds inside = exact.bounds.clipped(domain_);
    if (std::min({inside.size(0), inside.size(1), inside.size(2)}) < mesh_.tolerance()) return;
    // Averaging keeps a face where it is; without it a cell goes by its centre, which is snapping.
    Snapper unreported(mesh_);
    const Piece piece = snapped(exact, outline, deck_.smoothing ? unreported : snapper, false);
    const bool covers = piece.bounds.flat_axes() == 0 && covers_a_centre(piece);
    // A rare value of a voxel array is no body of its own, and may be too small to show.
    const bool speck = !covers && std::holds_alternative<deck::Voxels>(body().shape);
    const bool averaged =
        deck_.smoothing && (outline.flat_faces != std::array{false, false, false} ||
                            !may_be_negative(deck_.materials[scene_.substances[substance_].material]));
    if (!covers && !speck && !averaged && domain_.contains(exact.bounds.centre()))
      refuse_vanished(exact.bounds);
    add_piece(deck_.smoothing ? exact : piece);
    if (has_metal_ && !speck)
      scene_.metal_steps.push_back(
          {covers ? piece : Piece{.bounds = nowhere, .body = body_}, exact.bounds, false});
  }

  void place_slot(const Piece& exact, const Outline& outline, Snapper& snapper) {
    if (exact.bounds.flat_axes() > 1 || !has_metal_) {
      throw deck::DeckError(
          body().where,
          subject() + " has no thickness, is not metal, and has no metal sheet before it to cut",
          "Give it a thickness");
    }
    const Piece piece = snapped(exact, outline, snapper, false);
    if (piece.bounds.flat_axes() > 1 || !covers_a_centre(piece)) refuse_vanished(exact.bounds);
    add_step(piece, exact.bounds);
  }

  const deck::Description& deck_;
  const Mesh& mesh_;
  Messages& messages_;
  Bounds domain_;
  std::vector<Vec3> lumped_ends_ = lumped_ends(deck_);
  std::array<Stretches, 3> nodes_;
  std::array<Stretches, 3> centres_;
  std::map<std::tuple<int, std::string, double>, int> substance_ids_;
  Scene scene_;
  bool has_metal_ = false;
  int body_ = 0;
  int substance_ = 0;
};

}  // namespace

Scene place_bodies(const deck::Description& deck, const Mesh& mesh, Messages& messages) {
  return SceneBuilder(deck, mesh, messages).build();
}

bool reaches(const Bounds& bounds, int axis, int end, const Mesh& mesh) {
  return !bounds.empty() && (end == 0 ? bounds.low[axis] <= mesh.lines[axis].front() + mesh.tolerance()
                                      : bounds.high[axis] >= mesh.lines[axis].back() - mesh.tolerance());
}

bool is_layer(const Piece& piece, int axis, const Mesh& mesh) {
  return !piece.solid && std::ranges::all_of(deck::axes_across(axis), [&](int across) {
    return reaches(piece.bounds, across, 0, mesh) && reaches(piece.bounds, across, 1, mesh);
  });
}

int layer_axis(const Scene& scene, const Mesh& mesh) {
  // Dielectric layers count for more than metal ones, which are often the walls of a guide.
  std::array<int, 3> rank{};
  const auto consider = [&](const Piece& piece) {
    for (int axis = 0; axis < 3; ++axis) {
      const bool fills = reaches(piece.bounds, axis, 0, mesh) && reaches(piece.bounds, axis, 1, mesh);
      if (mesh.periodic(axis) || fills || !is_layer(piece, axis, mesh)) continue;
      rank[axis] = std::max(rank[axis], scene.substances[piece.substance].metal ? 1 : 2);
    }
  };
  for (const Piece& piece : scene.pieces) consider(piece);
  for (const MetalStep& step : scene.metal_steps) {
    if (step.adds) consider(step.snapped);
  }
  int best = 2;
  for (int axis = 1; axis >= 0; --axis) best = rank[axis] > rank[best] ? axis : best;
  return rank[best] > 0 ? best : -1;
}

}  // namespace oth::model
