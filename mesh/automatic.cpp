#include "mesh/automatic.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "mesh/lines.hpp"
#include "mesh/region.hpp"
#include "mesh/resizing.hpp"
#include "mesh/wavelengths.hpp"
#include "mesh/wire_radii.hpp"
#include "text/limits.hpp"

namespace oth::model::automatic {
namespace {

// As shares of the usual cell: below these, two faces are meant to touch.
constexpr double narrowest_metal_gap = 1e-5;
constexpr double narrowest_other_gap = 1e-2;

/// Cells across a gap between rims, at the default density.
constexpr double across_slot = 2;
/// Cells that grow at the usual rate from a rim would lower a line's impedance by 1%, however fine they
/// start. So up to each of these distances they keep to a width, both in the rim's own cells. That is growth
/// by a quarter.
constexpr std::array<std::array<double, 2>, 3> gentle_growth{{{1, 1.1}, {4, 1.7}, {10, 3}}};

class Mesher {
 public:
  Mesher(const deck::Description& deck, Messages& messages)
      : deck_(deck), survey_(deck), region_(choose_region(survey_, messages)), messages_(messages) {
    const std::array<std::vector<Limit>, 3> limits = wavelength_limits(survey_);
    for (int axis = 0; axis < 3; ++axis) usual_.push_back(grading(axis).field(limits[axis]));
    features_ = find_features(survey_, region_, usual_);
    for (int axis = 0; axis < 3; ++axis) {
      features_[axis].limits.insert(features_[axis].limits.end(), limits[axis].begin(), limits[axis].end());
    }
    // Refining only adds cells, and takes long if there are many faces.
    check_cell_counts();
    for (int axis = 0; axis < 3; ++axis) refine_gaps(axis);
    refine_rims();
    check_cell_counts();
  }

  const Bounds& region() const { return region_; }
  Parts parts() && { return std::move(survey_.united); }

  deck::MeshAxis mesh(int axis) const {
    deck::MeshAxis result =
        resized_axis(survey_, axis, [&](const std::vector<Limit>& more) { return rule(axis, more); });
    result.where = deck_.mesh[axis].where;
    deck::limits::check(result.cell_count(), deck::limits::cells_per_axis, "cells along one automatic axis",
                        result.where);
    return result;
  }

 private:
  RuledAxis rule(int axis, std::vector<Limit> limits) const {
    limits.insert(limits.end(), features_[axis].limits.begin(), features_[axis].limits.end());
    const std::vector<double> lines =
        choose_lines(features_[axis].anchors, grading(axis).field(limits), grading(axis), deck_.smoothing);
    for (std::size_t i = 0; i + 1 < lines.size(); ++i)
      limits.push_back({lines[i], lines[i + 1], lines[i + 1] - lines[i]});
    return with_coatings({lines, graded_axis(lines, limits, grading(axis))}, features_[axis].coatings,
                         grading(axis).min_cell);
  }

  /// Before any is built, since a slip in the units may ask for billions of cells.
  void check_cell_counts() const {
    double total = 1;
    std::string counts;
    bool too_long = false;
    for (int axis = 0; axis < 3; ++axis) {
      const double cells = deck_.mesh[axis].automatic()
                               ? std::ceil(field(axis).cells_before(region_.high[axis]))
                               : deck_.mesh[axis].cell_count();
      too_long |= !(cells <= deck::limits::cells_per_axis);
      total *= cells;
      counts += (axis > 0 ? " x " : "") + number_text(cells, 6);
    }
    if (!too_long && total <= deck::limits::cells) return;
    const double wavelength = survey_.background().cell * deck_.automatic_mesh.cells_per_wavelength;
    const double longest = region_.longest();
    throw deck::DeckError(deck_.where,
                          "the automatic mesh would have at least " + counts +
                              " cells, which is past the limit; it spans " + messages_.bounds(region_) +
                              ", or " + number_text(longest / wavelength) + " wavelengths",
                          "Check the units of the deck and of its files, or set mesh.min_cell");
  }

  Grading grading(int axis) const {
    return {
        {region_.low[axis], region_.high[axis], std::min(survey_.background().cell, region_.size(axis) / 2)},
        deck_.automatic_mesh.max_ratio,
        deck_.automatic_mesh.min_cell.value_or(0),
        deck_.periodic(axis)};
  }

  SizeField field(int axis) const { return grading(axis).field(features_[axis].limits); }

