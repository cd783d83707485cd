#include "raster/mixture_table.hpp"

#include <numeric>
#include <string_view>

namespace oth::model {

std::size_t MixtureTable::Hash::operator()(const Mixture& mixture) const {
  static_assert(std::has_unique_object_representations_v<Mixture>);
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&mixture), sizeof mixture});
}

MaterialId MixtureTable::Cache::id(const Mixture& mixture) {
  const auto [entry, added] = known_.try_emplace(mixture);
  if (added) entry->second = table_.id(mixture);
  return entry->second;
}

MixtureTable::MixtureTable(const std::vector<Substance>& substances, bool faces) {
  if (!faces) mixtures_.push_back(Mixture::pure(Scene::background));
  for (int substance = 0; substance < std::ssize(substances); ++substance) {
    pure_.push_back(substances[substance].metal ? 0 : id(Mixture::pure(substance)));
  }
  common_ = size();
}

MaterialId MixtureTable::id(const Mixture& mixture) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, added] = ids_.try_emplace(mixture, size());
  if (added) mixtures_.push_back(mixture);
  return entry->second;
}

void MixtureTable::merge(const Ranks& ranks, std::span<MaterialId> ids) {
  if (!ranks.several()) return;
  const std::vector<Mixture> own(mixtures_.begin() + common_, mixtures_.end());
  for (const Mixture& mixture : own) ids_.erase(mixture);
  mixtures_.resize(common_);
  for (int root = 0; root < ranks.count(); ++root) {
    std::vector<Mixture> found = root == ranks.rank() ? own : std::vector<Mixture>{};
    ranks.broadcast(found, root);
    for (const Mixture& mixture : found) id(mixture);
  }
  std::vector<MaterialId> renumbered(common_);
  std::iota(renumbered.begin(), renumbered.end(), 0);
  for (const Mixture& mixture : own) renumbered.push_back(id(mixture));
#pragma omp parallel for schedule(static)
  for (MaterialId& entry : ids) entry = renumbered[entry];
}

}  // namespace oth::model
