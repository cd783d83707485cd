#include <algorithm>
#include <cmath>
#include <numbers>

#include "mesh/conductors.hpp"
#include "raster/dielectrics.hpp"
#include "raster/metal.hpp"
#include "raster/mixture.hpp"
#include "raster/rasteriser.hpp"
#include "raster/scene_builder.hpp"

namespace oth::model {
namespace {

/// In sizes of the mesh. Inches read as millimetres are the smallest slip.
constexpr double largest_import = 10;

class NativeSceneBuilder final : public SceneBuilder {
 public:
  NativeSceneBuilder(const deck::Description& deck, const Mesh& mesh, Messages& messages)
      : SceneBuilder(deck, mesh, messages, 0) {
    for (int axis = 0; axis < 3; ++axis) {
      nodes_[axis] = node_points(mesh, axis);
      centres_[axis] = centre_points(mesh, axis);
    }
  }

  Scene build_checked() {
    Parts parts = parts_to_place(deck_, domain_, may_absorb);
    const std::vector<Bounds> drawn = parts.drawn;
    for (body_ = 0; body_ < std::ssize(drawn); ++body_) {
      if (body().is_stl() && body().placement.repeat.copies() == 1) check_scale(drawn[body_]);
      if (drawn[body_].empty() || !drawn[body_].meets(domain_.grown(mesh_.tolerance())))
        refuse_lost_body(drawn[body_]);
    }
    scene_.wires = find_thin_wires(deck_, parts.list);
    Scene scene = build(std::move(parts));
    std::vector<bool> placed(drawn.size());
    for (std::size_t i = 0; i < drawn.size(); ++i)
      placed[scene.family[i]] = placed[scene.family[i]] || !scene.body_bounds[i].empty();
    for (body_ = 0; body_ < std::ssize(drawn); ++body_) {
      if (!placed[scene.family[body_]]) refuse_lost_body(drawn[body_]);
    }
    return scene;
  }

 private:
  /// An STL file does not say its unit.
  void check_scale(const Bounds& bounds) const {
    const bool huge = bounds.longest() > largest_import * domain_.longest();
    if (!huge && (!domain_.contains(bounds) || bounds.longest() > mesh_.widest_cell(bounds) / 2)) return;
    throw deck::DeckError(body().where,
                          subject() + " spans " + messages_.bounds(bounds) +
                              (huge ? ", far more than" : ", less than a cell of") +
                              " the mesh, which spans " + messages_.bounds(domain_),
                          "Check the units of its file");
  }

