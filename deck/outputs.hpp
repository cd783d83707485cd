#pragma once

#include <optional>
#include <vector>

#include "deck/sources.hpp"

// What a deck asks to have computed from the fields. Angles are in degrees.
namespace oth::deck {

/// Every pair of the two lists. `plotfar2d` gives one too, which far2d.log prints.
struct FarFieldGrid {
  std::vector<double> theta;
  std::vector<double> phi;
  Location where;
  bool operator==(const FarFieldGrid&) const = default;
};

struct Angles {
  double theta = 0;
  double phi = 0;
  bool operator==(const Angles&) const = default;
};

/// `plotfar1d`: a full circle of divisions + 1 samples.
struct FarFieldCut {
  enum class Plane { x, y, z, vertical, horizontal };

  Plane plane = Plane::x;
  int divisions = 72;
  /// The phi of a vertical cut, or the theta of a horizontal one.
  double angle = 0;

  bool has_angle() const { return plane == Plane::vertical || plane == Plane::horizontal; }
  /// Of sample 0 to `divisions`. Theta runs past 180 in all but z and horizontal cuts.
  Angles direction(int sample) const;
  bool operator==(const FarFieldCut&) const = default;
};

/// The field that a near-field text file lists, and the part of it that is drawn.
struct FieldComponent {
  bool magnetic = false;
  /// Unset for the magnitude of the whole vector.
  std::optional<int> axis;

  /// From 0 in the order E, Ex, Ey, Ez, H, Hx, Hy, Hz.
  int number() const { return (magnetic ? 4 : 0) + axis.value_or(-1) + 1; }
  static FieldComponent numbered(int number) {
    return {number >= 4, number % 4 == 0 ? std::nullopt : std::optional(number % 4 - 1)};
  }
  bool operator==(const FieldComponent&) const = default;
};

/// An entry of `planes`, or `plotnear2d`.
struct FieldPlane {
  int normal = 2;
  double position = 0;
  FieldComponent component;
  /// False leaves out the incident plane wave.
  bool incident = true;
  /// `near2dzoom`: rising limits on the two axes_across(normal).
  std::optional<std::array<Interval, 2>> window;
  Location where;
  bool operator==(const FieldPlane&) const = default;
};

/// `plotnear1d`: every node of a mesh line.
struct FieldLine {
  int axis = 2;
  /// On axes_across(axis); not in OpenFDTD's cyclic order.
  Vec2 position{};
  FieldComponent component;
  bool incident = true;
  Location where;
  bool operator==(const FieldLine&) const = default;
};

struct Probe {
  Vec3 at{};
  Location where;
  bool operator==(const Probe&) const = default;
};

/// A `point` line: the voltage on one edge, for S-parameters and coupling.
struct VoltagePoint {
  EdgeSite edge;
  Location where;
  bool operator==(const VoltagePoint&) const = default;
};

/// The complex amplitudes of diffraction orders, with their phases taken at two planes of constant z.
struct OrdersRequest {
  /// The lower plane, then the upper.
  Interval reference{};
  Location where;
  bool operator==(const OrdersRequest&) const = default;
};

/// The impedance that a step in time meets at each port. Both are in seconds, and have defaults that follow
/// from the sweep.
struct TdrRequest {
  /// From 10% to 90%.
  std::optional<double> rise_time;
  std::optional<double> duration;
  Location where;
  bool operator==(const TdrRequest&) const = default;
};

/// An output that has no settings.
struct PlainRequest {
  Location where;
  bool operator==(const PlainRequest&) const = default;
};

struct Outputs {
  /// Where fields and patterns are wanted (`frequency2`), rising. Empty means at every frequency.
  std::vector<double> frequencies;

  std::optional<FarFieldGrid> far_field;
  std::vector<FarFieldCut> cuts;
  /// `plotfar0d`: one direction against frequency.
  std::optional<Angles> far_direction;

  std::vector<Probe> probes;
  std::vector<FieldLine> lines;
  std::vector<FieldPlane> planes;
  bool volume = false;
  std::optional<OrdersRequest> orders;
  std::optional<TdrRequest> tdr;
  std::optional<PlainRequest> sar;
  std::optional<PlainRequest> surface_currents;

  std::vector<VoltagePoint> points;
  /// Of the wave that passes the first point.
  Direction propagation;

  /// Write OpenTHFD's text files. Set by .oth and .ofd decks.
  bool text_files = false;
  /// `matchingloss`: the text files give realised gain.
  bool matching_loss = false;
  /// `far1dnorm`: far1d.log scales each cut to its own maximum.
  bool normalize_cuts = false;
  /// `plot3dgeom`: act as `-geom` does.
  bool geometry_only = false;

  bool wants_far_field() const { return far_field || far_direction || !cuts.empty(); }
  bool operator==(const Outputs&) const = default;
};

}  // namespace oth::deck