  void refine_gaps(int axis) {
    if (!deck_.mesh[axis].automatic()) return;
    std::vector<Anchor>& anchors = features_[axis].anchors;
    std::erase_if(anchors, [&](const Anchor& a) {
      return a.position < region_.low[axis] || a.position > region_.high[axis];
    });
    add_walls(axis);
    std::ranges::sort(anchors, {}, [](const Anchor& a) { return std::pair(a.position, a.body); });
    for (const Gap& gap : find_gaps(anchors, axis, rounding())) {
      const double width = gap.high - gap.low, usual = usual_[axis].width_at((gap.low + gap.high) / 2);
      if (!gap.between_metal && width < narrowest_other_gap * usual) continue;
      const double cell = width / cells_across(width, usual, survey_);
      features_[axis].limits.push_back({gap.low, gap.high, cell});
      if (gap.between_metal) slot_edges_[axis].insert({{gap.low, width}, {gap.high, width}});
      if (gap.between_metal && width < grading(axis).min_cell * (1 - 1e-9)) warn_of_closed_gap(gap, axis);
    }
  }

  /// A PEC wall bounds a gap as any metal does, and a periodic cell has gaps to its neighbours.
  void add_walls(int axis) {
    std::vector<Anchor>& anchors = features_[axis].anchors;
    for (std::size_t i = 0, count = anchors.size(); deck_.periodic(axis) && i < count; ++i) {
      Anchor image = anchors[i];
      image.position += region_.size(axis);
      anchors.push_back(image);
    }
    for (int end = 0; end < 2; ++end) {
      if (deck_.boundary[axis][end] != deck::Boundary::pec) continue;
      anchors.push_back({(end == 0 ? region_.low : region_.high)[axis],
                         Anchor::Rank::metal,
                         {end == 1, end == 0},
                         region_});
    }
  }

  void warn_of_closed_gap(const Gap& gap, int axis) {
    messages_.warn("gaps under min_cell",
                   gap.body < 0 ? deck_.mesh[axis].where : deck_.bodies[gap.body].where,
                   "the gap of " + messages_.length(gap.high - gap.low) + " at " + axis_name(axis) + " = " +
                       messages_.length(gap.low) + " is narrower than min_cell, and may close");
  }

  /// The field at a rim varies on one scale, both across the rim and normal to its face.
  void refine_rims() {
    const double finer = density(survey_);
    std::array<std::vector<std::pair<deck::Interval, double>>, 3> cells;
    const auto ask = [&](int axis, const deck::Interval& range, double cell) {
      if (cells[axis].empty() || cells[axis].back().first != range) cells[axis].emplace_back(range, cell);
      cells[axis].back().second = std::min(cells[axis].back().second, cell);
    };
    for (int axis = 0; axis < 3; ++axis) {
      for (const Rim& rim : features_[axis].rims) {
        const double slot = rim.range[0] == rim.range[1] ? slot_beside(axis, rim.range[0]) : HUGE_VAL;
        const double cell = std::min(rim.cell, slot / (across_slot * finer));
        ask(axis, rim.range, cell);
        for (int side = 0; side < 2 && rim.normal >= 0; ++side)
          ask(rim.normal, {rim.heights[side], rim.heights[side]}, cell);
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      // The finest cell that a range asks for comes first, and stays.
      std::ranges::sort(cells[axis]);
      const auto others = std::ranges::unique(cells[axis], {}, [](const auto& asked) { return asked.first; });
      cells[axis].erase(others.begin(), others.end());
      for (const auto& [range, cell] : cells[axis]) {
        for (const auto& [distance, width] : gentle_growth) {
          const double reach = distance * cell * finer;
          features_[axis].limits.push_back({range[0] - reach, range[1] + reach, width * cell});
        }
      }
      // Most of a layout's limits lie under others.
      features_[axis].limits = field(axis).limits();
    }
  }

  /// Infinite unless other metal faces this position across a gap.
  double slot_beside(int axis, double position) const {
    const auto found = slot_edges_[axis].lower_bound({position - rounding(), 0});
    return found != slot_edges_[axis].end() && found->first <= position + rounding() ? found->second
                                                                                     : HUGE_VAL;
  }

  double rounding() const { return narrowest_metal_gap * survey_.structure_cell(); }

  const deck::Description& deck_;
  Survey survey_;
  Bounds region_;
  Messages& messages_;
  std::vector<SizeField> usual_;
  Features features_;
  /// By axis: positions that bound a gap between metal, each with the gap's width.
  std::array<std::set<std::pair<double, double>>, 3> slot_edges_;
};

}  // namespace
}  // namespace oth::model::automatic

std::optional<oth::model::Parts> oth::model::mesh_automatic_axes(deck::Description& deck,
                                                                 Messages& messages) {
  if (!deck.has_automatic_axis()) return {};
  give_wires_radii(deck);
  automatic::Mesher mesher(deck, messages);
  std::array<deck::MeshAxis, 3> axes = deck.mesh;
  for (int axis = 0; axis < 3; ++axis) {
    if (axes[axis].automatic()) axes[axis] = mesher.mesh(axis);
  }
  deck.notes.push_back("the automatic mesh spans " + messages.bounds(mesher.region()));
  deck.mesh = std::move(axes);
  // The settings have done their work, and the saved deck holds the lines in their place.
  deck.automatic_mesh = {};
  return std::move(mesher).parts();
}
