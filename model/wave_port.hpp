#pragma once

#include "model/elements.hpp"
#include "model/excerpt.hpp"
#include "model/mixture.hpp"
#include "model/modes.hpp"

namespace oth::model {

struct Raster;

/// The mode of a wave port at one frequency.
struct PortWave {
  GuideMode mode;
  /// Of a line it is twice the power over the squared current. Of any other guide it is E over H.
  Phasor impedance;

  /// The phase that the grid gives the wave over a cell.
  Phasor phase_over(double width) const { return 2.0 * std::asin(mode.wavenumber * width / 2.0); }
  /// Its power on the grid, as a share of that of the exact wave with the same E.
  Phasor flux_share(double width) const { return std::cos(phase_over(width) / 2.0); }
};

/// The guide that a wave port cuts, for all frequencies.
class Guide {
 public:
  /// Collective. Throws DeckError if the guide changes at the port.
  Guide(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Raster& raster,
        const WavePort& port, Messages& messages);

  /// Call both once, at the same time if need be. The first solves the mode in the middle of the band, to fix
  /// its sign. They throw DeckError if there is no such mode.
  void find_reference_mode();
  void find_cutoff();
  /// Warns if the rectangle cuts through the mode.
  void check_walls(Messages& messages) const;

  const WavePort& port() const { return port_; }
  double cutoff_hz() const { return cutoff_hz_; }
  PortWave wave(const Media& media, double hz) const;
  /// Part of a line's return current runs in the walls of the rectangle. This makes them real, from a cell in
  /// front of the port to the end of the grid, so that the current has somewhere to go.
  void shield_line(MaterialId* ids) const;

  /// A transverse edge that carries an unknown of the mode.
  struct Transverse {
    /// Into the mode's fields.
    int number = 0;
    /// In the port's plane.
    Edge edge;
    double area = 0;
  };
  const std::vector<Transverse>& edges() const { return edges_; }

 private:
  Point3 site(const GuideSection& section, int node, int along) const;
  const Mixture& mixture(const Edge& place, bool face) const;
  bool is_metal(const Edge& edge) const;
  bool in_wall(const Edge& edge) const;
  GuideSection section(const Media& media, bool perfect_metal) const;
  GuideMode solve(const GuideSection& section, double hz, int number) const;
  /// The port's own mode, which may change places with others across the band.
  GuideMode follow_mode(const GuideSection& section, double hz) const;
  /// With the reference mode, from -1 to 1.
  Phasor likeness(const GuideMode& mode) const;
  void require_uniform(const GuideSection& section, const Media& media, const Messages& messages) const;
  void find_conductors(const GuideSection& section);

  const Mesh& mesh_;
  const Raster& raster_;
  const WavePort& port_;
  std::array<int, 2> across_;
  int number_;
  /// In the port's plane and the one on either side, so that each rank can solve the mode by itself.
  Excerpt edge_ids_;
  Excerpt face_ids_;
  double cutoff_hz_ = 0;
  std::vector<Transverse> edges_;
  /// By node: the conductor that it lies on, or -1.
  std::vector<int> conductors_;
  /// In the middle of the band: with the losses of metal, and without.
  double reference_hz_;
  GuideSection lossy_;
  GuideSection perfect_;
  GuideMode reference_;
};

}  // namespace oth::model
