#pragma once

#include <array>

#include "results/variation.hpp"

namespace oth {

/// Which layers of cells a mesh's error comes from, as the fields on a coarser mesh show it. Written axes and
/// the cells beside hairlines are the same on every mesh, and are left out.
class ErrorMap {
 public:
  /// `unmeshed` is the deck that both models were made from, and must outlive this.
  ErrorMap(const deck::Description& unmeshed, const Model& fine, const Model& coarse);

  /// Of a field on the coarse mesh. Each that is added counts alike.
  void add(const FieldVariation& variation);

  /// The error on the coarse mesh over that on the fine one.
  double error_ratio() const;
  /// Adds the limits that cut the fine mesh's error by `factor` with the fewest cells, or by as much as one
  /// pass may. The `idle_axis`, unless it is -1, is known to cause none of it.
  void refine(double factor, int idle_axis, deck::Refinement& refinement) const;

 private:
  struct Layer {
    int axis = 0;
    double low = 0;
    double high = 0;
    /// The coarse cell that holds its middle, and the width of that.
    std::size_t coarse_cell = 0;
    double coarse_width = 0;
    /// It passes through a staircase, whose error is of first order.
    bool stepped = false;
    /// Of the coarse mesh's error.
    double share = 0;

    double width() const { return high - low; }
    double order(double usual_order) const { return stepped ? 1 : usual_order; }
    /// Its error on the fine mesh, in the same units.
    double error(double usual_order) const;
  };

  /// By layer.
  std::vector<double> planned_errors(int idle_axis) const;
  /// A layer's cut is the number of cells that it is to become, which need not be whole.
  deck::Refinement with_cuts(deck::Refinement refinement, const std::vector<double>& cuts) const;
  std::vector<double> cuts_made(deck::Refinement refinement) const;

  const deck::Description& unmeshed_;
  std::vector<Layer> layers_;
  /// By axis, with the PML.
  std::array<double, 3> sites_{};
  /// Those of the bodies' box, which the solver works on. A board has few across it, and pays dearly for
  /// more.
  std::array<double, 3> costly_sites_{};
};

/// Adds limits that make all cells of the automatic axes `factor` times narrower.
void refine_evenly(const deck::Description& unmeshed, const Model& fine, double factor,
                   deck::Refinement& refinement);

}  // namespace oth
