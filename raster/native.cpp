#include <algorithm>
#include <cmath>
#include <numbers>

#include "mesh/conductors.hpp"
#include "mesh/vias.hpp"
#include "raster/dielectrics.hpp"
#include "raster/metal.hpp"
#include "raster/metal_parts.hpp"
#include "raster/mixture.hpp"
#include "raster/rasteriser.hpp"
#include "raster/scene_builder.hpp"

namespace oth::model {
namespace {

/// In sizes of the mesh. Inches read as millimetres are the smallest slip.
constexpr double largest_import = 10;
/// In cells. A sheet that is nearer to a mesh line lies on it.
constexpr double least_shift = 0.01;

/// The axis of a round rod of one radius along x, y or z, or -1.
int post_axis(const Solid& solid) {
  const std::optional<Rod> rod = automatic::plain_rod(solid);
  return rod ? geometry::axis_of(rod->span()) : -1;
}

class NativeSceneBuilder final : public SceneBuilder {
 public:
  NativeSceneBuilder(const deck::Description& deck, const Mesh& mesh, Messages& messages)
      : SceneBuilder(deck, mesh, messages, 0) {
    for (int axis = 0; axis < 3; ++axis) {
      nodes_[axis] = node_points(mesh, axis);
      centres_[axis] = centre_points(mesh, axis);
    }
  }

  Scene build_checked(Parts parts) {
    const std::vector<Bounds> drawn = parts.drawn;
    for (body_ = 0; body_ < std::ssize(drawn) && !mesh_.is_slice; ++body_) {
      if (body().is_stl() && body().placement.repeat.copies() == 1) check_scale(drawn[body_]);
      if (drawn[body_].empty() || !drawn[body_].meets(domain_.grown(mesh_.tolerance())))
        refuse_lost_body(drawn[body_]);
    }
    scene_.wires = find_thin_wires(deck_, parts.list);
    Scene scene = build(std::move(parts));
    std::vector<bool> placed(drawn.size());
    for (std::size_t i = 0; i < drawn.size(); ++i)
      placed[scene.family[i]] = placed[scene.family[i]] || !scene.body_bounds[i].empty();
    for (body_ = 0; body_ < std::ssize(drawn) && !mesh_.is_slice; ++body_) {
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
    const Piece piece =
        piece_of(conductor_thickness(deck_, part(), scene_.is_plated(body_), mesh_, messages_));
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

  void add_step(const Piece& snapped, const metal::Part& drawn) {
    note_extent(snapped.bounds);
    scene_.metal_steps.push_back({snapped, metal()});
    scene_.metal_parts.push_back(drawn);
  }

  void add_line(const Piece& run, double girth) {
    metal::Part line = metal_part(run, deck_, scene_, mesh_);
    line.form = metal::Part::Form::line;
    line.solid = part().solid->fills_bounds() ? nullptr : part().solid.get();
    line.bounds = part().solid->bounds().clipped(domain_.grown(domain_.longest()));
    line.run = run.bounds;
    line.girth = girth;
    line.leaky = line.leaky && girth > 0;
    add_step(run, line);
    has_metal_ = true;
  }

  /// Whether it holds the centre of a cell or, where it is flat, of a face or an edge.
  bool covers_a_centre(const Piece& piece) const {
    Canvas canvas{{}, {0, 1, 2}};
    for (int axis = 0; axis < 3; ++axis)
      canvas.along[axis] = &(piece.bounds.flat(axis) ? nodes_ : centres_)[axis];
    return piece.bounds.flat_axes() < 3 && covers_a_point(canvas, piece);
  }

  void place_wire(const std::vector<Vec3>& points, Snapper& snapper, double girth = 0) {
    if (!metal()) {
      throw deck::DeckError(body().where, subject() + " is a wire, which has no volume, but is not metal",
                            "Use a cylinder");
    }
    Bounds course = Bounds::nowhere();
    const std::vector<Piece> runs = runs_along(points, snapper, course);
    for (const Piece& run : runs) add_line(run, girth);
    if (runs.empty() && !course.empty()) refuse_vanished(course);
  }

  Piece snapped(Piece piece, Snapper& snapper) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!part().solid->has_flat_ends(axis)) continue;
      const auto [first, last] = planes_of(piece.bounds, axis, mesh_);
      for (const auto& [face, node] :
           {std::pair{&piece.bounds.low[axis], first}, {&piece.bounds.high[axis], last}}) {
        if (*face > domain_.low[axis] && *face < domain_.high[axis]) snapper.record(axis, *face, node);
        *face = mesh_.node(axis, node);
      }
    }
    return piece;
  }

