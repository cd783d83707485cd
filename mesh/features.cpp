#include "mesh/features.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "mesh/neighbours.hpp"
#include "mesh/wavelengths.hpp"

namespace oth::model::automatic {
namespace {

using namespace geometry::vectors;
using geometry::Patch;
using Rank = Anchor::Rank;

// Counts of cells at 20 cells per wavelength; they scale with that setting.
constexpr double across_layer = 4;
constexpr double across_strip = 6;
constexpr double across_slanted_gap = 2;
/// Rims are corrected, so their cells need only resolve the strip and the space under it.
constexpr double across_metal_strip = 3;
constexpr double under_rim = 2;
/// The rims of a plate that is this many cells wide matter little, however thin its substrate.
constexpr double most_across_plate = 150;
constexpr double across_dielectric_sphere = 20;
constexpr double across_stark_sphere = 32;
constexpr double across_metal_sphere = 16;
constexpr double across_dielectric_rod = 12;
constexpr double across_metal_rod = 10;
constexpr double across_via = 4;
/// In diameters. A longer rod may be a line, whose loss needs more cells.
constexpr double longest_via = 8;
constexpr double across_import = 32;
constexpr double from_current_to_probe = 12;

/// In radians. A wire follows a curve with four cells for each such turn.
constexpr double wire_bend = std::numbers::pi / 8;

// How many times finer than the usual cell.
constexpr double at_rim = 2;
constexpr double at_wire_end = 3;
constexpr double on_staircase = 2;
/// Fine cells along the whole of an oblique body would cost their cube, so there they go no further.
constexpr double on_oblique_body = 4;
constexpr double thickest_foil = 8;
constexpr double narrowest_detail = 100;
/// In its thicknesses: the cells beside a coating.
constexpr double beside_coating = 8;
/// In distances to the metal under a sheet: the cells across its plane.
constexpr double most_clearances = 4;
/// How many times finer than its sides a slanted gap may make the cells. Where a gap closes, it has no width.
constexpr double in_slanted_gap = 16;

/// Keeps once what many parts ask for, as the copies in a lattice do.
class FeatureSet {
 public:
  void limit(int axis, double low, double high, double width) {
    double& least = limits_[axis].try_emplace({low, high}, width).first->second;
    least = std::min(least, width);
  }

  void coating(int axis, const deck::Interval& range) { coatings_[axis].insert(range); }

  void anchor(int axis, const Anchor& anchor) {
    if (!std::isfinite(anchor.position)) return;
    Anchor& all =
        anchors_[axis].try_emplace({anchor.position, anchor.rank, anchor.open}, anchor).first->second;
    all.face = all.face.joined(anchor.face);
    all.body = std::max(all.body, anchor.body);
    all.rim_of_sheet &= anchor.rim_of_sheet;
  }

  /// They are sorted out whenever the list is full, since a tree of a layout's rims takes far longer.
  void rim(int axis, const Rim& rim) {
    std::vector<Rim>& rims = rims_[axis];
    if (rims.size() == rims.capacity()) {
      std::sort(rims.begin(), rims.end());
      rims.erase(std::unique(rims.begin(), rims.end()), rims.end());
      rims.reserve(4 * rims.size());
    }
    rims.push_back(rim);
  }

  Features listed() && {
    Features features;
    for (int axis = 0; axis < 3; ++axis) {
      for (const auto& [range, width] : limits_[axis])
        features[axis].limits.push_back({range[0], range[1], width});
      for (const auto& [key, anchor] : anchors_[axis]) features[axis].anchors.push_back(anchor);
      features[axis].rims = std::move(rims_[axis]);
      features[axis].coatings = std::move(coatings_[axis]);
    }
    return features;
  }

