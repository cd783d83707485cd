#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "geometry/box_tree.hpp"
#include "mesh/survey.hpp"

namespace oth::model::automatic {

/// The solid as a rod, if it is straight, round and of one radius.
std::optional<Rod> plain_rod(const geometry::Solid& solid);

/// Whether a part that is as flat as a foil is a via all the same: such a rod, under two cells wide, with
/// other metal at both ends.
bool is_short_via(const deck::Description& deck, const std::vector<Part>& parts, int own, const Mesh& mesh);

/// The vias that have no metal near them but what they join. Their own field is known, and there is none
/// between their pads, so neither needs fine cells.
class LoneVias {
 public:
  /// `usual_cell` gives that of a part's bounds.
  LoneVias(const Survey& survey, const std::function<double(const Bounds&)>& usual_cell);

  /// The cell that will do for a piece of a part, if that is such a via or lies round one that joins it.
  /// Otherwise 0.
  double cell_for(int part, const Bounds& piece) const;
  /// Whether several join two parts, so that no point of a straight rim is beyond `reach` from one.
  bool stitch(int part, int other, const Bounds& rim, double reach) const;
  /// The axes of those that end a trace or a pad, where their place counts for more than it does between
  /// planes.
  std::vector<Bounds> on_traces() const;

 private:
  struct Via {
    Bounds zone;
    double cell = 0;
    /// The parts that it joins, and itself.
    std::vector<int> joined;
    Bounds axis;
    bool on_trace = false;
  };

  std::vector<Via> vias_;
  std::optional<geometry::BoxTree> zones_;
};

}  // namespace oth::model::automatic
