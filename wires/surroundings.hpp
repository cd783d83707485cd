#pragma once

#include <vector>

#include "mesh/rod.hpp"
#include "raster/scene.hpp"

namespace oth::model::wires {

/// The bodies near the wires, as they were drawn. Thin wires are not among them.
class Surroundings {
 public:
  /// What it is given must outlive it.
  Surroundings(const deck::Description& deck, const Scene& scene, const Mesh& mesh);

  /// The same, for questions within these bounds alone.
  Surroundings near(const Bounds& bounds) const;

  /// 0, 1, and the places between at which a rod's axis passes the surface of a body, in rising order.
  std::vector<double> surfaces_along(const Rod& rod) const;
  /// A PEC wall counts too.
  bool is_metal(const Vec3& point) const;
  /// This and `medium_at` look on across a periodic end.
  bool meets_metal(const Vec3& from, const Vec3& to) const;
  /// Whether a later body than this part of the scene has taken its place.
  bool clears(int part, const Vec3& point) const;
  /// The last substance at a point that is not metal.
  int medium_at(Vec3 point) const;

 private:
  struct Body {
    const geometry::Solid* solid = nullptr;
    int part = 0;
    bool metal = false;
  };

  Surroundings(const Scene& scene, const Mesh& mesh) : scene_(scene), mesh_(mesh) {}
  bool touches(const geometry::Solid& solid, const Vec3& point) const;
  bool surrounds(const geometry::Solid& solid, const Vec3& point) const;

  const Scene& scene_;
  const Mesh& mesh_;
  /// The last first.
  std::vector<Body> bodies_;
  std::vector<const Piece*> media_;
};

}  // namespace oth::model::wires
