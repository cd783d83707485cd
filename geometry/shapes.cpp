#include "geometry/shapes.hpp"

#include <algorithm>

#include "geometry/shapes/solids.hpp"

namespace oth::geometry {

bool Combination::operator==(const Combination& other) const = default;

Solids Copier::at(const Transform& transform) {
  if (!made_at_ || made_at_->rows != transform.rows) {
    made_ = std::visit([&](const auto& shape) { return solids_of(shape, {transform, slack_}); }, shape_);
    made_at_ = transform;
    return made_;
  }
  Solids moved;
  for (const SolidPtr& solid : made_)
    moved.push_back(placed(solid, {.shift = transform.shift - made_at_->shift}));
  return moved;
}

}  // namespace oth::geometry