 private:
  std::array<std::map<deck::Interval, double>, 3> limits_;
  std::array<std::map<std::tuple<double, Rank, std::array<bool, 2>>, Anchor>, 3> anchors_;
  std::array<std::vector<Rim>, 3> rims_;
  std::array<std::set<deck::Interval>, 3> coatings_;
};

class FeatureFinder {
 public:
  FeatureFinder(const Survey& survey, const Bounds& region, const std::vector<SizeField>& usual)
      : survey_(survey),
        region_(region),
        usual_(usual),
        density_(density(survey)),
        vias_(survey, [&](const Bounds& bounds) { return usual_cell(bounds); }),
        neighbours_(survey, vias_) {}

  Features find() {
    for (index_ = 0; index_ < std::ssize(survey_.parts); ++index_) {
      if (take_part() && normal_ >= 0) {
        foil_planes_[{normal_, solid().bounds().low[normal_], 0}] = bounds_.low[normal_];
        foil_planes_[{normal_, solid().bounds().high[normal_], 1}] = bounds_.low[normal_];
      }
    }
    Bounds metal_so_far = Bounds::nowhere();
    for (index_ = 0; index_ < std::ssize(survey_.parts); ++index_) {
      if (!take_part()) continue;
      const Bounds cut = metal_so_far.clipped(bounds_);
      shapes_metal_ = metal_ || (!cut.empty() && cut.flat_axes() <= std::max(1, bounds_.flat_axes()));
      if (metal_) metal_so_far = metal_so_far.joined(solid().bounds());
      add_part();
    }
    finest_ = 0;
    for (const Bounds& via : vias_.on_traces()) {
      for (int axis = 0; axis < 3; ++axis) {
        if (via.flat(axis)) found_.anchor(axis, {via.low[axis], Rank::interface, {}, Bounds::nowhere()});
      }
    }
    for (const Bounds& element : survey_.elements_on_edges) add_element(element);
    for (const deck::Probe& probe : survey_.deck.outputs.probes) add_probe(probe.at);
    return std::move(found_).listed();
  }

 private:
  const Part& part() const { return survey_.parts[index_]; }
  const geometry::Solid& solid() const { return *part().solid; }
  const Scales& medium() const { return survey_.media[part().material]; }
  std::optional<double> max_cell() const { return survey_.deck.bodies[part().body].max_cell; }
  double rod_cells() const {
    return density_ * (is_via_ ? across_via : shapes_metal_ ? across_metal_rod : across_dielectric_rod);
  }

  bool is_inner(int axis, double position) const {
    const double slack = 1e-9 * region_.size(axis);
    return position > region_.low[axis] + slack && position < region_.high[axis] - slack;
  }

  double usual_cell(const Bounds& bounds) const {
    const Vec3 middle = bounds.clipped(region_).centre();
    return std::min(
        {usual_[0].width_at(middle[0]), usual_[1].width_at(middle[1]), usual_[2].width_at(middle[2])});
  }

  /// False if it lies outside the region.
  bool take_part() {
    bounds_ = solid().bounds();
    if (!bounds_.meets(region_)) return false;
    metal_ = medium().metal;
    cell_ = usual_cell(bounds_);
    normal_ = -1;
    for (int axis = 0; axis < 3; ++axis) {
      if (is_foil(axis))
        bounds_.low[axis] = bounds_.high[axis] = neighbours_.nearer_face(solid().bounds(), axis);
      if (bounds_.flat_axes() == 1 && bounds_.flat(axis)) normal_ = axis;
    }
    return true;
  }

  /// Foil is meshed as a sheet on the face that is nearer to another body, so that no gap changes.
  bool is_foil(int axis) const {
    const double thickness = bounds_.size(axis);
    const auto [u, v] = deck::axes_across(axis);
    return metal_ && solid().has_flat_ends(axis) && thickness > 0 &&
           thickness < max_cell().value_or(HUGE_VAL) &&
           thickness < std::min(cell_ / thickest_foil, std::min(bounds_.size(u), bounds_.size(v)) / 8);
  }

  void limit(int axis, const Bounds& range, double width) {
    found_.limit(axis, range.low[axis], range.high[axis], std::max(width, finest_));
  }

