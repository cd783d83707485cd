#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "deck/geometry.hpp"
#include "text/units.hpp"

// Geometry from other programs' files. Faults are thrown as DeckError.
namespace oth::deck {

/// A binary or ASCII STL file whose numbers are in `unit`. Refuses a surface that is not closed.
Surface parse_stl(std::string_view bytes, const std::string& file, const Unit& unit);
Surface read_stl(const std::string& file, const Unit& unit, const Location& named_at);

/// Joins the corners that facets share, three corners to a facet, and turns the shells of cavities inwards.
/// Refuses a surface that is not closed.
Surface closed_surface(const std::vector<Vec3>& corners, const Location& where);

/// The contents of a three-dimensional HDF5 dataset.
struct VoxelValues {
  /// Its labels index `values`.
  VoxelArray array;
  /// Each once, in the order they were met.
  std::vector<std::complex<double>> values;
  /// Whether there were so many that they were rounded, by up to `voxel_rounding` of their size.
  bool rounded = false;
};

inline constexpr double voxel_rounding = 5e-4;

VoxelValues read_voxels(const std::string& file, const std::string& dataset, const Location& named_at);

}  // namespace oth::deck
