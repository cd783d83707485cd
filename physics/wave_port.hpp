#pragma once

#include "guides/choice.hpp"
#include "guides/line.hpp"
#include "guides/warped_mode.hpp"
#include "physics/meshed_view.hpp"
#include "raster/elements.hpp"
#include "raster/excerpt.hpp"
#include "raster/mixture.hpp"

namespace oth::model {

struct Raster;

/// The media just below and above a frequency, from which the group index takes their dispersion.
struct Dispersion {
  Dispersion(const deck::Description& deck, const std::vector<Substance>& substances, double middle_hz);

  std::array<double, 2> hz;
  std::array<Media, 2> media;
  /// Whether the two differ.
  bool exists = false;
};

/// The mode of a wave port at one frequency.
struct PortWave {
  GuideMode mode;
  /// Of a line it is twice the power over the squared current. Of any other guide it is E over H.
  Phasor impedance;
  /// If the guide is closed and wide: its own, and those of the modes that are nearest to their cut-off.
  std::vector<Phasor> leaving_wavenumbers;
  double group_index = 0;
  /// The share of its transverse E that lies along the first of the rectangle's axes.
  double te_fraction = 0;
  /// Along the port's normal. In a bend that is not the mode's own, which is along one arc.
  Phasor normal_wavenumber;
  /// By edge, of a bent or leaky mode: as WarpedMode::h_rate, and E over the permeability across it.
  std::vector<Phasor> h_rate;
  std::vector<Phasor> e_over_mu;

  /// The phase that the grid gives the wave over a cell.
  Phasor phase_over(double width) const { return 2.0 * std::asin(mode.wavenumber * width / 2.0); }
  /// Its power on the grid, as a share of that of the exact wave with the same E.
  Phasor flux_share(double width) const { return std::cos(std::asin(normal_wavenumber * width / 2.0)); }
};

/// The guide that a wave port cuts, for all frequencies.
class Guide {
 public:
  /// Collective. Throws DeckError if the guide changes at the port.
  Guide(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Raster& raster,
        const WavePort& port, Messages& messages);

  /// Call these once: the first, and then the next two, at the same time if need be. They work in the middle
  /// of the band, and throw DeckError if there is no such mode.
  void choose_mode();
  void find_reference_mode();
  void find_cutoff();
  /// After those. Throws DeckError if the rectangle cuts through the mode.
  void fix_sign_and_check();
  /// Throws DeckError if the mode radiates so much that a solve of the field cannot tell it from the rest.
  void require_little_radiation() const;
  /// Throws DeckError if both ports have come to drive the same wave.
  void require_other_mode_than(const Guide& other) const;

  const WavePort& port() const { return port_; }
  double cutoff_hz() const { return cutoff_hz_; }
  bool bent() const { return bend_.curvature != 0; }
  /// Whether metal bounds a straight guide, so that the rectangle cuts off none of its field.
  bool closed() const {
    return perfect_.closed() && isolation_.edge_copies.empty() && !bent() && !absorbing_;
  }
  PortWave wave(const Media& media, const Dispersion& dispersion, double hz) const;
  /// As share_at_open_sides, but 0 if the sides absorb, or are the shield of a line.
  double share_cut_off(const GuideMode& mode, double hz) const;
  ModePicture picture(const Media& media, double hz, const GuideMode& mode) const;
  /// In the middle of the band.
  ModePicture picture(const deck::Description& deck, const Scene& scene) const;
  /// In radians, from the port to its reference plane.
  Phasor deembedded_phase(const PortWave& wave) const;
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
  bool in_open_wall(const Edge& edge) const;
  /// Of the whole rectangle.
  GuideSection section(const Media& media, bool perfect_metal) const;
  /// Of the port's guide alone.
  GuideSection section_at(const Media& media) const { return isolation_.applied_to(section(media, false)); }
  /// Collective.
  void survey_sides(const Media& media);
  std::vector<ModePicture::Outline> outlines() const;
  PortCentre centre() const;
  /// Turns the reference into the mode of the bent guide, or of the leaky one, if it is either.
  void warp_reference_mode();
  /// The reference, with the wavenumber that is to be expected at another frequency.
  GuideMode guess_at(double hz) const;
  [[noreturn]] void refuse_mode(double hz, const std::exception& cause) const;
  std::vector<GuideMode> solve(const GuideSection& section, double hz, int count) const;
  /// The port's own mode, which may change places with others across the band.
  GuideMode follow_mode(const GuideSection& section, double hz) const;
  /// `solved` is the section that the mode is one of, with any warp applied.
  double group_index(const GuideSection& solved, const Warp* warp, const GuideMode& mode,
                     const Dispersion& dispersion, double hz) const;
  std::vector<Phasor> leaving_wavenumbers(const GuideSection& section, const GuideMode& own, double hz) const;
  void add_tensors(const Media& media, GuideSection& section) const;
  void require_uniform(const GuideSection& section, const Media& media, const Messages& messages) const;

  const Mesh& mesh_;
  const Raster& raster_;
  const WavePort& port_;
  std::array<int, 2> across_;
  deck::WavePort asked_;
  /// Whether the deck picks the mode by its number among all those of the rectangle.
  bool counted_;
  /// In the port's plane and the one on either side, so that each rank can solve the mode by itself.
  Excerpt edge_ids_;
  Excerpt face_ids_;
  Bend bend_;
  /// As in GuideSection.
  std::array<std::array<bool, 2>, 2> open_side_{};
  std::array<std::array<bool, 2>, 2> endless_side_{};
  Isolation isolation_;
  /// Until the reference is found: the section and the isolation that keep a substrate, and whether the mode
  /// reaches that anywhere in the band.
  std::optional<std::pair<GuideSection, Isolation>> with_substrates_;
  bool reaches_substrates_ = false;
  /// Whether radiation leaves through the open sides.
  bool absorbing_ = false;
  /// Of the reference's peak field: what those sides cut off, and what leaves through them.
  double share_at_sides_ = 0;
  double radiation_at_sides_ = 0;
  int number_ = 1;
  double cutoff_hz_ = 0;
  std::vector<Transverse> edges_;
  std::optional<GuideConductors> conductors_;
  /// Empty unless it is a line.
  std::optional<LiveConductors> live_;
  /// In the middle of the band, and isolated once the mode is chosen: with the losses of metal, and without.
  double reference_hz_;
  GuideSection lossy_;
  GuideSection perfect_;
  GuideMode reference_;
  /// The derivative of its wavenumber by that of vacuum, with the materials held.
  double reference_slope_ = 0;
  /// The lowest frequency over the middle one.
  double band_reach_;
};

/// Collective. One for each wave port, ready for use. Throws DeckError if one has no mode.
std::vector<Guide> find_guides(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                               const Raster& raster, const Elements& elements, Messages& messages);

}  // namespace oth::model
