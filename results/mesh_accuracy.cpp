#include "results/mesh_accuracy.hpp"

#include "results/text.hpp"

namespace oth {

std::string MeshAccuracy::estimate_text() const {
  return known() ? fmt::format("{:.2g} ({} at {})", estimate, quantity, frequency_text(hz)) : "unknown";
}

std::string MeshAccuracy::shortfall_text() const {
  return fmt::format("the mesh does not meet the accuracy of {:g}: its estimated error is {}, and {}", target,
                     estimate_text(), obstacle);
}

}  // namespace oth
