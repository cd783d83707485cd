#include "mesh/features.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/facets.hpp"

namespace oth::model::automatic {
namespace {

using Rank = Anchor::Rank;

// Counts of cells at 20 cells per wavelength; they scale with that setting.
constexpr double across_layer = 4;
constexpr double across_strip = 6;
/// A strip acts a third of its edge cells wider than it is, which lowers its impedance.
constexpr double strip_edge_share = 24;
constexpr double across_dielectric_sphere = 20;
constexpr double across_stark_sphere = 32;
constexpr double across_dielectric_rod = 12;
constexpr double across_metal_rod = 8;
constexpr double across_import = 32;
constexpr double from_current_to_probe = 12;

/// Above this contrast, averaging hides little of a staircase.
constexpr double stark_index_ratio = 3;

// How many times finer than the usual cell.
constexpr double at_sheet_edge = 4;
constexpr double at_solid_edge = 2;
constexpr double at_wire_end = 3;
constexpr double on_staircase = 2;

double density(const Survey& survey) { return survey.deck.automatic_mesh.cells_per_wavelength / 20; }

class FeatureFinder {
 public:
  FeatureFinder(const Survey& survey, const Bounds& region, const std::vector<SizeField>& usual)
      : survey_(survey), region_(region), usual_(usual), density_(density(survey)) {
    for (int axis = 0; axis < 3; ++axis) {
      for (const std::vector<Bounds>* parts : {&survey.bodies, &survey.elements}) {
        for (const Bounds& part : *parts) {
          faces_[axis].push_back(part.low[axis]);
          if (!part.flat(axis)) faces_[axis].push_back(part.high[axis]);
        }
      }
      std::ranges::sort(faces_[axis]);
    }
  }

  Features find() {
    Bounds metal_so_far = Bounds::nowhere();
    for (index_ = 0; index_ < std::ssize(survey_.deck.bodies); ++index_) {
      const Bounds& all = survey_.bodies[index_];
      if (all.clipped(region_).empty()) continue;
      bounds_ = survey_.shapes[index_];
      metal_ = survey_.media[body().material].metal;
      const Bounds cut = metal_so_far.clipped(all);
      shapes_metal_ = metal_ || (!cut.empty() && cut.flat_axes() <= std::max(1, all.flat_axes()));
      if (metal_) metal_so_far = metal_so_far.joined(all);
      cell_ = usual_cell(all);
      std::visit([this](const auto& shape) { add(shape); }, body().shape);
      for (int axis = 0; axis < 3; ++axis) {
        if (body().max_cell) limit_inside(axis, *body().max_cell);
      }
    }
    for (const Bounds& element : survey_.elements) add_element(element);
    for (const deck::Probe& probe : survey_.deck.outputs.probes) add_probe(probe.at);
    return std::move(features_);
  }

 private:
  const deck::Body& body() const { return survey_.deck.bodies[index_]; }
  Rank face_rank() const { return shapes_metal_ ? Rank::metal : Rank::interface; }
  bool is_inner(int axis, double position) const {
    const double slack = 1e-9 * region_.size(axis);
    return position > region_.low[axis] + slack && position < region_.high[axis] - slack;
  }

  double usual_cell(const Bounds& bounds) const {
    const Vec3 middle = bounds.clipped(region_).centre();
    return std::min(
        {usual_[0].width_at(middle[0]), usual_[1].width_at(middle[1]), usual_[2].width_at(middle[2])});
  }

  // These three add to every copy of the body.
  void limit(int axis, double low, double high, double width) {
    for (const double shift : shifts_along(body(), axis, features_[axis].limits.size()))
      features_[axis].limits.push_back({low + shift, high + shift, width});
  }

  /// `side` is the one on which the face has the body's outside: 0 below, 1 above, -1 both or unknown.
  void anchor(int axis, double position, Rank rank, int side = -1) {
    if (!std::isfinite(position)) return;
    const std::array open{!metal_ || side != 1, !metal_ || side != 0};
    for (const double shift : shifts_along(body(), axis, features_[axis].anchors.size())) {
      features_[axis].anchors.push_back({position + shift, rank, open, survey_.bodies[index_], index_});
    }
  }

  void rim(int axis, double position, double cell, int normal = -1) {
    for (const double shift : shifts_along(body(), axis, features_[axis].rims.size())) {
      if (!is_inner(axis, position + shift)) continue;
      features_[axis].rims.push_back({position + shift, cell, normal, normal < 0 ? 0 : bounds_.low[normal]});
    }
  }

  void limit_inside(int axis, double width) { limit(axis, bounds_.low[axis], bounds_.high[axis], width); }