  /// `side` is the one on which the face has the part's outside: 0 below, 1 above.
  void anchor(int axis, double position, Rank rank, int side, const Bounds& face) {
    found_.anchor(axis, {position,
                         rank,
                         {!metal_ || side == 0, !metal_ || side == 1},
                         face,
                         part().body,
                         normal_ >= 0 && axis != normal_ && metal_});
  }

  double rim_cell(const Patch& rim) const {
    const double width = rim.width;
    // The metal that is nearest to the part may be far from this rim.
    const double clearance = std::isinf(clearance_)
                                 ? clearance_
                                 : neighbours_.clearance_of_rim(index_, rim.extent, flat_axis_, region_,
                                                                {clearance_, density_ * cell_});
    // A wide strip has little of its field at its rims.
    const double under = clearance / under_rim * std::clamp(std::sqrt(width / clearance) / 2, 1.0, 2.0);
    const double own = std::isinf(clearance) ? HUGE_VAL : std::max(under, width / most_across_plate);
    return std::min(cell_ / at_rim, std::min(own, width / across_metal_strip) / density_);
  }

  void rim(int axis, const deck::Interval& range, double cell) {
    if (!is_inner(axis, range[0]) && !is_inner(axis, range[1])) return;
    Rim rim{range, std::max(cell, finest_), flat_axis_};
    if (flat_axis_ >= 0) rim.heights = {bounds_.low[flat_axis_], bounds_.high[flat_axis_]};
    found_.rim(axis, rim);
  }

  /// What counts along a slanted rim is how far the cells reach across it.
  void slanted_rim(const Patch& patch, double cell, bool straight) {
    for (const int axis : deck::axes_across(flat_axis_)) {
      const double along =
          straight ? cell * std::max(1.0, std::numbers::sqrt2 / 2 / std::abs(patch.normal[axis])) : cell;
      if (along < cell_) rim(axis, {patch.extent.low[axis], patch.extent.high[axis]}, along);
    }
  }

  void add_part() {
    finest_ = 0;
    for (int axis = 0; axis < 3 && max_cell(); ++axis) limit(axis, bounds_, *max_cell());
    const std::optional<geometry::CentreLine> line = solid().centre_line();
    if (wire_of(survey_.wires, index_) != nullptr) return;
    if (line && line->wire && line->radii[0] == 0) return add_wire(line->points);
    plate_ = solid().plate();
    if (const int axis = coating_axis(); axis >= 0) {
      limit(axis, bounds_, beside_coating * bounds_.size(axis));
      return found_.coating(axis, {bounds_.low[axis], bounds_.high[axis]});
    }
    oblique_ = !solid().has_flat_ends() || (plate_ && geometry::axis_of(plate_->normal) < 0);
    if (line && line->wire) oblique_ = !ThinWire{line->points}.follows_axes();
    is_via_ = shapes_metal_ && line && line->points.size() == 2 &&
              length(line->points[1] - line->points[0]) < longest_via * 2 * line->radii[0] &&
              line->radii[0] < cell_ &&
              std::ranges::any_of(
                  line->points,
                  [&](const Vec3& end) {
                    return is_inner(0, end[0]) && is_inner(1, end[1]) && is_inner(2, end[2]);
                  });
    flat_axis_ = normal_;
    if (const int axis = plate_ ? geometry::axis_of(plate_->normal) : -1; normal_ < 0 && axis >= 0) {
      const auto [u, v] = deck::axes_across(axis);
      if (plate_->thickness() <= std::min(bounds_.size(u), bounds_.size(v)) / 2) flat_axis_ = axis;
    }
    if (!shapes_metal_) flat_axis_ = -1;
    clearance_ = flat_axis_ < 0
                     ? HUGE_VAL
                     : neighbours_.clearance(solid().bounds(), flat_axis_, region_, density_ * cell_);
    // The pad of a via asks for no cells by its rims, but must keep its own plane.
    if (normal_ >= 0 && std::isfinite(clearance_)) limit(normal_, bounds_, most_clearances * clearance_);
    for (Patch patch : solid().patches()) {
      finest_ = vias_.cell_for(index_, patch.extent);
      if (normal_ >= 0 && geometry::axis_of(patch.normal) != normal_) patch.normal[normal_] = 0;
      const int axis = geometry::axis_of(patch.normal);
      if (axis < 0 || patch.width < solid().bounds().size(axis))
        patch.width = std::max(patch.width, cell_ / narrowest_detail);
      switch (patch.form) {
        case Patch::Form::plane:
          axis >= 0 ? add_face(patch, axis) : add_slant(patch);
          break;
        case Patch::Form::shell:
          add_slant(patch);
          break;
        case Patch::Form::steps:
          axis >= 0 ? add_steps(patch, axis) : add_curve(patch, cell_);
          break;
        case Patch::Form::rod:
          add_curve(patch, oblique_ && line ? std::max(2 * patch.width / rod_cells(), cell_ / on_oblique_body)
                                            : patch.width / rod_cells());
          if (flat_axis_ >= 0 && patch.normal[flat_axis_] == 0)
            slanted_rim(patch, std::min(rim_cell(patch), patch.width / rod_cells()), false);
          break;
        case Patch::Form::ball:
          add_curve(patch, patch.width / (density_ * across_sphere()));
          break;
        case Patch::Form::tip:
          if (axis >= 0) limit(axis, patch.extent, patch.width / (across_layer * density_));
          break;
        case Patch::Form::facets:
          limit(axis, patch.extent,
                std::min({bounds_.longest() / (across_import * density_),
                          shapes_metal_ ? cell_ / on_staircase : cell_, patch.width / rod_cells()}));
          outline(axis);
      }
    }
  }