  /// The wave in the layers takes their metal to lie on mesh lines. In a periodic cell the rest can be
  /// scattered.
  bool is_lit_layer(const Piece& piece) const {
    for (int axis = 0; axis < 3 && deck_.plane_wave; ++axis) {
      if (is_layer(piece, axis, mesh_) && !(mesh_.periodic((axis + 1) % 3) && mesh_.periodic((axis + 2) % 3)))
        return true;
    }
    return false;
  }

  bool vanishes(const metal::Part& drawn, const Piece& exact, const Piece& snapped) const {
    if (!domain_.contains(exact.bounds.centre())) return false;
    if (drawn.form == metal::Part::Form::plate) {
      const auto is_within_a_cell = [&](int axis) {
        return mesh_.nearest_node(axis, exact.bounds.low[axis]) ==
               mesh_.nearest_node(axis, exact.bounds.high[axis]);
      };
      // The pad of a via is no loss.
      const auto is_its_via = [&](const Part& other) {
        return &other != &part() && other.solid->bounds().meets(exact.bounds.grown(mesh_.tolerance())) &&
               post_axis(*other.solid) >= 0 &&
               counts_as_metal(deck_.materials[other.material], deck_.frequencies.back());
      };
      return std::ranges::all_of(deck::axes_across(drawn.axis), is_within_a_cell) &&
             std::ranges::none_of(scene_.parts, is_its_via);
    }
    // The map of the metal finds what is lost of anything larger.
    return exact.bounds.longest() < 2 * mesh_.widest_cell(exact.bounds) && !covers_a_centre(snapped) &&
           !covers_a_point({{&nodes_[0], &nodes_[1], &nodes_[2]}, {0, 1, 2}}, exact);
  }

  void place_metal(const Piece& exact, Snapper& snapper) {
    Snapper unreported(mesh_);
    const bool is_line = !exact.solid && exact.bounds.flat_axes() >= 2;
    const bool moves = is_line || is_lit_layer(exact);
    const Piece piece = snapped(exact, moves ? snapper : unreported);
    if (is_line) return piece.bounds.flat_axes() == 2 ? add_line(piece, 0) : refuse_vanished(exact.bounds);
    metal::Part drawn = metal_part(moves ? piece : exact, deck_, scene_, mesh_);
    const bool is_solid = drawn.form == metal::Part::Form::solid;

    // A rod or a tip that may hold no nodes would fall apart, so its axis becomes a wire.
    const auto rod = exact.solid && is_solid ? exact.solid->centre_line() : std::nullopt;
    const double cell = rod ? cell_across(*rod, exact.bounds) : 0;
    drawn.slender = rod && std::ranges::max(rod->radii) < cell;
    if (rod) drawn.post_axis = post_axis(*exact.solid);
    if (!drawn.slender && vanishes(drawn, exact, piece)) refuse_vanished(exact.bounds);
    add_step(piece, drawn);
    if (!is_solid) warn_if_between_lines(drawn);
    if (is_solid || drawn.planes[0] < drawn.planes[1]) add_piece(moves ? piece : exact);
    if (moves && piece.bounds.flat_axes() > exact.bounds.flat_axes())
      flattened_.push_back({exact.bounds, drawn});
    has_metal_ = true;
    if (!rod || std::ranges::min(rod->radii) >= cell) return;
    const bool is_wire =
        drawn.slender && std::ranges::max(rod->radii) < cell / 2 && !is_true_post(drawn, rod->radii[0]);
    place_wire(rod->points, is_wire ? snapper : unreported,
               std::numbers::pi * (rod->radii[0] + rod->radii[1]));
    if (is_wire) {
      messages_.warn("thin rods", body().where,
                     subject() + " is thinner than its cells, and is meshed as a wire");
    }
  }