  /// Lines at the tangents of a curved outline, and cells to follow it.
  void round_outline(int axis, double width) {
    anchor(axis, bounds_.low[axis], Rank::outline, 0);
    anchor(axis, bounds_.high[axis], Rank::outline, 1);
    limit_inside(axis, std::min(width, shapes_metal_ ? cell_ / on_staircase : cell_));
  }

  /// From a position to the nearest face of anything else, given that one face at each of `own` is not that.
  double clearance(int axis, double position, const deck::Interval& own) const {
    const std::vector<double>& faces = faces_[axis];
    const auto first = std::ranges::lower_bound(faces, position);
    std::vector<double> near(first - std::min<std::ptrdiff_t>(first - faces.begin(), 3),
                             first + std::min<std::ptrdiff_t>(faces.end() - first, 4));
    for (const double face : own) {
      if (const auto found = std::ranges::find(near, face); found != near.end()) near.erase(found);
    }
    double nearest = HUGE_VAL;
    for (const double face : near) nearest = std::min(nearest, std::abs(face - position));
    return nearest;
  }

  /// Foil is meshed as a sheet on the face that is nearer to another body, so that no gap changes.
  void flatten_foil(int axis) {
    const double thickness = bounds_.size(axis);
    const auto [u, v] = deck::axes_across(axis);
    const bool thin = thickness < std::min(cell_ / 12, std::min(bounds_.size(u), bounds_.size(v)) / 5);
    if (!metal_ || !thin || (body().max_cell && *body().max_cell <= thickness)) return;
    const deck::Interval own{bounds_.low[axis], bounds_.high[axis]};
    bounds_.low[axis] = bounds_.high[axis] = own[clearance(axis, own[1], own) < clearance(axis, own[0], own)];
  }

  int sheet_normal() const {
    for (int axis = 0; axis < 3; ++axis) {
      if (bounds_.flat_axes() == 1 && bounds_.flat(axis)) return axis;
    }
    return -1;
  }

  bool has_inner_face(int axis) const {
    return is_inner(axis, bounds_.low[axis]) || is_inner(axis, bounds_.high[axis]);
  }

  /// A face normal to the axis. `width` is the body's extent behind it.
  void flat_face(int axis, double position, int side, double width) {
    anchor(axis, position, face_rank(), side);
    if (!shapes_metal_) return;
    if (const int normal = sheet_normal(); normal >= 0 && normal != axis) {
      rim(axis, position, std::min(cell_ / at_sheet_edge, width / (strip_edge_share * density_)), normal);
    } else if (normal < 0 &&
               std::ranges::any_of(deck::axes_across(axis), [&](int a) { return has_inner_face(a); })) {
      rim(axis, position, cell_ / at_solid_edge);
    }
  }

  /// The body's two bounding planes across an axis, where they are its faces.
  void flat_ends(int axis) {
    const double thickness = bounds_.size(axis);
    if (thickness == 0) return flat_face(axis, bounds_.low[axis], -1, 0);
    flat_face(axis, bounds_.low[axis], 0, thickness);
    flat_face(axis, bounds_.high[axis], 1, thickness);
    if (std::isfinite(thickness))
      limit_inside(axis, metal_ ? thickness : thickness / cells_across(thickness, cell_, survey_));
  }

  void add(const deck::Box& /*box*/) {
    for (int axis = 0; axis < 3; ++axis) flatten_foil(axis);
    if (bounds_.flat_axes() == 2) return add(deck::Wire{{bounds_.low, bounds_.high}});
    for (int axis = 0; axis < 3; ++axis) flat_ends(axis);
  }

  void add(const deck::Wire& wire) {
    for (std::size_t i = 0; i + 1 < wire.points.size(); ++i) {
      const Bounds run =
          Bounds{wire.points[i], wire.points[i]}.joined({wire.points[i + 1], wire.points[i + 1]});
      const bool slanted = run.flat_axes() < 2;
      // Short slanted runs follow a curve, whose corners should not move far.
      const double length = std::hypot(run.size(0), run.size(1), run.size(2));
      const double beside =
          slanted ? std::clamp(length / 4, cell_ / 4, cell_ / on_staircase) : cell_ / on_staircase;
      for (int axis = 0; axis < 3; ++axis) {
        const bool on_line = !slanted || run.flat(axis);
        if (slanted || run.flat(axis)) limit(axis, run.low[axis], run.high[axis], beside);
        if (!slanted && !run.flat(axis)) limit(axis, run.low[axis], run.high[axis], run.size(axis));
        for (std::size_t end = i; end <= i + !run.flat(axis); ++end) {
          const bool tip = end == 0 || end + 1 == wire.points.size();
          if (on_line || tip) line_through(axis, wire.points[end][axis], run);
          if (tip && !run.flat(axis)) rim(axis, wire.points[end][axis], cell_ / at_wire_end);
        }
      }
    }
  }