  double across_sphere() const {
    return shapes_metal_ ? across_metal_sphere : is_stark() ? across_stark_sphere : across_dielectric_sphere;
  }

  bool is_stark() const {
    return shapes_metal_ || std::isfinite(medium().skin_depth) ||
           medium().cell < survey_.background().cell / stark_index_ratio;
  }

  /// Whether a dielectric of this thickness adds less to a cell than the cell holds without it. Its average
  /// is then all that the field feels of it.
  bool is_faint_film(double thickness) const {
    const double contrast = std::pow(survey_.background().cell / medium().cell, 2);
    return survey_.deck.smoothing && !shapes_metal_ && std::isinf(medium().skin_depth) && contrast > 1 &&
           contrast * thickness < cell_;
  }

  /// The axis across a faint film among metal, such as a solder mask, or -1. Its outline matters little. An
  /// average across it would miss two thirds of what it does to a rim.
  int coating_axis() const {
    if (!survey_.has_metal || max_cell() || !plate_ || plate_->thickness() == 0 ||
        !is_faint_film(thickest_foil * plate_->thickness()))
      return -1;
    const int axis = geometry::axis_of(plate_->normal);
    return axis >= 0 && neighbours_.is_on_substrate(bounds_, axis) ? axis : -1;
  }

  void outline(int axis) {
    if (bounds_.size(axis) < finest_) return;
    anchor(axis, bounds_.low[axis], Rank::outline, 0, bounds_);
    anchor(axis, bounds_.high[axis], Rank::outline, 1, bounds_);
  }

  /// A plane across the axis.
  void add_face(const Patch& face, int axis) {
    // A sheet has no inside, so whatever touches it would seem to hide it.
    if (!solid().bounds().flat(axis) && neighbours_.hide(face, index_)) return;
    const int side = face.normal[axis] > 0;
    double position = axis == normal_ ? bounds_.low[axis] : face.at[axis];
    // A via that ends flush with a foil ends in its sheet.
    if (const auto foil = foil_planes_.find({axis, position, side});
        metal_ && axis != normal_ && foil != foil_planes_.end())
      position = foil->second;
    anchor(axis, position, shapes_metal_ ? Rank::metal : Rank::interface, side, face.extent);
    if (axis == normal_) return;

    if (std::isfinite(face.width) && face.width > 0) {
      const Bounds behind = face.width >= bounds_.size(axis)
                                ? bounds_
                                : Bounds::between(face.at, face.at - face.width * face.normal);
      limit(axis, behind, metal_ ? face.width : face.width / cells_across(face.width, cell_, survey_));
    }
    const auto has_inner_face = [&](int a) {
      return is_inner(a, bounds_.low[a]) || is_inner(a, bounds_.high[a]);
    };
    if (!shapes_metal_ || axis == flat_axis_) return;
    if (flat_axis_ >= 0 ? normal_ >= 0 || has_inner_face(flat_axis_)
                        : std::ranges::any_of(deck::axes_across(axis), has_inner_face))
      rim(axis, {position, position}, rim_cell(face));
  }

