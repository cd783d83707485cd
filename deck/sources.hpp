#pragma once

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "deck/geometry.hpp"

// Sources and loads. Angles are in degrees.
namespace oth::deck {

struct Direction {
  int axis = 0;
  /// +1 or -1.
  int sign = 1;
  bool operator==(const Direction&) const = default;
};

/// The line or rectangle of a lumped element: from <= to on every axis, and from < to along `direction`.
struct Gap {
  Vec3 from{};
  Vec3 to{};
  /// In which the element is positive.
  Direction direction;
  /// Of a line that follows no axis: its negative and its positive end. The rest is then only its bounds, and
  /// the axis that is nearest to it.
  std::optional<std::array<Vec3, 2>> slanted;

  bool is_line() const { return slanted || Bounds{from, to}.flat_axes() == 2; }
  /// The middle of its negative and of its positive end.
  std::array<Vec3, 2> ends() const {
    if (slanted) return *slanted;
    std::array<Vec3, 2> middles{};
    for (int axis = 0; axis < 3; ++axis) middles[0][axis] = middles[1][axis] = (from[axis] + to[axis]) / 2;
    middles[direction.sign < 0][direction.axis] = from[direction.axis];
    middles[direction.sign > 0][direction.axis] = to[direction.axis];
    return middles;
  }
  bool operator==(const Gap&) const = default;
};

/// What makes a port a wave port.
struct WavePort {
  /// From 1, by falling index, or by the distance from `target_index`. By itself, 1 is the first mode of the
  /// guide at the port's centre.
  int mode = 1;
  /// How far the reference plane lies from the port, towards the device.
  double deembed = 0;
  /// Whether S is referred to the port's `impedance`, not to the mode's own.
  bool renormalize = false;
  /// An effective index, in the middle of the band. Positive.
  std::optional<double> target_index;
  /// Of the guide, at the rectangle's centre. It is negative if the centre of the bend has the higher
  /// coordinate. The axis of the bend lies outside the rectangle, and along one of its sides.
  std::optional<double> bend_radius;
  int bend_axis = 2;

  bool asks_same_mode(const WavePort& other) const {
    return mode == other.mode && target_index == other.target_index;
  }
  bool operator==(const WavePort&) const = default;
};

struct Port {
  /// Unique and never empty.
  std::string name;
  /// Of a wave port: its rectangle, and the normal that points into the device.
  Gap gap;
  double impedance = 50;
  Location where;
  std::optional<WavePort> wave;
  bool operator==(const Port&) const = default;
};

/// Two ports that are also seen as one differential and one common mode.
struct PortPair {
  /// Indices into the ports: the positive, then the negative.
  std::array<int, 2> ports{};
  Location where;
  bool operator==(const PortPair&) const = default;
};

/// Several ports that are driven at once.
struct Drive {
  /// No other drive or port has it.
  std::string name;
  /// By port: the wave that arrives at its reference plane, in root watts. Not all are zero.
  std::vector<std::complex<double>> weights;
  Location where;
  bool operator==(const Drive&) const = default;
};

/// The values are totals over the gap, and at least one is given. All are positive, except that a series
/// `r` or `l` and a parallel `c` may be zero.
struct Load {
  enum class Circuit { series, parallel };

  /// Never empty.
  std::string name;
  Gap gap;
  std::optional<double> r;
  std::optional<double> l;
  std::optional<double> c;
  Circuit circuit = Circuit::series;
  Location where;
  bool operator==(const Load&) const = default;
};

/// Comes from (theta, phi), with 1 V/m. Its sign and phase origin follow Description::rules.
struct PlaneWave {
  enum class Polarization { theta, phi, rhcp, lhcp };

  double theta = 0;
  double phi = 0;
  Polarization polarization = Polarization::theta;
  Location where;
  bool operator==(const PlaneWave&) const = default;
};

/// A Gaussian beam of 1 W that comes from (theta, phi).
struct Beam {
  /// Where its waist would lie if the medium that it arrives in went on.
  Vec3 focus{};
  /// The radius at which the field there has fallen to 1/e.
  double waist = 0;
  double theta = 0;
  double phi = 0;
  PlaneWave::Polarization polarization = PlaneWave::Polarization::theta;
  Location where;
  bool operator==(const Beam&) const = default;
};

using Phasor3 = std::array<std::complex<double>, 3>;

struct PointCurrent {
  Vec3 at{};
  /// In A m; not all zero.
  Phasor3 moment{};
  Location where;
  bool operator==(const PointCurrent&) const = default;
};

struct SheetCurrent {
  /// Finite, and flat on exactly one axis.
  Bounds sheet;
  /// In A/m; not all zero, and zero along the normal.
  Phasor3 density{};
  Location where;
  bool operator==(const SheetCurrent&) const = default;
};

/// One edge, picked as OpenFDTD does: the nearest cell centre along `axis`, the nearest nodes across it.
struct EdgeSite {
  int axis = 2;
  Vec3 at{};
  bool operator==(const EdgeSite&) const = default;
};

/// A `feed` line: a forced voltage on one edge. All feeds are driven together.
struct Feed {
  EdgeSite edge;
  double voltage = 1;
  double phase = 0;
  /// In seconds.
  double delay = 0;
  /// Only the reference for reflection and VSWR.
  double impedance = 50;
  Location where;

  /// voltage exp(j phase - j w delay).
  std::complex<double> phasor(double hz) const;
  bool operator==(const Feed&) const = default;
};

/// A `load` line: one element on one edge, with OpenFDTD's equivalent permittivity.
struct EdgeLoad {
  enum class Kind { resistor, inductor, capacitor };

  EdgeSite edge;
  Kind kind = Kind::resistor;
  /// Positive.
  double value = 0;
  Location where;
  bool operator==(const EdgeLoad&) const = default;
};

}  // namespace oth::deck
