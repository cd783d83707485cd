#pragma once

#include <vector>

namespace oth::model::automatic {

/// No cell from `low` to `high`, which may be one point, should be wider than `width`.
struct Limit {
  double low = 0;
  double high = 0;
  double width = 0;
};

/// The cell width wanted at each position of an axis: the largest function that keeps under every limit and
/// whose cells grow by no more than a given ratio.
class SizeField {
 public:
  /// `whole` gives the axis its extent and its widest cell.
  SizeField(const Limit& whole, const std::vector<Limit>& limits, double ratio);

  double width_at(double x) const;
  /// The number of such cells that fit between the start of the axis and x.
  double cells_before(double x) const;
  /// The inverse of cells_before.
  double position_after(double cells) const;
  /// Limits that give this field again, in number no more than twice their distinct ends.
  const std::vector<Limit>& limits() const { return limits_; }

 private:
  /// The width is linear from one to the next.
  struct Knot {
    double x = 0;
    double width = 0;
    double cells = 0;
  };

  void add_knot(double x, double width);
  std::size_t segment_at(double value, double Knot::* measure) const;
  double slope_of(std::size_t segment) const;

  std::vector<Knot> knots_;
  std::vector<Limit> limits_;
};

}  // namespace oth::model::automatic
