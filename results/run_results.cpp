#include "results/run_results.hpp"

#include <set>

namespace oth {

const char* program_version() { return OTH_VERSION; }

std::size_t RunResults::memory_bytes() const {
  std::size_t most = 0;
  for (const std::vector<RankUsage>& group : groups) {
    for (const RankUsage& rank : group) most = std::max(most, rank.device_bytes);
  }
  return most;
}

bool RunResults::has_faults() const {
  return (eigenmodes && !eigenmodes->faults.empty()) ||
         std::ranges::any_of(frequencies,
                             [](const FrequencyResults& results) { return !results.faults.empty(); });
}

std::vector<std::string> RunResults::faults() const {
  std::vector<std::string> all;
  std::set<std::string_view> seen;
  for (const FrequencyResults& frequency : frequencies) {
    for (const std::string& fault : frequency.faults) {
      if (seen.insert(fault).second) all.push_back(fault);
    }
  }
  if (eigenmodes) all.insert(all.end(), eigenmodes->faults.begin(), eigenmodes->faults.end());
  return all;
}

bool RunResults::solves_converged() const {
  for (const FrequencyResults& frequency : frequencies) {
    for (const SolveResults& solve : frequency.solves) {
      if (!solve.report.converged()) return false;
    }
  }
  return !eigenmodes || eigenmodes->converged;
}

Patterns patterns_of(const SolveResults& solve, const deck::Outputs& outputs) {
  Patterns patterns;
  if (solve.far_fields.empty()) return patterns;
  std::size_t next = 0;
  if (outputs.far_field) patterns.grid = solve.far_fields.at(next++);
  while (patterns.cuts.size() < outputs.cuts.size()) patterns.cuts.emplace_back(solve.far_fields.at(next++));
  if (outputs.far_direction) patterns.direction = solve.far_fields.at(next);
  return patterns;
}

const FarFieldSample* pattern_peak(const SolveResults& solve) {
  const FarFieldSample* peak = nullptr;
  for (const auto& pattern : solve.far_fields) {
    for (const FarFieldSample& sample : pattern) {
      // Of directions that differ only by rounding, as at a pole, the first is named.
      if (peak == nullptr || sample.intensity() > (1 + 1e-9) * peak->intensity()) peak = &sample;
    }
  }
  return peak;
}

std::vector<std::string> terminal_names(const deck::Description& description) {
  std::vector<std::string> names;
  names.reserve(description.ports.size() + description.feeds.size());
  for (const deck::Port& port : description.ports) names.push_back(port.name);
  for (std::size_t feed = 1; feed <= description.feeds.size(); ++feed) {
    names.push_back("feed " + std::to_string(feed));
  }
  return names;
}

std::string boundary_text(const deck::Description& description) {
  static constexpr const char* names[] = {"pec", "pmc", "mur", "pml", "periodic"};
  std::array<std::string, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = description.boundary[axis];
    axes[axis] = names[static_cast<int>(low)];
    if (high != low) axes[axis] += std::string("/") + names[static_cast<int>(high)];
  }
  if (axes[0] == axes[1] && axes[1] == axes[2]) return axes[0];
  return "x " + axes[0] + ", y " + axes[1] + ", z " + axes[2];
}

Box all_nodes(const Model& model) {
  const Point3 cells = model.cells();
  return {{0, 0, 0}, {cells[0] + 1, cells[1] + 1, cells[2] + 1}};
}

}  // namespace oth
