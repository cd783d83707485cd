#pragma once

#include "metal/conductor.hpp"
#include "metal/lattice.hpp"

namespace oth::model::metal {

/// A body as it was drawn, where several metals meet.
struct Ply {
  geometry::SolidPtr solid;
  /// Zero if it only cuts the metal before it.
  int substance = 0;
  /// What a flat sheet stands for.
  double sheet_thickness = HUGE_VAL;
  /// No field gets through a layer of this thickness.
  double opaque = 0;
};

/// What a substance is made of.
struct Alloy {
  /// The same for materials that differ only in their names.
  int kind = 0;
  double sigma = 0;
};

/// Reads the layers of metal behind a surface from the drawing, since they are far too thin for the mesh.
class Plies {
 public:
  /// `plies` are in the order of painting, and `alloys` by substance.
  Plies(std::vector<Ply> plies, std::vector<Alloy> alloys);

  /// Empty if the surface is of bare metal, as the lattice has it. `depth` is how deep its current can go.
  std::vector<Conductor> behind(const Lattice& lattice, const Edge& face, const Surface& surface,
                                double depth) const;
  /// What an edge conducts, with the platings of its metal.
  std::vector<Conductor> along(const Lattice& lattice, const Edge& edge, const Leak& leak) const;

 private:
  struct Layer {
    int ply = 0;
    double thickness = 0;
  };
  /// From the outside in.
  using Stack = std::vector<Layer>;
  struct Sample {
    Stack stack;
    double weight = 0;
  };
  /// A stretch of a ray in one ply, and the cosine at which the ray meets it.
  struct Stretch {
    Interval range{};
    int ply = 0;
    double cosine = 1;
  };

  std::vector<Stretch> stretches_on(const Ray& ray, double slack) const;
  Stack stack_on(const Ray& ray, double slack) const;
  std::vector<Sample> samples_at(const Lattice& lattice, const Edge& site, bool face, const Part& own,
                                 const Vec3& normal) const;
  std::optional<Conductor> whole_foil(const Stack& stack, double amount) const;
  const Alloy& alloy_of(int ply) const { return alloys_[plies_[ply].substance]; }

  std::vector<Ply> plies_;
  std::vector<Alloy> alloys_;
  geometry::BoxTree tree_;
};

}  // namespace oth::model::metal
