#pragma once

#include "geometry/box_tree.hpp"
#include "metal/runs.hpp"

namespace oth::model::metal {

/// In cells. Curved faces that are nearer are taken to touch, since their coordinates are typed rounded.
inline constexpr double contact_resolution = 1.0 / 256;

/// Two parts that have come to share a place on the mesh.
struct Clash {
  std::array<int, 2> parts{};
  Vec3 at{};
};

/// The metal as it is drawn, after all cuts. Beyond the mesh it repeats, or goes on as it is at the end.
class Drawing {
 public:
  Drawing(std::vector<Part> parts, const Mesh& mesh);

  const std::vector<Part>& parts() const { return parts_; }
  const Part& operator[](int part) const { return parts_[part]; }
  /// Surfaces that are nearer to each other touch.
  double slack() const { return slack_; }

  /// In the solids.
  Runs solids(const Ray& ray) const;
  /// With the surfaces that a ray along an axis runs in.
  Runs solids_with_surfaces(const Ray& ray) const;
  /// With those across one axis only.
  Runs solids_with_surfaces(const Ray& ray, int axis) const;
  /// In the solids and the plates of a plane of nodes. Adds to `clashes` the plates that meet only because
  /// both were moved there.
  Runs in_plane(int axis, int plane, const Ray& ray, std::vector<Clash>* clashes = nullptr) const;

  /// Those that may meet a box, in the deck's order.
  std::vector<int> near(const Bounds& box) const;
  /// Whether a later body removes all of a part's metal in a box, and some room round it.
  bool is_cut_away(int part, const Bounds& box) const;
  /// Whether what is left of two parts meets anywhere, also across a periodic end. Curved faces are judged to
  /// within `resolution`.
  bool touch(int a, int b, double resolution) const;
  /// The same for one image of `b`.
  bool touch_image(int a, int b, const Vec3& shift, double resolution) const;

 private:
  template <class Cast>
  Runs continued(const Ray& ray, const Cast& cast) const;
  Runs of_part(int part, const Ray& ray) const;
  Runs compose_solids(const Ray& ray) const;
  Runs compose_plates(int axis, int plane, const Ray& ray, std::vector<Clash>* clashes) const;
  Runs cut_from_plate(int cutter, const Part& plate, int plane, const Ray& ray) const;
  /// A little to one side of a ray, but not outside the mesh.
  Ray beside(const Ray& ray, int axis, int side) const;

  std::vector<Part> parts_;
  const Mesh& mesh_;
  Bounds domain_;
  double slack_;
  /// By part: what it spans in the mesh, as drawn and as meshed.
  std::vector<Bounds> reach_;
  geometry::BoxTree tree_;
  bool has_solids_;
};

}  // namespace oth::model::metal
