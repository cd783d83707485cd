// A solid that is turned, mirrored or moved.
#include "geometry/shapes/solids.hpp"

namespace oth::geometry {
namespace {

class PlacedSolid final : public Solid {
 public:
  PlacedSolid(SolidPtr inner, const Transform& transform) : inner_(std::move(inner)), transform_(transform) {
    bounds_ = transform(inner_->bounds());
    for (int axis = 0; axis < 3; ++axis) {
      if (axis_of(transform.rows[axis]) < 0) {
        bounds_.low[axis] = -reach(unit_vector(axis, -1));
        bounds_.high[axis] = reach(unit_vector(axis));
      }
      if (const int image = transform.image_of(axis); image >= 0) {
        flat_ends_[image] = inner_->has_flat_ends(axis);
        varies_[image] = inner_->varies_along(axis);
      }
    }
    rounding_ = bounds_.rounding() + Bounds{{}, transform.shift}.rounding() + inner_->bounds().rounding();
    polygonal_ = inner_->polygonal() && only_moved();
    intricate_ = inner_->intricate() || (inner_->plate() && !inner_->centre_line() && !transform.square());
    label_ = inner_->label();
  }

  bool contains(const Vec3& point) const override { return inner_->contains(local(point)); }

  Cover cover(const Bounds& box) const override {
    const Bounds part = box.clipped(bounds_.grown(rounding_));
    if (part.empty()) return Cover::outside;
    const Vec3 centre = transform_.turned_back(part.centre() - transform_.shift);
    Vec3 half{};
    for (int axis = 0; axis < 9; ++axis)
      half[axis % 3] += std::abs(transform_.rows[axis / 3][axis % 3]) * part.size(axis / 3) / 2;
    return within(part, box, inner_->cover({snapped(centre - half), snapped(centre + half)}));
  }

  Spans spans(const Vec3& from, const Vec3& to) const override {
    Spans spans = inner_->spans(local(from), local(to));
    for (auto& [enter, leave] : spans) {
      enter.normal = transform_.turned(enter.normal);
      leave.normal = transform_.turned(leave.normal);
    }
    return spans;
  }

  std::vector<Patch> patches() const override {
    std::vector<Patch> patches = inner_->patches();
    for (Patch& patch : patches) {
      patch.extent = transform_(patch.extent).clipped(bounds_.grown(rounding_));
      patch.at = transform_(patch.at);
      patch.normal = transform_.turned(patch.normal);
      for (double& component : patch.normal) component = std::abs(component) < 1e-12 ? 0 : component;
    }
    return patches;
  }

  std::optional<Plate> plate() const override {
    const std::optional<Plate> own = inner_->plate();
    if (!own) return {};
    const Vec3 normal = transform_.turned(own->normal);
    if (const int axis = axis_of(normal); axis >= 0) return plate_across(bounds_, axis);
    const double low = own->heights[0] + dot(normal, transform_.shift), high = low + own->thickness();
    const bool forward = std::ranges::max(normal, {}, [](double x) { return std::abs(x); }) > 0;
    return forward ? Plate{normal, {low, high}} : Plate{-1 * normal, {-high, -low}};
  }

  std::optional<CentreLine> centre_line() const override {
    std::optional<CentreLine> line = inner_->centre_line();
    if (!line) return {};
    for (Vec3& point : line->points) point = transform_(point);
    return line;
  }

  Extrusion extrusion(int axis) const override {
    Extrusion moved = inner_->extrusion(axis);
    moved.range = {bounds_.low[axis], bounds_.high[axis]};
    for (Ring& ring : moved.region) {
      for (Vec2& corner : ring) corner = corner + across(axis, transform_.shift);
    }
    return moved;
  }

  double reach(const Vec3& direction) const override {
    return inner_->reach(transform_.turned_back(direction)) + dot(direction, transform_.shift);
  }

  std::vector<Vec3> surface_samples() const override {
    std::vector<Vec3> samples = inner_->surface_samples();
    for (Vec3& sample : samples) sample = transform_.turned(sample) + transform_.shift;
    return samples;
  }

  void mark_row(std::span<const double> xs, double y, double z, int mark, int* marks) const override {
    if (!only_moved() || xs.empty()) return Solid::mark_row(xs, y, z, mark, marks);
    std::vector<double> row(xs.begin(), xs.end());
    for (double& x : row) x -= transform_.shift[0];
    const Vec3 start = local({xs[0], y, z});
    inner_->mark_row(row, start[1], start[2], mark, marks);
  }

 private:
  bool only_moved() const { return transform_.rows == Transform().rows; }

  /// Rounding must not take a point off a sheet or a flat face.
  Vec3 snapped(Vec3 point) const {
    const double rounding =
        rounding_ + 1e-11 * (std::abs(point[0]) + std::abs(point[1]) + std::abs(point[2]));
    for (int axis = 0; axis < 3; ++axis) {
      for (const double face : {inner_->bounds().low[axis], inner_->bounds().high[axis]})
        point[axis] = std::abs(point[axis] - face) <= rounding ? face : point[axis];
    }
    return point;
  }
  Vec3 local(const Vec3& point) const { return snapped(transform_.turned_back(point - transform_.shift)); }

  SolidPtr inner_;
  Transform transform_;
  double rounding_ = 0;
};

}  // namespace

SolidPtr placed(SolidPtr solid, const Transform& transform) {
  if (transform == Transform()) return solid;
  if (solid->fills_bounds() && transform.square()) return box_solid(transform(solid->bounds()));
  return std::make_shared<PlacedSolid>(std::move(solid), transform);
}

}  // namespace oth::geometry