  /// A wire's line. Its sides bound a gap, and its ends, which often meet other metal, are taken not to.
  void line_through(int axis, double position, const Bounds& run) {
    const std::size_t first = features_[axis].anchors.size();
    anchor(axis, position, Rank::metal);
    for (Anchor& added : std::span(features_[axis].anchors).subspan(first)) {
      added.open.fill(run.flat(axis));
      if (body().repeat == deck::Repeat()) added.face = run;
    }
  }

  void add(const deck::Ellipsoid& sphere) {
    const Medium& medium = survey_.media[body().material];
    const bool stark = shapes_metal_ || std::isfinite(medium.skin_depth) ||
                       medium.cell < survey_.background().cell / stark_index_ratio;
    const double cells = density_ * (stark ? across_stark_sphere : across_dielectric_sphere);
    for (int axis = 0; axis < 3; ++axis) round_outline(axis, 2 * sphere.radii[axis] / cells);
  }

  double rod_cells() const { return density_ * (shapes_metal_ ? across_metal_rod : across_dielectric_rod); }

  void add(const deck::Cone& cone) {
    const double diameter = 2 * std::max(cone.radii[0], cone.radii[1]);
    const Bounds centre_line = Bounds{cone.from, cone.from}.joined({cone.to, cone.to});
    const double length = std::hypot(centre_line.size(0), centre_line.size(1), centre_line.size(2));
    for (int axis = 0; axis < 3; ++axis) {
      if (centre_line.size(axis) < length * (1 - 1e-12)) continue;
      const auto [u, v] = deck::axes_across(axis);
      const double first = 2 * cone.radii[0], last = 2 * cone.radii[1];
      return add(deck::Frustum{
          .axis = axis, .center = {cone.from[u], cone.from[v]}, .widths = {{{first, first}, {last, last}}}});
    }
    // Fine cells along the whole of a slanted rod would cost their cube, so a thin one is left to become a
    // wire.
    for (int axis = 0; axis < 3; ++axis) round_outline(axis, std::max(2 * diameter / rod_cells(), cell_ / 4));
  }

  void add(const deck::Frustum& frustum) {
    flatten_foil(frustum.axis);
    flat_ends(frustum.axis);
    const bool tapered = frustum.widths[0] != frustum.widths[1];
    if (tapered && shapes_metal_) limit_inside(frustum.axis, cell_ / on_staircase);
    for (int side = 0; side < 2; ++side) {
      const int axis = deck::axes_across(frustum.axis)[side];
      const auto [narrow, wide] = std::minmax(frustum.widths[0][side], frustum.widths[1][side]);
      if (frustum.section == deck::Frustum::Section::ellipse) {
        round_outline(axis, wide / rod_cells() / (sheet_normal() < 0 ? 1 : 3));
      } else if (narrow == wide) {
        flat_ends(axis);
      } else {
        round_outline(axis, wide / rod_cells());
      }
      if (narrow == wide || narrow == 0) continue;
      const double low = frustum.center[side] - narrow / 2, high = frustum.center[side] + narrow / 2;
      limit(axis, low, high, narrow / (across_layer * density_));
    }
  }

  void add(const deck::Prism& prism) {
    flatten_foil(prism.axis);
    flat_ends(prism.axis);
    const std::array<int, 2> axes = deck::axes_across(prism.axis);
    const std::vector<deck::Vec2>& corners = prism.polygon;
    double twice_area = 0, perimeter = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const deck::Vec2 &a = corners[i], &b = corners[(i + 1) % corners.size()];
      twice_area += (a[0] - corners[0][0]) * (b[1] - a[1]) - (a[1] - corners[0][1]) * (b[0] - a[0]);
      perimeter += std::hypot(b[0] - a[0], b[1] - a[1]);
    }
    // The width of a strip, or the radius of a disc. A polygon that crosses itself may have no area.
    const double width = std::max(std::abs(twice_area) / perimeter, cell_ / 100);
    const double slanted_cell =
        std::min(width / (across_strip * density_), shapes_metal_ ? cell_ / on_staircase : cell_);
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const deck::Vec2 &a = corners[i], &b = corners[(i + 1) % corners.size()];
      const double length = std::hypot(b[0] - a[0], b[1] - a[1]);
      for (int side = 0; side < 2; ++side) {
        if (std::abs(b[side] - a[side]) <= 1e-9 * length) {
          const bool outside_above = ((b[1 - side] > a[1 - side]) == (twice_area > 0)) == (side == 0);
          flat_face(axes[side], a[side], outside_above, width);
        } else if (std::abs(b[1 - side] - a[1 - side]) > 1e-9 * length) {
          limit(axes[side], std::min(a[side], b[side]), std::max(a[side], b[side]), slanted_cell);
        } else if (!shapes_metal_) {
          limit(axes[side], std::min(a[side], b[side]), std::max(a[side], b[side]), length);
        }
      }
    }
    for (const int axis : axes) {
      anchor(axis, bounds_.low[axis], Rank::outline, 0);
      anchor(axis, bounds_.high[axis], Rank::outline, 1);
    }
  }

