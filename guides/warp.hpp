#pragma once

#include "guides/section.hpp"

namespace oth::model {

/// How a guide turns.
struct Bend {
  /// The axis of the section along which the radius runs.
  int axis = 0;
  /// From the section's first node: where the radius and the mode's wavenumber are measured.
  double middle = 0;
  /// One over that radius. It is positive if the centre lies at a lower coordinate, and zero without a bend.
  double curvature = 0;

  /// The radius at a position, over that in the middle.
  Phasor ratio(Phasor position) const { return 1.0 + curvature * (position - middle); }
};

/// Whether a mode of this index is faster than a wave that can leave through an endless side.
bool can_leak(const GuideSection& section, double wavenumber, double index);

/// Coordinates in which a bent or open guide is straight and closed. Maxwell's equations keep their form in
/// any, if the materials change with them, and the transverse fields within the rectangle stay as they are.
class Warp {
 public:
  using Field = std::vector<Phasor>;

  /// The sides stay walls.
  Warp(const GuideSection& section, const Bend& bend);
  /// Cells beyond the open sides continue their materials, and absorb what a mode of about this index sends.
  Warp(const GuideSection& section, const Bend& bend, double wavenumber, double index);

  /// Whether those cells also serve a mode of this index.
  bool suits(double index) const { return std::abs(index * index - square_) <= slack_; }
  Warp unbent() const;

  /// To the same rectangle at any frequency.
  GuideSection applied_to(const GuideSection& section) const;
  /// By edge: from the rectangle to the whole, and back.
  Field widened(const Field& within) const;
  Field cropped(const Field& whole) const;

 private:
  /// Complex widths along one axis, as in GuideSection.
  struct Line {
    std::vector<Phasor> widths;
    std::vector<Phasor> dual_widths;
    /// The cells beyond each side.
    std::array<int, 2> added{};

    int nodes() const { return static_cast<int>(widths.size()); }
    int own_nodes() const { return nodes() - added[0] - added[1]; }
  };

  /// Both run outwards, and the dual widths start at the side.
  void extend(int axis, int end, const std::vector<Phasor>& widths, const std::vector<Phasor>& dual_widths);
  /// The number in the whole of an edge of the rectangle.
  int whole_edge(int edge) const;

  Bend bend_;
  std::array<Line, 2> lines_;
  double square_ = 0;
  double slack_ = HUGE_VAL;
};

}  // namespace oth::model
