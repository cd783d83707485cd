#pragma once

#include "physics/exterior.hpp"
#include "results/solution.hpp"
#include "results/surface.hpp"

namespace oth::analysis {

/// The far field of a solution in its layers, mirrored in the walls. Under a plane wave it is the scattered
/// one. What returns values of it is collective.
class FarField {
 public:
  explicit FarField(const Solution& solution);

  /// The field is zero in a lossy half space, and behind a wall unless a plane wave makes that a plane of
  /// symmetry.
  std::vector<FarFieldSample> at(const std::vector<deck::Angles>& directions) const;
  /// `FarFieldSample::intensity` over all directions.
  double integrated_intensity() const;

  /// Of the space round the model. Over layers: of that in which a plane wave arrives, or else of an open
  /// one.
  double wavenumber() const { return wavenumber_in(reference_end_); }
  double impedance() const { return impedance_in(reference_end_); }
  /// Whether all that is radiated gets far: nothing round the bodies absorbs or guides it.
  bool carries_all_power() const;
  /// Round so small a body the flux is easily lost in the reactive field, but the pattern is smooth.
  bool tiny() const;
  /// An antenna so small is mostly reactive, and an absorbing face near it can change its real power.
  bool small() const;
  /// Whether a wall or the layers lie across the axis.
  bool has_images(int axis) const;
  /// In radians, for each axis: the phase over all that radiates, with its images.
  deck::Vec3 aperture() const;
  /// How many copies of the model the planes of symmetry make.
  int copies() const;
  /// Each reason why this far field cannot be right.
  const std::vector<model::Obstacle>& obstacles() const { return obstacles_; }

 private:
  double electrical_size() const;
  struct Wall {
    int axis;
    int end;
    double position;
    bool electric;
    bool symmetry;
  };

  void find_walls();
  void shrink_surface();
  bool lets_out(int end) const;
  const model::Medium& medium_in(int end) const;
  double wavenumber_in(int end) const;
  double impedance_in(int end) const;
  /// These give r exp(jkr) E for unit vectors into the half space at one end of the layers' axis.
  std::vector<Phasor3> in_one_medium(const std::vector<deck::Vec3>& directions) const;
  std::vector<Phasor3> with_images(const std::vector<deck::Vec3>& directions, int end) const;
  /// For each angle from the layers' axis, the intensity round that ring times its length.
  std::vector<double> ring_integrals(const std::vector<double>& angles, int end) const;
  /// With the images in the walls.
  deck::Vec3 extent() const;

  const Solution& solution_;
  const model::Exterior& exterior_;
  Surface surface_;
  int reference_end_;
  /// Without one behind the layers, which is part of them.
  std::vector<Wall> walls_;
  std::vector<model::Obstacle> obstacles_;
};

}  // namespace oth::analysis