  void add(const deck::Polyhedron& solid) {
    const FacetSummary facets = summarise_facets(*solid.surface);
    const double longest = std::max({bounds_.size(0), bounds_.size(1), bounds_.size(2)});
    const double curved_cell =
        std::min(longest / (across_import * density_), shapes_metal_ ? cell_ / on_staircase : cell_);
    for (int axis = 0; axis < 3; ++axis) {
      anchor(axis, bounds_.low[axis], Rank::outline, 0);
      anchor(axis, bounds_.high[axis], Rank::outline, 1);
      limit_inside(axis,
                   bounds_.size(axis) / (metal_ ? 1 : cells_across(bounds_.size(axis), cell_, survey_)));
      for (const FacetSummary::Plane& plane : facets.planes[axis])
        flat_face(axis, plane.position, plane.outside, 0);
      const auto [low, high] = facets.slanted[axis];
      if (low < high) limit(axis, low, high, std::min(curved_cell, bounds_.size(axis) / rod_cells()));
    }
  }

  /// Voxels far finer than the cells are averaged. Otherwise their faces become lines.
  void add(const deck::Voxels& voxels) {
    const auto is_metal = [&](int material) {
      return material != deck::transparent && survey_.media[material].metal;
    };
    const bool has_metal = std::ranges::any_of(voxels.materials, is_metal);
    const double longest = std::max({bounds_.size(0), bounds_.size(1), bounds_.size(2)});
    const double wanted = std::min(cell_, longest / (across_import * density_));
    for (int axis = 0; axis < 3; ++axis) {
      const int count = voxels.array->count[axis];
      const double voxel = bounds_.size(axis) / count;
      const bool follow = has_metal || voxel >= wanted / 2;
      flat_ends(axis);
      limit_inside(axis, follow ? voxel * (1 + 1e-9) : wanted);
      for (int i = 1; follow && i < count; ++i) {
        voxel_face(axis, bounds_.low[axis] + i * voxel, has_metal ? Rank::metal : Rank::interface);
      }
    }
  }

  void voxel_face(int axis, double position, Rank rank) {
    for (const double shift : shifts_along(body(), axis, features_[axis].anchors.size()))
      features_[axis].anchors.push_back({position + shift, rank});
  }

  void add_element(const Bounds& element) {
    for (int axis = 0; axis < 3; ++axis) {
      AxisFeatures& features = features_[axis];
      const Rank rank = element.flat_axes() == 3 ? Rank::outline : Rank::port;
      for (const double end : {element.low[axis], element.high[axis]})
        features.anchors.push_back({end, rank});
      if (!element.flat(axis))
        features.limits.push_back({element.low[axis], element.high[axis], element.size(axis)});
    }
  }

  /// The field of a point current varies on the scale of the distance from it.
  void add_probe(const Vec3& at) {
    Bounds between;
    double distance = HUGE_VAL;
    for (const deck::PointCurrent& current : survey_.deck.point_currents) {
      const double to_this = std::hypot(current.at[0] - at[0], current.at[1] - at[1], current.at[2] - at[2]);
      if (to_this == 0 || to_this >= distance) continue;
      distance = to_this;
      between = Bounds{at, at}.joined({current.at, current.at});
    }
    if (!std::isfinite(distance)) return;
    const double width = std::max(distance / (from_current_to_probe * density_), usual_cell(between) / 1000);
    const Bounds near = between.grown(distance / 4);
    for (int axis = 0; axis < 3; ++axis)
      features_[axis].limits.push_back({near.low[axis], near.high[axis], width});
  }

  const Survey& survey_;
  const Bounds& region_;
  const std::vector<SizeField>& usual_;
  double density_;
  /// The bounding planes of all bodies and elements, rising.
  std::array<std::vector<double>, 3> faces_;
  Features features_;

  // Of the body in hand.
  int index_ = 0;
  Bounds bounds_;
  bool metal_ = false;
  /// It is metal, or may cut the metal before it.
  bool shapes_metal_ = false;
  double cell_ = 0;
};

}  // namespace

Features find_features(const Survey& survey, const Bounds& region, const std::vector<SizeField>& usual) {
  return FeatureFinder(survey, region, usual).find();
}

double cells_across(double thickness, double usual, const Survey& survey) {
  const double full = std::max(1.0, std::round(across_layer * density(survey)));
  if (thickness > usual / 20) return full;
  return thickness > usual / 100 ? std::ceil(full / 2) : 1;
}

}  // namespace oth::model::automatic