  /// A plane or a wall that runs across the lines, with the metal or the gap beside it.
  void add_slant(const Patch& patch) {
    const bool foil = metal_ && plate_ && plate_->thickness() < cell_ / thickest_foil &&
                      std::abs(dot(plate_->normal, patch.normal)) > 0.99;
    const bool is_rim = flat_axis_ >= 0 && patch.normal[flat_axis_] == 0;
    double cell = foil     ? cell_ / on_staircase
                  : is_rim ? rim_cell(patch)
                           : patch.width / ((shapes_metal_ ? across_metal_strip : across_strip) * density_);
    // Averaging keeps a clear dielectric that is thinner than the cells.
    if (oblique_ || (survey_.deck.smoothing && !is_stark())) cell = std::max(cell, cell_ / on_oblique_body);
    cell = is_faint_film(patch.width) ? cell_ : std::min(cell, cell_);
    if (metal_ && !oblique_) {
      const double cells = across_slanted_gap * density_;
      cell = std::clamp(neighbours_.gap_to_metal(patch, cells * cell) / cells, cell / in_slanted_gap, cell);
    }
    if (is_rim) return slanted_rim(patch, cell, true);
    for (int axis = 0; axis < 3; ++axis) {
      if (patch.normal[axis] == 0) continue;
      limit(axis, patch.extent, cell);
      outline(axis);
    }
  }

  /// Lines at the tangents of a curved face, and cells to follow it.
  void add_curve(const Patch& patch, double cell) {
    for (int axis = 0; axis < 3; ++axis) {
      const double low = patch.extent.low[axis], high = patch.extent.high[axis], at = patch.at[axis];
      if (patch.normal[axis] == 0) continue;
      limit(axis, patch.extent, std::min(cell, cell_));
      if (geometry::axis_of(patch.normal) == axis && !(oblique_ && plate_) && bounds_.size(axis) >= finest_) {
        anchor(axis, at - low < high - at ? low : high, Rank::outline, patch.normal[axis] > 0, patch.extent);
      } else {
        outline(axis);
      }
    }
  }

  /// Voxels far finer than the cells are averaged. Otherwise their faces become lines.
  void add_steps(const Patch& steps, int axis) {
    if (!stepped_.insert({steps.extent.low[axis], steps.width, axis, metal_}).second) return;
    const double wanted =
        std::min(usual_cell(steps.extent), steps.extent.longest() / (across_import * density_));
    const bool follow = metal_ || steps.width >= wanted / 2;
    limit(axis, steps.extent, follow ? steps.width * (1 + 1e-9) : wanted);
    for (int i = 1; follow && i < steps.extent.size(axis) / steps.width - 0.5; ++i)
      found_.anchor(axis, {steps.extent.low[axis] + i * steps.width, metal_ ? Rank::metal : Rank::interface});
  }

