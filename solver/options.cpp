#include "solver/options.hpp"

#include <array>

namespace oth {

const char* name_of(Method method) {
  return std::array{"auto", "cocg", "bicg", "bicgstab"}.at(static_cast<int>(method));
}

const char* name_of(Preconditioner preconditioner) {
  return std::array{"auto", "none", "layered", "reduced", "slab"}.at(static_cast<int>(preconditioner));
}

}  // namespace oth
