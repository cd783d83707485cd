#pragma once

#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "operators/materials.hpp"
#include "raster/mixture.hpp"

namespace oth::model {

/// Numbers mixtures as threads meet them.
class MixtureTable {
 public:
  struct Hash {
    std::size_t operator()(const Mixture& mixture) const;
  };

  /// One thread's access, which takes the lock only for a mixture that it has not seen.
  class Cache {
   public:
    explicit Cache(MixtureTable& table) : table_(table) {}
    MaterialId id(const Mixture& mixture);

   private:
    MixtureTable& table_;
    std::unordered_map<Mixture, MaterialId, Hash> known_;
  };

  /// Id 0 is the background for faces, and `fixed_edge` for edges.
  MixtureTable(const std::vector<Substance>& substances, bool faces);

  MaterialId id(const Mixture& mixture);
  /// Collective. Makes this the table of all ranks' mixtures, the same on each, and renumbers `ids` to suit.
  void merge(const Ranks& ranks, std::span<MaterialId> ids);
  /// Metal is `fixed_edge` on edges. On faces it has the background's permeability.
  MaterialId pure(int substance) const { return pure_[substance]; }
  const Mixture& operator[](MaterialId id) const { return mixtures_[id]; }
  const std::vector<Mixture>& mixtures() const { return mixtures_; }
  MaterialId size() const { return static_cast<MaterialId>(mixtures_.size()); }

 private:
  std::mutex mutex_;
  std::vector<Mixture> mixtures_;
  std::unordered_map<Mixture, MaterialId, Hash> ids_;
  std::vector<MaterialId> pure_;
  /// The constructor makes this many, so they are the same on all ranks.
  MaterialId common_ = 0;
};

}  // namespace oth::model
