#pragma once

#include <map>
#include <string>
#include <vector>

#include "operators/layout.hpp"

namespace oth {

/// A group of fields.h5: the mesh, a plane, a line or the volume.
struct FieldRegion {
  std::string name;
  Box nodes;
  /// The groups within it that hold fields: by frequency, then by source.
  std::map<double, std::vector<std::string>> solves;
};

/// A group of loose faces or lines, with a current in each.
struct CellRegion {
  std::string name;
  /// With which the names of its datasets start.
  std::string symbol;
  /// Of one cell.
  std::size_t corners = 0;
  std::size_t cells = 0;
  std::map<double, std::vector<std::string>> solves;
};

/// Describes fields.h5 to ParaView, with frequency in the place of time.
std::string xdmf_text(const std::vector<FieldRegion>& regions, bool has_sar,
                      const std::vector<CellRegion>& currents);

}  // namespace oth
