#pragma once

#include "hdf5/object.hpp"
#include "io/fields_xdmf.hpp"
#include "results/results.hpp"

namespace oth {

/// The groups of fields.h5 that hold the currents on the metal: one for its faces, and one for its wires.
class CurrentGroups {
 public:
  /// Writes the places too, the first time. `solve` is the path of its group within each.
  void write(const Hdf5Object& file, const MetalCurrents& currents, const std::string& solve, double hz,
             const std::string& source);

  /// Those that have been written.
  std::vector<CellRegion> regions() const;

 private:
  CellRegion faces_{.name = "surface_currents", .symbol = "J", .corners = 4};
  CellRegion wires_{.name = "wire_currents", .symbol = "I", .corners = 2};
};

}  // namespace oth