  void add_wire(const std::vector<Vec3>& points) {
    for (std::size_t i = 0; i + 1 < points.size(); ++i) {
      const Bounds run = Bounds::between(points[i], points[i + 1]);
      const bool slanted = run.flat_axes() < 2;
      // Short slanted runs follow a curve, whose corners should not move far.
      const Vec3 step = points[i + 1] - points[i],
                 other = i > 0 ? points[i] - points[i - 1]
                               : points[std::min(i + 2, points.size() - 1)] - points[1];
      const double turn = std::acos(std::clamp(dot(normalised(step), normalised(other)), 0.0, 1.0));
      const double bend = length(step) * std::max(1.0, wire_bend / turn);
      const double beside = slanted ? std::clamp(bend / 4, cell_ / on_oblique_body, cell_ / on_staircase)
                                    : cell_ / on_staircase;
      for (int axis = 0; axis < 3; ++axis) {
        limit(axis, run, slanted || run.flat(axis) ? beside : run.size(axis));
        for (std::size_t end = i; end <= i + !run.flat(axis); ++end) {
          const bool tip = end == 0 || end + 1 == points.size();
          // A wire's sides bound a gap. Its ends, which often meet other metal, are taken not to.
          if (!slanted || run.flat(axis) || tip)
            found_.anchor(
                axis, {points[end][axis], Rank::metal, {run.flat(axis), run.flat(axis)}, run, part().body});
          if (tip && !run.flat(axis)) limit(axis, {points[end], points[end]}, cell_ / at_wire_end);
        }
      }
    }
  }

  void add_element(const Bounds& element) {
    for (int axis = 0; axis < 3; ++axis) {
      const Rank rank = element.flat_axes() == 3 ? Rank::outline : Rank::port;
      for (const double end : {element.low[axis], element.high[axis]})
        found_.anchor(axis, {end, rank, {}, Bounds::nowhere()});
      if (!element.flat(axis)) limit(axis, element, element.size(axis));
    }
  }

  /// The field of a point current varies on the scale of the distance from it.
  void add_probe(const Vec3& at) {
    Bounds between;
    double distance = HUGE_VAL;
    for (const deck::PointCurrent& current : survey_.deck.point_currents) {
      const double to_this = length(current.at - at);
      if (to_this == 0 || to_this >= distance) continue;
      distance = to_this;
      between = Bounds::between(at, current.at);
    }
    if (!std::isfinite(distance)) return;
    const double width = std::max(distance / (from_current_to_probe * density_), usual_cell(between) / 1000);
    for (int axis = 0; axis < 3; ++axis) limit(axis, between.grown(distance / 4), width);
  }

  const Survey& survey_;
  const Bounds& region_;
  const std::vector<SizeField>& usual_;
  double density_;
  LoneVias vias_;
  Neighbours neighbours_;
  FeatureSet found_;
  /// By the axis, position and side of a foil's face: the plane of its sheet.
  std::map<std::tuple<int, double, int>, double> foil_planes_;
  /// The grids of voxels that have been seen, since each of their materials has the same.
  std::set<std::tuple<double, double, int, bool>> stepped_;

  // Of the part in hand.
  int index_ = 0;
  /// Flat if it is foil.
  Bounds bounds_;
  /// Of a sheet or foil, or -1.
  int normal_ = -1;
  /// Of flat metal, foil or not, or of what cuts that. With the distance to the metal under or over it.
  int flat_axis_ = -1;
  double clearance_ = HUGE_VAL;
  std::optional<geometry::Plate> plate_;
  bool oblique_ = false;
  /// A short rod or bore that is narrow beside the usual cell.
  bool is_via_ = false;
  bool metal_ = false;
  /// It is metal, or may cut the metal before it.
  bool shapes_metal_ = false;
  double cell_ = 0;
  /// The patch in hand asks for no narrower cells.
  double finest_ = 0;
};

}  // namespace

Features find_features(const Survey& survey, const Bounds& region, const std::vector<SizeField>& usual) {
  return FeatureFinder(survey, region, usual).find();
}

double density(const Survey& survey) { return survey.deck.automatic_mesh.cells_per_wavelength / 20; }

double cells_across(double thickness, double usual, const Survey& survey) {
  const double full = std::max(1.0, std::round(across_layer * density(survey)));
  // Among metal, the rims ask for more where they need it.
  if (thickness > usual / (survey.has_metal ? 1 : 20)) return full;
  return thickness > usual / 100 ? std::ceil(full / 2) : 1;
}

}  // namespace oth::model::automatic
