#include "mesh/lines.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace oth::model::automatic {
namespace {

/// How many planes further on a face looks for the one that it faces.
constexpr std::size_t planes_searched = 4;

/// The faces of one plane that are open to one side, taken together so that the search stays linear.
struct OpenSide {
  Bounds all = Bounds::nowhere();
  Bounds metal = all;
  int body = -1;
  bool rims_of_sheets = true;
};

struct FacePlane {
  double position = 0;
  std::array<OpenSide, 2> sides;
};

std::vector<FacePlane> face_planes(const std::vector<Anchor>& anchors, double rounding) {
  std::vector<FacePlane> planes;
  for (const Anchor& anchor : anchors) {
    if (!anchor.open[0] && !anchor.open[1]) continue;
    if (planes.empty() || anchor.position - planes.back().position > rounding)
      planes.push_back({anchor.position});
    for (int side = 0; side < 2; ++side) {
      if (!anchor.open[side]) continue;
      OpenSide& open = planes.back().sides[side];
      open.all = open.all.joined(anchor.face);
      if (anchor.rank == Anchor::Rank::metal) open.metal = open.metal.joined(anchor.face);
      open.body = anchor.body;
      open.rims_of_sheets &= anchor.rim_of_sheet;
    }
  }
  return planes;
}

bool face_each_other(const Bounds& a, const Bounds& b, int axis, double distance) {
  return !a.empty() && !b.empty() && std::ranges::all_of(deck::axes_across(axis), [&](int across) {
    return a.low[across] < b.high[across] + distance && b.low[across] < a.high[across] + distance;
  });
}

/// As a share of the cell there.
double narrowest_span(const Anchor& anchor, bool smoothing) {
  if (anchor.rank == Anchor::Rank::outline) return 0.5;
  return anchor.rim_of_sheet || (anchor.rank == Anchor::Rank::interface && smoothing) ? 0.3 : 0.1;
}

}  // namespace

std::vector<Gap> find_gaps(const std::vector<Anchor>& anchors, int axis, double rounding) {
  const std::vector<FacePlane> planes = face_planes(anchors, rounding);
  std::vector<Gap> gaps;
  for (std::size_t i = 0; i < planes.size(); ++i) {
    const OpenSide& lower = planes[i].sides[1];
    for (std::size_t j = i + 1; j < std::min(planes.size(), i + 1 + planes_searched); ++j) {
      const OpenSide& upper = planes[j].sides[0];
      const double distance = planes[j].position - planes[i].position;
      if (!face_each_other(lower.all, upper.all, axis, distance)) continue;
      const bool metal = face_each_other(lower.metal, upper.metal, axis, distance);
      // Between a rim and the edge of its board, the rim's own cells will do.
      if (!metal && (lower.rims_of_sheets || upper.rims_of_sheets)) continue;
      gaps.push_back({planes[i].position, planes[j].position, metal, upper.body});
      if (metal) break;
    }
  }
  return gaps;
}

std::vector<double> choose_lines(std::vector<Anchor> anchors, const SizeField& field, const Grading& grading,
                                 bool smoothing) {
  std::ranges::sort(anchors, {},
                    [](const Anchor& a) { return std::pair(-static_cast<int>(a.rank), a.position); });
  std::set<double> lines{grading.whole.low, grading.whole.high};
  for (const Anchor& anchor : anchors) {
    const double x = anchor.position;
    if (x <= grading.whole.low || x >= grading.whole.high) continue;
    const auto above = lines.lower_bound(x);
    const double room = std::min(*above - x, x - *std::prev(above));
    if (room >=
        std::max(grading.min_cell * (1 - 1e-9), narrowest_span(anchor, smoothing) * field.width_at(x))) {
      lines.insert(above, x);
    }
  }
  return {lines.begin(), lines.end()};
}

RuledAxis with_coatings(RuledAxis ruled, const std::set<deck::Interval>& coatings, double min_cell) {
  if (coatings.empty()) return ruled;
  const auto room_among = [](const std::set<double>& places, double x) {
    const auto above = places.lower_bound(x);
    return std::min(*above - x, x - *std::prev(above));
  };
  const std::vector<double> graded = ruled.cells.nodes();
  std::set<double> lines(ruled.lines.begin(), ruled.lines.end());
  for (const auto& [low, high] : coatings) {
    for (const double face : {low, high}) {
      if (face > graded.front() && face < graded.back() &&
          room_among(lines, face) >=
              std::max(narrowest_span({.rank = Anchor::Rank::interface}, true) * (high - low), min_cell))
        lines.insert(face);
    }
  }
  std::set<double> nodes = lines;
  for (std::size_t i = 1; i + 1 < graded.size(); ++i) {
    const double cell = std::min(graded[i] - graded[i - 1], graded[i + 1] - graded[i]);
    if (room_among(lines, graded[i]) >= std::max(cell / 2, min_cell * (1 - 1e-6))) nodes.insert(graded[i]);
  }
  ruled.lines.assign(lines.begin(), lines.end());
  ruled.cells = compacted({nodes.begin(), nodes.end()}, ruled.lines);
  return ruled;
}

}  // namespace oth::model::automatic