  /// The weights of a post give it its true radius, so only its length can be wrong.
  bool is_true_post(const metal::Part& rod, double radius) const {
    const int axis = rod.post_axis;
    const auto is_on_line = [&](double end) {
      return end < domain_.low[axis] || end > domain_.high[axis] ||
             std::abs(mesh_.node(axis, mesh_.nearest_node(axis, end)) - end) < radius;
    };
    return axis >= 0 && is_on_line(rod.bounds.low[axis]) && is_on_line(rod.bounds.high[axis]);
  }

  /// Its weights keep its height, but it takes the media and the contacts of its plane of nodes.
  void warn_if_between_lines(const metal::Part& plate) {
    const int axis = plate.axis;
    const double line = mesh_.node(axis, plate.planes[0]);
    const double face = std::clamp(line, plate.bounds.low[axis], plate.bounds.high[axis]);
    const double shift = std::abs(face - line);
    if (plate.planes[0] < plate.planes[1] || shift <= least_shift * mesh_.width_at(axis, face)) return;
    messages_.warn("snapping", body().where,
                   subject() + " lies between mesh lines: " + axis_name(axis) + " = " +
                       messages_.length(face) + " moved to " + messages_.length(line) + ", by " +
                       messages_.length(shift) +
                       ". The cells beside it are stretched to keep its height, but it touches what lies on "
                       "that line. Put a mesh line on it");
  }

  /// The least radius at which a rod is sure to hold a chain of nodes.
  double cell_across(const geometry::CentreLine& rod, Bounds bounds) const {
    const int along = geometry::axis_of(geometry::operator-(rod.points.back(), rod.points.front()));
    if (along < 0) return mesh_.widest_cell(bounds);
    const auto [u, v] = deck::axes_across(along);
    return std::hypot(mesh_.width_at(u, bounds.centre()[u]), mesh_.width_at(v, bounds.centre()[v])) / 2;
  }

  void place_dielectric(Piece exact, Snapper& snapper) {
    for (int axis = 0; axis < 3; ++axis) {
      if (exact.bounds.size(axis) < mesh_.tolerance()) exact.bounds.high[axis] = exact.bounds.low[axis];
    }
    if (exact.bounds.flat_axes() > 0) return place_slot(exact);
    const Bounds inside = exact.bounds.clipped(domain_);
    if (inside.shortest() < mesh_.tolerance()) return;
    // Averaging keeps a face where it is; without it a cell goes by its centre, which is snapping.
    Snapper unreported(mesh_);
    const Piece piece = snapped(exact, deck_.smoothing ? unreported : snapper);
    const bool covers = piece.bounds.flat_axes() == 0 && covers_a_centre(piece);
    // A rare value of a voxel array is no body of its own, and may be too small to show.
    const bool speck = !covers && part().solid->label() >= 0;
    const bool averaged =
        deck_.smoothing && (part().solid->has_flat_ends() ||
                            !may_be_negative(deck_.materials[scene_.substances[substance_].material]));
    if (!covers && !speck && !averaged && domain_.contains(exact.bounds.centre()))
      refuse_vanished(exact.bounds);
    add_piece(deck_.smoothing ? exact : piece);
    if (!has_metal_ || speck) return;
    scene_.metal_steps.push_back({covers ? piece : Piece{.bounds = Bounds::nowhere(), .body = body_}, false});
    scene_.metal_parts.push_back(metal_part(exact, deck_, scene_, mesh_));
    for (const auto& [foil, sheet] : flattened_) cut_flattened(exact, foil, sheet);
  }

