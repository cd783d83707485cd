#pragma once

#include "physics/illumination.hpp"
#include "physics/incident_view.hpp"

namespace oth::model {

/// What the layers alone put on the edges and the faces along their axis: by cell, then by node, from one
/// place before the first stored site.
struct LayerColumn {
  std::array<std::vector<Mixture>, 2> edges;
  std::array<std::vector<Mixture>, 2> faces;
};

LayerColumn layer_column(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                         const Illumination& wave);

/// The incident field at one frequency.
class Incident {
 public:
  /// `mesh_only` leaves the PML dark, as OpenFDTD does.
  Incident(const Mesh& mesh, const Illumination& wave, const LayerColumn& column, const Media& media,
           double wavenumber, bool mesh_only);

  const Illumination& wave() const { return wave_; }
  const Medium& arrival_medium() const { return arrival_; }
  /// The arriving wave is exp(-j this . (x - origin)).
  Phasor wavevector(int axis) const { return -k_ * arrival_.index() * wave_.from[axis]; }
  /// E and H of the arriving wave alone.
  std::array<Phasor3, 2> arriving_at(const Vec3& point) const;
  /// Tangential E of what the layers reflect or transmit, in this end's plane, with the phase of the
  /// origin on the other two axes.
  const Phasor3& leaving(int end) const { return leaving_[end]; }

  /// A wave between the bodies and an end of the mesh is slower on the grid than it should be, and stronger
  /// for its power. This factor undoes both for a wave that leaves with this normal wavenumber.
  Phasor grid_correction(int end, Phasor normal_wavenumber) const;

  /// The tables in a device's memory.
  struct OnDevice {
    Vector storage;
    IncidentView view;
  };
  OnDevice on(const Device& device) const;

 private:
  int entries() const { return mesh_.axes[wave_.axis].sites() + 2; }
  int entry_of(int i) const { return i - mesh_.first_site(wave_.axis) + 1; }
  void fill_factors(bool mesh_only);
  void fill_uniform();
  void add_polarisation(bool transverse_magnetic, const Media& media);
  Phasor grid_lag(double from, double to, Phasor normal_wavenumber) const;

  const Mesh& mesh_;
  const Illumination& wave_;
  double k_;
  Medium arrival_;
  std::array<std::array<std::vector<Complex>, 2>, 3> factors_;
  std::array<std::vector<Complex>, 3> e_;
  std::array<std::vector<Complex>, 3> h_;
  std::array<std::vector<Complex>, 2> eps_;
  std::array<std::vector<Complex>, 2> mu_;
  std::array<Complex, 3> floor_curl_{};
  std::array<Phasor3, 2> leaving_{};
};

}  // namespace oth::model
