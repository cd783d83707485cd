#pragma once

#include "results/solution.hpp"
#include "results/surface.hpp"

namespace oth::analysis {

/// The far field of a solution, mirrored in the walls. Under a plane wave it is the scattered one.
class FarField {
 public:
  explicit FarField(const Solution& solution);

  /// Behind a wall the field is zero, unless a plane wave makes that wall a plane of symmetry.
  std::vector<FarFieldSample> at(const std::vector<deck::Angles>& directions) const;

  /// Of the space round the model.
  double wavenumber() const { return solution_.problem().system().wavenumber * medium_.index().real(); }
  double impedance() const;
  /// The wavenumber times the surface's diagonal.
  double size_in_radians() const;
  /// How many copies of the model the planes of symmetry make.
  int copies() const;
  /// Each reason why this far field cannot be right.
  const std::vector<std::string>& doubts() const { return doubts_; }

 private:
  struct Wall {
    int axis;
    int end;
    double position;
    bool electric;
    bool symmetry;
  };

  void find_medium();
  void find_walls();
  void check_crossings();
  void shrink_surface();

  const Solution& solution_;
  Surface surface_;
  int substance_ = model::Scene::background;
  model::Medium medium_;
  std::vector<Wall> walls_;
  std::vector<std::string> doubts_;
};

}  // namespace oth::analysis
