#include "mesh/vias.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/conductors.hpp"
#include "mesh/features.hpp"

namespace oth::model::automatic {
namespace {

/// In diameters: how far round a via there is only the metal that it joins, and its cells at the default
/// density.
constexpr double via_clearance = 1.5;
constexpr double via_cell = 2;
/// Of the rectangle round the largest piece that a via joins.
constexpr double least_plane_share = 0.25;

/// The axis of a metal part, if it is a round rod along x, y or z that is no thin wire.
std::optional<Rod> upright_rod(const Survey& survey, int part) {
  if (!survey.media[survey.parts[part].material].metal || wire_of(survey.wires, part) != nullptr) return {};
  const std::optional<Rod> rod = plain_rod(*survey.parts[part].solid);
  return rod && rod->bounds().flat_axes() == 2 ? rod : std::nullopt;
}

/// Empty unless it meets a sheet or foil, and no other metal and no hole is in its zone.
std::vector<int> joined_if_lone(const Survey& survey, const geometry::BoxTree& parts, int first_metal,
                                int own, const Rod& rod, const Bounds& zone) {
  const int axis = geometry::axis_of(rod.span());
  const double slack = 10 * zone.rounding() / rod.length();
  std::vector<int> joined{own};
  bool meets_sheet = false;
  const bool crowded = parts.any_near(zone, [&](int part) {
    const geometry::Solid& solid = *survey.parts[part].solid;
    if (part == own || !solid.bounds().meets(zone)) return false;
    if (!survey.media[survey.parts[part].material].metal) {
      Bounds level = zone;
      level.low[axis] = level.high[axis] = zone.clipped(solid.bounds()).centre()[axis];
      return part > first_metal && solid.cover(level) == geometry::Cover::cut;
    }
    if (!solid.spans(rod.at(-slack), rod.at(1 + slack)).empty()) {
      joined.push_back(part);
      meets_sheet = meets_sheet || solid.bounds().size(axis) < rod.radius;
      return false;
    }
    // The pads of the next via are no wider than a zone.
    const bool is_pad = solid.bounds().longest() <= zone.size((axis + 1) % 3);
    return !is_pad && solid.cover(zone) != geometry::Cover::outside;
  });
  return meets_sheet && !crowded ? joined : std::vector<int>();
}

/// Whether it joins more than its pads, and less than planes: two pieces of like size are both taken as
/// planes.
bool joins_trace(const Survey& survey, const std::vector<int>& joined, const Bounds& zone, int axis) {
  const auto [u, v] = deck::axes_across(axis);
  std::vector<double> areas;
  for (const int part : joined) {
    const Bounds& bounds = survey.parts[part].solid->bounds();
    if (!zone.contains(bounds)) areas.push_back(bounds.size(u) * bounds.size(v));
  }
  const auto is_wall = [](deck::Boundary end) { return end == deck::Boundary::pec; };
  if (areas.size() == 1) return std::ranges::any_of(survey.deck.boundary[axis], is_wall);
  return !areas.empty() && std::ranges::min(areas) < least_plane_share * std::ranges::max(areas);
}

}  // namespace

std::optional<Rod> plain_rod(const geometry::Solid& solid) {
  const std::optional<geometry::CentreLine> line = solid.centre_line();
  if (!line || line->points.size() != 2 || line->radii[0] == 0 || line->radii[0] != line->radii[1]) return {};
  return Rod{{line->points[0], line->points[1]}, line->radii[0]};
}

bool is_short_via(const deck::Description& deck, const std::vector<Part>& parts, int own, const Mesh& mesh) {
  const std::optional<Rod> rod = plain_rod(*parts[own].solid);
  const int axis = rod ? geometry::axis_of(rod->span()) : -1;
  const auto is_narrow = [&](int across) { return rod->radius < mesh.width_at(across, rod->at(0)[across]); };
  if (axis < 0 || std::ranges::none_of(deck::axes_across(axis), is_narrow)) return false;
  const auto ends_on_metal = [&](double share) {
    const Bounds end = Bounds{rod->at(share), rod->at(share)}.grown(mesh.tolerance());
    return end.low[axis] < mesh.lines[axis].front() || end.high[axis] > mesh.lines[axis].back() ||
           std::ranges::any_of(parts, [&](const Part& other) {
             return &other != &parts[own] && other.solid->bounds().meets(end) &&
                    counts_as_metal(deck.materials[other.material], deck.frequencies.back());
           });
  };
  return ends_on_metal(0) && ends_on_metal(1);
}

LoneVias::LoneVias(const Survey& survey, const std::function<double(const Bounds&)>& usual_cell) {
  const std::vector<Part>& parts = survey.parts;
  const int count = static_cast<int>(parts.size());
  const auto is_metal = [&](const Part& part) { return survey.media[part.material].metal; };
  const int first_metal = static_cast<int>(std::ranges::find_if(parts, is_metal) - parts.begin());
  std::optional<geometry::BoxTree> tree;
  for (int part = first_metal; part < count; ++part) {
    const std::optional<Rod> rod = upright_rod(survey, part);
    const Bounds& bounds = parts[part].solid->bounds();
    if (!rod || 2 * rod->radius >= usual_cell(bounds)) continue;
    if (!tree) tree.emplace(count, [&](int i) { return parts[i].solid->bounds(); });
    const double diameter = 2 * rod->radius;
    Via via{bounds.grown(via_clearance * diameter), via_cell * diameter / density(survey)};
    via.joined = joined_if_lone(survey, *tree, first_metal, part, *rod, via.zone);
    if (via.joined.empty()) continue;
    via.axis = rod->bounds();
    via.on_trace = joins_trace(survey, via.joined, via.zone, geometry::axis_of(rod->span()));
    vias_.push_back(std::move(via));
  }
  if (!vias_.empty()) zones_.emplace(static_cast<int>(vias_.size()), [&](int i) { return vias_[i].zone; });
}

bool LoneVias::stitch(int part, int other, const Bounds& rim, double reach) const {
  if (!zones_) return false;
  std::vector<Bounds> held;
  zones_->for_each_near(rim.grown(reach), [&](int i) {
    const Via& via = vias_[i];
    const Bounds near = via.axis.grown(reach);
    if (near.meets(rim) && std::ranges::count(via.joined, part) > 0 &&
        std::ranges::count(via.joined, other) > 0)
      held.push_back(near);
  });
  const int along = std::ranges::max({0, 1, 2}, {}, [&](int axis) { return rim.size(axis); });
  std::ranges::sort(held, {}, [&](const Bounds& near) { return near.low[along]; });
  double reached = rim.low[along];
  for (const Bounds& near : held) {
    if (near.low[along] <= reached) reached = std::max(reached, near.high[along]);
  }
  // One via alone may end a stub, whose rims carry all its current.
  return held.size() > 1 && reached >= rim.high[along];
}

std::vector<Bounds> LoneVias::on_traces() const {
  std::vector<Bounds> axes;
  for (const Via& via : vias_) {
    if (via.on_trace) axes.push_back(via.axis);
  }
  return axes;
}

double LoneVias::cell_for(int part, const Bounds& piece) const {
  double cell = 0;
  if (!zones_) return cell;
  zones_->for_each_near({piece.low, piece.low}, [&](int i) {
    if (vias_[i].zone.contains(piece) && std::ranges::count(vias_[i].joined, part) > 0)
      cell = std::max(cell, vias_[i].cell);
  });
  return cell;
}

}  // namespace oth::model::automatic