  void place_part(Snapper& snapper) override {
    if (!part().solid->bounds().meets(domain_.grown(mesh_.tolerance())) || place_thin_wire()) return;
    const Piece piece = piece_of(conductor_thickness(deck_, part(), mesh_, messages_));
    if (const std::vector<Vec3> wire = wire_points(); !wire.empty()) return place_wire(wire, snapper);
    metal() ? place_metal(piece, snapper) : place_dielectric(piece, snapper);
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

  void add_step(const Piece& snapped, const Bounds& exact) {
    note_extent(snapped.bounds);
    double girth = 0;
    if (const auto rod = part().solid->centre_line(); rod && !rod->wire) {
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

  void place_wire(const std::vector<Vec3>& points, Snapper& snapper) {
    if (!metal()) {
      throw deck::DeckError(body().where, subject() + " is a wire, which has no volume, but is not metal",
                            "Use a cylinder");
    }
    Bounds course = Bounds::nowhere();
    const std::vector<Piece> runs = runs_along(points, snapper, course);
    for (const Piece& run : runs) add_step(run, run.bounds);
    if (runs.empty() && !course.empty()) refuse_vanished(course);
  }

  /// With `thin_is_flat`, a thickness under half a cell goes to the line that is nearest to either face.
  Piece snapped(Piece piece, Snapper& snapper, bool thin_is_flat) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!part().solid->has_flat_ends(axis)) continue;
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

  void place_metal(const Piece& exact, Snapper& snapper) {
    const Piece piece = snapped(exact, snapper, true);
    // The metal map keeps a wall that passes between the centres.
    const bool covers = piece.has_thin_walls() || covers_a_centre(piece);
    if (covers) {
      add_step(piece, exact.bounds);
      if (piece.bounds.flat_axes() == 0) add_piece(piece);
    }
    if (covers && piece.solid) lead_to_lumped_ends(piece);
    has_metal_ = true;
    // A rod thinner than its cells would fall apart, so its axis becomes a wire.
    const auto rod = exact.solid ? exact.solid->centre_line() : std::nullopt;
    if (rod && (!covers || (!exact.solid->has_flat_ends() &&
                            std::ranges::max(rod->radii) < mesh_.widest_cell(exact.bounds)))) {
      place_wire(rod->points, snapper);
      messages_.warn("thin rods", body().where,
                     subject() + " is thinner than its cells, and is meshed as a wire");
    } else if (!covers && domain_.contains(exact.bounds.centre())) {
      refuse_vanished(exact.bounds);
    }
  }

  void lead_to_lumped_ends(const Piece& piece) {
    Snapper unreported(mesh_);
    for (const Vec3& end : lumped_ends_) {
      if (const std::optional<Vec3> contact = nearest_contact(piece, end, mesh_))
        place_wire({end, *contact}, unreported);
    }
  }

  void place_dielectric(Piece exact, Snapper& snapper) {
    for (int axis = 0; axis < 3; ++axis) {
      if (exact.bounds.size(axis) < mesh_.tolerance()) exact.bounds.high[axis] = exact.bounds.low[axis];
    }
    if (exact.bounds.flat_axes() > 0) return place_slot(exact, snapper);
    const Bounds inside = exact.bounds.clipped(domain_);
    if (std::min({inside.size(0), inside.size(1), inside.size(2)}) < mesh_.tolerance()) return;
    // Averaging keeps a face where it is; without it a cell goes by its centre, which is snapping.
    Snapper unreported(mesh_);
    const Piece piece = snapped(exact, deck_.smoothing ? unreported : snapper, false);
    const bool covers = piece.bounds.flat_axes() == 0 && covers_a_centre(piece);
    // A rare value of a voxel array is no body of its own, and may be too small to show.
    const bool speck = !covers && part().solid->label() >= 0;
    const bool averaged =
        deck_.smoothing && (part().solid->has_flat_ends() ||
                            !may_be_negative(deck_.materials[scene_.substances[substance_].material]));
    if (!covers && !speck && !averaged && domain_.contains(exact.bounds.centre()))
      refuse_vanished(exact.bounds);
    add_piece(deck_.smoothing ? exact : piece);
    if (has_metal_ && !speck)
      scene_.metal_steps.push_back(
          {covers ? piece : Piece{.bounds = Bounds::nowhere(), .body = body_}, exact.bounds, false});
  }

  void place_slot(const Piece& exact, Snapper& snapper) {
    if (exact.bounds.flat_axes() > 1 || !has_metal_) {
      throw deck::DeckError(
          body().where,
          subject() + " has no thickness, is not metal, and has no metal sheet before it to cut",
          "Give it a thickness");
    }
    const Piece piece = snapped(exact, snapper, false);
    if (piece.bounds.flat_axes() > 1 || !covers_a_centre(piece)) refuse_vanished(exact.bounds);
    add_step(piece, exact.bounds);
  }

  std::vector<Vec3> lumped_ends_ = lumped_ends(deck_);
  std::array<Stretches, 3> nodes_;
  std::array<Stretches, 3> centres_;
  bool has_metal_ = false;
};

/// The part of an end of the mesh that one of its edges stands for.
double area_round(const Mesh& mesh, int axis, const Edge& edge) {
  const int across = 3 - axis - edge.axis;
  if (edge.at[edge.axis] - mesh.first_site(edge.axis) == mesh.axes[edge.axis].cells()) return 0;
  return mesh.length(edge) * mesh.axes[across].dual_width(edge.at[across] - mesh.first_site(across));
}

class NativeRasteriser final : public Rasteriser {
  Scene place_bodies(const deck::Description& deck, const Mesh& mesh, Messages& messages) const override {
    return NativeSceneBuilder(deck, mesh, messages).build_checked();
  }

  void fill(Raster& raster, const deck::Description& deck, const Mesh& mesh, const Scene& scene,
            const Elements& elements, std::vector<char>& seen, Messages& messages) const override {
    average_dielectrics(deck, scene, mesh, raster.slab, false, raster.edges, raster.map.edges(), seen);
    if (raster.map.magnetic())
      average_dielectrics(deck, scene, mesh, raster.slab, true, raster.faces, raster.map.faces(), seen);
    const MetalMap metal(deck, scene, mesh, raster.slab, elements, messages);
    metal.apply(raster.edges, raster.map.edges());
    metal.mark_seen(seen);
  }

  std::vector<double> end_areas(const Raster& raster, const Mesh& mesh, int axis, int end) const override {
    // Coarser than the rounding of the lines, which changes when the model is moved, and must break no tie.
    constexpr double step = 0x1p24;
    const auto span = [&](int a) { return mesh.axes[a].nodes.back() - mesh.axes[a].nodes.front(); };
    return sum_end_areas(raster, mesh, axis, end, span((axis + 1) % 3) * span((axis + 2) % 3), step,
                         [&](const Edge& edge) { return area_round(mesh, axis, edge); });
  }

  std::vector<MetalStep> metal_steps(const Scene& scene) const override { return scene.metal_steps; }

  /// The centres of the cells round the node, or of the faces or edges where the piece is flat.
  Point3 towards_sample(const Piece& piece, int side) const override {
    Point3 way{};
    for (int axis = 0; axis < 3; ++axis) way[axis] = piece.bounds.flat(axis) ? 0 : 2 * (side >> axis & 1) - 1;
    return way;
  }
};

}  // namespace

const Rasteriser& native_rasteriser() {
  static const NativeRasteriser rasteriser;
  return rasteriser;
}

}  // namespace oth::model
