#pragma once

#include <array>
#include <complex>
#include <string>
#include <vector>

#include "physics/model.hpp"

// The model as it was meshed, for drawing and export: user's axes, metres, without the PML. The model must be
// rasterised. Both functions are collective over its ranks, and give each the whole result.

namespace oth {

/// Lowest and highest corner. Flat along one axis it is a rectangle, along two a line.
struct Extent {
  std::array<double, 3> low{};
  std::array<double, 3> high{};
};

struct MeshedMaterial {
  /// Index into the description's materials.
  int material = 0;
  bool metal = false;
  /// The surface, with neighbouring cell faces merged.
  std::vector<Extent> faces;
  /// Metal edges that belong to no metal face, merged along their direction.
  std::vector<Extent> wires;
};

struct MeshedElement {
  enum class Kind { port, feed, load, point, current };
  Kind kind = Kind::port;
  std::string name;
  Extent extent;
  /// The extent then holds the two ends of a line in any direction.
  bool is_line = false;
};

/// The mode of a wave port, over its rectangle.
struct ModePicture {
  /// Index into the description's ports.
  int port = 0;
  double hz = 0;
  double index = 0;
  /// The two across the port, and its mesh lines along each.
  std::array<int, 2> axes{};
  std::vector<double> columns;
  std::vector<double> rows;
  /// In V/m for 1 W, in the middle of each cell, row by row.
  std::vector<std::array<std::complex<double>, 3>> e;
  /// An edge that parts two materials.
  struct Outline {
    /// Along `axes`: of one end, and then of the other.
    std::array<double, 4> ends{};
    bool metal = false;
  };
  std::vector<Outline> outlines;
};

struct MeshedGeometry {
  /// Those that appear, the background aside.
  std::vector<MeshedMaterial> materials;
  std::vector<MeshedElement> elements;
  /// The two ends of each straight run, which need not lie on the mesh.
  std::vector<std::array<std::array<double, 3>, 2>> thin_wires;
  /// Of each wave port, in the middle of the band.
  std::vector<ModePicture> modes;
};

MeshedGeometry meshed_geometry(const Model& model);

/// Index into the description's materials at each node of a box of indices into `Model::lines`, x fastest.
/// A node that a metal edge touches is metal, and so are those nearest to a thin wire.
std::vector<int> node_materials(const Model& model, const Box& nodes);

}  // namespace oth