  /// A hole through a foil may miss the sheet that the foil has become, and is then a slot in it.
  void cut_flattened(Piece hole, const Bounds& foil, const metal::Part& sheet) {
    const int axis = sheet.axis;
    double &low = hole.bounds.low[axis], &high = hole.bounds.high[axis];
    const double slack = mesh_.tolerance();
    if (low > foil.low[axis] + slack || high < foil.high[axis] - slack) return;
    if (low < sheet.middle() - slack && high > sheet.middle() + slack) return;
    low = high = (foil.low[axis] + foil.high[axis]) / 2;
    Snapper unreported(mesh_);
    add_step(snapped(hole, unreported), metal_part(hole, deck_, scene_, mesh_));
  }

  void place_slot(const Piece& exact) {
    if (exact.bounds.flat_axes() > 1 || !has_metal_) {
      throw deck::DeckError(
          body().where,
          subject() + " has no thickness, is not metal, and has no metal sheet before it to cut",
          "Give it a thickness");
    }
    Snapper unreported(mesh_);
    const Piece piece = snapped(exact, unreported);
    const metal::Part drawn = metal_part(exact, deck_, scene_, mesh_);
    if (vanishes(drawn, exact, piece)) refuse_vanished(exact.bounds);
    add_step(piece, drawn);
  }

  std::array<Stretches, 3> nodes_;
  std::array<Stretches, 3> centres_;
  bool has_metal_ = false;
  /// The lit layers that were moved onto one mesh line: as drawn, and as placed.
  std::vector<std::pair<Bounds, metal::Part>> flattened_;
};

/// The part of an end of the mesh that one of its edges stands for.
double area_round(const Mesh& mesh, int axis, const Edge& edge) {
  const int across = 3 - axis - edge.axis;
  if (edge.at[edge.axis] - mesh.first_site(edge.axis) == mesh.axes[edge.axis].cells()) return 0;
  return mesh.length(edge) * mesh.axes[across].dual_width(edge.at[across] - mesh.first_site(across));
}

class NativeRasteriser final : public Rasteriser {
  Scene place_bodies(const deck::Description& deck, const Mesh& mesh, std::optional<Parts> united,
                     Messages& messages) const override {
    return NativeSceneBuilder(deck, mesh, messages)
        .build_checked(parts_to_place(deck, mesh.bounds(), std::move(united)));
  }

  void fill(Raster& raster, const deck::Description& deck, const Mesh& mesh, const Scene& scene,
            const Elements& elements, std::vector<char>& seen, Messages& messages) const override {
    average_dielectrics(deck, scene, mesh, raster.slab, false, raster.edges, raster.map.edges(), seen);
    if (raster.map.magnetic())
      average_dielectrics(deck, scene, mesh, raster.slab, true, raster.faces, raster.map.faces(), seen);
    place_metal(raster, deck, mesh, scene, elements, seen, messages);
  }

  std::vector<double> end_areas(const Raster& raster, const Mesh& mesh, int axis, int end) const override {
    // Coarser than the rounding of the lines, which changes when the model is moved, and must break no tie.
    constexpr double step = 0x1p24;
    const auto span = [&](int a) { return mesh.axes[a].nodes.back() - mesh.axes[a].nodes.front(); };
    return sum_end_areas(raster, mesh, axis, end, span((axis + 1) % 3) * span((axis + 2) % 3), step,
                         [&](const Edge& edge) { return area_round(mesh, axis, edge); });
  }
};

}  // namespace

const Rasteriser& native_rasteriser() {
  static const NativeRasteriser rasteriser;
  return rasteriser;
}

}  // namespace oth::model
