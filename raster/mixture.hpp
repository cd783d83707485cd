#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

#include "materials/laminate.hpp"
#include "metal/conductor.hpp"
#include "operators/interface.hpp"
#include "raster/scene.hpp"

namespace oth::model {

using Phasor = std::complex<double>;

/// What fills the volume round an edge or a face. Shares are whole numbers, so that rounding cannot make
/// two places in one layer differ.
struct Mixture {
  static constexpr int most_parts = 4;
  static constexpr int most_conductors = 4;
  static constexpr int whole = 1 << 20;
  /// The two ends and the middle of an edge.
  static constexpr int stations = 3;

  struct Part {
    int substance = 0;
    int share = 0;
    auto operator<=>(const Part&) const = default;
  };

  /// Unused ones come last, and have no shares.
  std::array<Part, most_parts> parts{};
  /// The square of the interface's normal along the field, in units of `whole`.
  int across = 0;
  /// The share that metal leaves open, as the field there feels it.
  Rounded open{1};
  /// An edge has one if it is metal itself. A face may lie between two. On a seam each is two metals.
  std::array<Conductor, most_conductors> conductors{};
  /// Bit 2 axis + end is set for each Mur face that the edge lies in.
  std::uint8_t mur_faces = 0;
  /// Set unless the interfaces are parallel planes along the field, if a part may have a negative
  /// permittivity.
  std::uint8_t oblique = 0;
  /// On a curved oblique interface: for each station, a bit for each part that comes near it.
  std::uint16_t near_stations = 0;
  /// OpenFDTD's PML keeps only the real, constant part of a material.
  std::uint32_t lossless = 0;
  /// Of an edge at an oblique interface between plain dielectrics: its direction, at any length. Otherwise
  /// zero.
  std::array<std::int8_t, 3> normal{};
  /// Of an edge with an anisotropic part: one more than its axis. Otherwise zero.
  std::uint8_t anisotropic_axis = 0;

  static Mixture pure(int substance) { return {{{{substance, whole}}}}; }
  bool conducts() const { return conductors[0].substance != 0; }
  auto operator<=>(const Mixture&) const = default;
};

/// Relative permittivity and permeability.
struct Medium {
  Phasor eps = 1;
  Phasor mu = 1;

  /// The root of a wave that decays as it goes.
  Phasor index() const;
  bool operator==(const Medium&) const = default;
};

/// In rad/m.
double vacuum_wavenumber(double hz);

/// The root of `square` whose imaginary part is not positive.
Phasor decaying_root(Phasor square);

/// The substances at one frequency.
class Media {
 public:
  Media(const deck::Description& deck, const std::vector<Substance>& substances, double hz);

  /// An anisotropic one has its largest permittivity here.
  const Medium& operator[](int substance) const { return full_[substance]; }
  /// As the edge or the face that has this mixture feels them.
  const std::vector<Medium>& felt_by(const Mixture& mixture) const {
    return mixture.lossless               ? lossless_
           : mixture.anisotropic_axis > 0 ? by_axis_[mixture.anisotropic_axis - 1]
                                          : full_;
  }
  /// Without what metal does to it.
  Medium of(const Mixture& mixture) const { return blend(mixture, felt_by(mixture)); }
  /// With that: the permittivity of an edge and the permeability of a face, as the solver takes them.
  Phasor on_edge(const Mixture& mixture) const;
  Phasor on_face(const Mixture& mixture) const;
  /// What all the conductors add to an edge, and what each layer of one adds to either.
  Phasor added_to_edge(const Mixture& mixture) const;
  deck::ByLayer added_to_edge(const Conductor& part) const;
  deck::ByLayer added_to_face(const Conductor& part) const;
  /// Of an edge whose permittivity is a tensor. `of` gives the best that its diagonal alone can do.
  std::optional<CellTerm::Edge> tensor_of(const Mixture& mixture) const;
  /// Of any edge, as the term of its cell takes it. It is zero for one that can have no part in that.
  CellTerm::Edge in_cell_term(const Mixture& mixture) const;
  /// Of a conductor's surface, over that of vacuum.
  Phasor sheet_admittance(int substance) const { return Phasor(0, wavenumber_) * skins_[substance].sheet; }
  /// As an absorbing boundary sees it.
  Medium at_boundary(const Mixture& mixture) const {
    return boundaries_see_loss_ ? of(mixture) : blend(mixture, lossless_);
  }

 private:
  static Medium blend(const Mixture& mixture, const std::vector<Medium>& media);

  deck::Laminate laminate_of(const Conductor& part) const;

  bool boundaries_see_loss_;
  double wavenumber_;
  std::vector<Medium> full_;
  std::vector<Medium> lossless_;
  std::array<std::vector<Medium>, 3> by_axis_;
  struct Skin {
    /// The field falls as exp(-decay depth).
    Phasor decay;
    /// The permittivity times the depth in metres that carries the current.
    Phasor sheet;
    /// The factor on the surface impedance.
    double roughness = 1;
  };
  /// Of the substances that are good conductors.
  std::vector<Skin> skins_;
};

/// Whether a wave travels in a medium of this eps mu, and does not merely decay.
inline bool is_dielectric(Phasor square) { return square.real() > 2 * std::abs(square.imag()); }

bool may_absorb(const deck::Material& material);
/// Whether the real permittivity may be negative at some frequency.
bool may_be_negative(const deck::Material& material);

}  // namespace oth::model
