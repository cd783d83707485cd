#include "session/solve_sources.hpp"

#include <numeric>

#include "network/s_parameters.hpp"
#include "session/drive_fields.hpp"

namespace oth {

FrequencyResults solve_sources(Group& group, const Model& model, double hz, const SolveStep& step) {
  std::vector<int> later(model.first_drive());
  std::iota(later.begin(), later.end(), 0);
  std::vector<SolveResults> solves;
  while (!later.empty()) {
    const SolveKey key{hz, later.front()};
    later.erase(later.begin());
    group.begin(key);
    SolveReport report = step ? step(key, later) : group.solve(later, {});
    solves.emplace_back(group.analyse()).report = std::move(report);
  }
  for (int source = model.first_drive(); source < std::ssize(model.source_names()); ++source) {
    group.begin({hz, source});
    SolveReport report = summed_report(*model.drive(source), [&](int port) { return solves[port].report; });
    solves.emplace_back(group.analyse()).report = std::move(report);
  }
  return combine(model, hz, std::move(solves));
}

}  // namespace oth
