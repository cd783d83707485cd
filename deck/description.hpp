#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "deck/geometry.hpp"
#include "deck/outputs.hpp"
#include "deck/sources.hpp"
#include "materials/material.hpp"
#include "operators/boundary.hpp"
#include "solver/choices.hpp"

namespace oth::deck {

/// How bodies are put on the grid, how boundaries treat materials, and the plane wave's sign and phase.
enum class Rules {
  native,
  /// Those of .oth and .ofd decks: sampling without averaging, the surface pass, OpenFDTD's PML, and a plane
  /// wave with zero phase at the centre of the mesh whose theta polarisation is along -theta.
  openfdtd
};

using oth::Boundary;

/// Without the PML.
struct MeshAxis {
  /// Two or more, rising; none until the model has meshed an automatic axis.
  std::vector<double> lines;
  /// The number of equal cells between each line and the next.
  std::vector<int> cells;
  Location where;

  bool automatic() const { return lines.empty(); }
  int cell_count() const;
  /// All cell_count() + 1 positions. The `lines` are among them, bit for bit.
  std::vector<double> nodes() const;
  bool operator==(const MeshAxis&) const = default;
};

/// What the check of accuracy asks of the automatic mesh. No deck can say it.
struct Refinement {
  /// No cell from `low` to `high` is to be wider than `width`.
  struct Limit {
    double low = 0;
    double high = 0;
    double width = 0;
    bool operator==(const Limit&) const = default;
  };

  /// By axis.
  std::array<std::vector<Limit>, 3> limits;
  /// Whether the mesh then loses a third of its cells along each axis, to be compared with the whole one.
  bool thinned = false;
  bool operator==(const Refinement&) const = default;
};

/// Guides the axes that the deck gives no lines for.
struct AutomaticMesh {
  double cells_per_wavelength = 20;
  /// Of neighbouring cells' widths.
  double max_ratio = 1.4;
  std::optional<double> min_cell;
  /// Flat or infinite limits leave that axis or end to the mesher.
  std::optional<Bounds> region;
  /// The error that the mesh may leave. Unset, the mesh is not checked.
  std::optional<double> accuracy;
  Refinement refinement;
  bool operator==(const AutomaticMesh&) const = default;
};

struct Pml {
  int cells = 8;
  double order = 2;
  double reflection = 1e-5;
  bool operator==(const Pml&) const = default;
};

struct SolverSettings {
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  double tolerance = 1e-6;
  /// Unset leaves the cap to the solver.
  std::optional<std::int64_t> max_iterations;
  Location where;
  bool operator==(const SolverSettings&) const = default;
};

/// The resonances to find: so many, as near as can be to a frequency.
struct EigenmodeRequest {
  double near = 0;
  int count = 1;
  Location where;
  bool operator==(const EigenmodeRequest&) const = default;
};

struct Parameter {
  std::string name;
  /// In SI if it has a `unit`, else the number as the deck has it.
  double value = 0;
  /// "m", "Hz" and so on, or empty.
  std::string unit;
  /// Of a complex parameter, whose real part is `value`.
  double imaginary = 0;
  bool operator==(const Parameter&) const = default;
};

/// The values that a study gives one parameter, which are as in Parameter.
struct StudyAxis {
  std::string name;
  std::vector<double> values;
  std::string unit;
  bool operator==(const StudyAxis&) const = default;
};

/// The unit in which the user thinks, for messages and pictures.
struct LengthUnit {
  std::string name = "m";
  double metres = 1;
  bool operator==(const LengthUnit&) const = default;
};

/// A validated deck, in SI units and degrees. All text is valid UTF-8.
///
/// It has a source, or asks for eigenmodes. Feeds come with no other source. Whether bodies, sources and
/// probes meet the mesh is left to the model.
struct Description {
  /// The deck's file, for faults that belong to no one line.
  Location where;
  std::string title;
  LengthUnit units;
  std::vector<Parameter> parameters;
  /// If not empty, the rest describes only the first combination of values; `read_deck` gives the others.
  std::vector<StudyAxis> study;
  Rules rules = Rules::native;

  /// In Hz: positive, rising, at least one. They are `frequency1` of an .ofd deck.
  std::vector<double> frequencies;
  /// The error allowed in S, if the sweep may interpolate between the frequencies that it solves.
  std::optional<double> adaptive_sweep;
  /// Without a source, `frequencies` is only the band that the mesh is made for.
  std::optional<EigenmodeRequest> eigenmodes;

  std::array<MeshAxis, 3> mesh;
  AutomaticMesh automatic_mesh;
  /// Whether dielectrics are averaged within a cell. Never under OpenFDTD's rules.
  bool smoothing = true;
  /// By axis, then the low and the high end. An axis is periodic at both ends or at neither.
  std::array<std::array<Boundary, 2>, 3> boundary{
      {{Boundary::pml, Boundary::pml}, {Boundary::pml, Boundary::pml}, {Boundary::pml, Boundary::pml}}};
  Location boundary_where;
  Pml pml;

  /// Starts with `vacuum` and `pec`, so the ids of an .oth deck are indices.
  std::vector<Material> materials = built_in_materials();
  int background = vacuum;
  /// A later one overwrites an earlier one.
  std::vector<Body> bodies;

  std::vector<Port> ports;
  std::vector<PortPair> pairs;
  std::vector<Drive> drives;
  std::vector<Load> loads;
  std::optional<PlaneWave> plane_wave;
  std::optional<Beam> beam;
  std::vector<PointCurrent> point_currents;
  std::vector<SheetCurrent> sheet_currents;
  std::vector<Feed> feeds;
  /// `rfeed`: in series inside every feed.
  double feed_resistance = 0;
  std::vector<EdgeLoad> edge_loads;

  SolverSettings solver;
  Outputs outputs;

  /// What the reader found doubtful, each as "FILE:LINE: text".
  std::vector<std::string> warnings;
  /// Facts about imported files, for the log.
  std::vector<std::string> notes;

  /// `frequencies` and `outputs.frequencies` together, rising, each once.
  std::vector<double> all_frequencies() const;
  /// Whether fields and patterns are wanted at this one of all_frequencies().
  bool wants_fields_at(double hz) const;
  /// A beam is a sheet of currents too.
  bool has_currents() const { return !point_currents.empty() || !sheet_currents.empty() || beam; }
  bool has_source() const { return !ports.empty() || !feeds.empty() || plane_wave || has_currents(); }
  bool has_automatic_axis() const {
    return mesh[0].automatic() || mesh[1].automatic() || mesh[2].automatic();
  }
  bool periodic(int axis) const { return boundary[axis][0] == Boundary::periodic; }
  bool operator==(const Description&) const = default;
};

}  // namespace oth::deck
