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

/// Describes fields.h5 to ParaView, with frequency in the place of time.
std::string xdmf_text(const std::vector<FieldRegion>& regions);

}  // namespace oth
