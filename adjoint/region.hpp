#pragma once

#include <map>
#include <span>

#include "physics/problem.hpp"
#include "results/functional.hpp"

namespace oth::adjoint {

/// A box of voxels, numbered with x fastest. Lengths are in metres.
struct VoxelBox {
  deck::Vec3 low{};
  deck::Vec3 high{};
  Point3 count{};

  Index voxels() const { return Index{count[0]} * count[1] * count[2]; }
};

/// Adds a last body of permittivity `eps` in the place of the voxels, for which the mesh is then made.
deck::Description with_stand_in(deck::Description deck, const VoxelBox& box, double eps);
/// Takes it out again.
deck::Description without_stand_in(deck::Description deck);

/// Throws DeckError if the box reaches an absorbing face or a wave port.
void require_clear_place(const Model& model, const VoxelBox& box);

/// The edges that voxels touch, and the linear map from the voxels' permittivities to theirs. Each edge takes
/// the mean over its own volume, where what lies outside the box keeps its share.
class Region {
 public:
  /// How the edges of one mixture depend on the mean of their voxels, at one frequency.
  struct Law {
    Phasor offset;
    Phasor slope;
  };

  /// `model` is rasterised on one rank from `with_stand_in`, and must outlive the region.
  Region(const Model& model, const VoxelBox& box);

  /// The model's ids, with one of its own for each edge of the region.
  const MaterialMap& map() const { return map_; }
  /// E on those edges.
  const std::vector<analysis::Sample>& samples() const { return samples_; }
  /// Their positions in a field.
  const std::vector<Index>& indices() const { return indices_; }
  /// The permittivity that the model itself has on an edge.
  Complex standing_permittivity(const Problem& problem, Index edge) const;

  std::vector<Law> laws(const Problem& problem) const;
  /// Gives a copy of a problem's system the region's ids, with these permittivities. Returns those of the
  /// edges.
  std::span<const Complex> write(std::span<const Law> laws, std::span<const Phasor> voxels,
                                 System& system) const;
  /// Turns derivatives by the edges' permittivities into those by the voxels'.
  std::vector<Phasor> to_voxels(std::span<const Law> laws, std::span<const Phasor> by_edge) const;

 private:
  struct Share {
    int voxel;
    double weight;
  };
  using Shares = std::vector<Share>;

  Shares shares_along(int axis, int site, bool along_edge) const;
  template <class Visit>
  void for_each_voxel(Index edge, const Visit& visit) const;
  bool stands_in(int substance) const;
  void add_edge(const model::Edge& edge, std::map<MaterialId, int>& kinds);

  const Model& model_;
  VoxelBox box_;
  MaterialMap map_;
  MaterialId first_id_;
  /// By axis, by whether the edge runs along it, and by site.
  std::array<std::array<std::vector<Shares>, 2>, 3> shares_;
  std::vector<analysis::Sample> samples_;
  std::vector<Index> indices_;
  /// For each edge, an index into the model's ids that occur.
  std::vector<int> kinds_;
  std::vector<MaterialId> ids_of_kinds_;
};

}  // namespace oth::adjoint
