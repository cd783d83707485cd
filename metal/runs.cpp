#include "metal/runs.hpp"

#include <algorithm>

namespace oth::model::metal {

using namespace geometry::vectors;

void remove(Runs& runs, const Run& hole, double slack) {
  const auto first =
      std::ranges::partition_point(runs, [&](const Run& run) { return run.high.at <= hole.low.at + slack; });
  const auto end = std::partition_point(first, runs.end(),
                                        [&](const Run& run) { return run.low.at < hole.high.at - slack; });
  if (first == end) return;
  const Run below{first->low, {hole.low.at, -1.0 * hole.low.normal, first->low.part}};
  const Run above{{hole.high.at, -1.0 * hole.high.normal, end[-1].high.part}, end[-1].high};
  auto place = runs.erase(first, end);
  if (above.length() > slack) place = runs.insert(place, above);
  if (below.length() > slack) runs.insert(place, below);
}

void paint(Runs& runs, const Runs& added, double slack) {
  for (const Run& run : added) {
    remove(runs, run, slack);
    const auto twice_middle = [](const Run& other) { return other.low.at + other.high.at; };
    runs.insert(std::ranges::upper_bound(runs, twice_middle(run), {}, twice_middle), run);
  }
}

Runs merged(const Runs& runs, double slack) {
  Runs whole;
  for (const Run& run : runs) {
    if (whole.empty() || run.low.at > whole.back().high.at + slack) {
      whole.push_back(run);
    } else if (run.high.at >= whole.back().high.at) {
      whole.back().high = run.high;
    }
  }
  return whole;
}

Runs common(const Runs& a, const Runs& b, double slack) {
  const Runs whole = merged(b, slack);
  Runs both;
  for (const Run& run : a) {
    const Interval range{run.low.at, run.high.at};
    for (const Run& other : meeting(whole, range)) {
      Run shared = run;
      if (other.low.at > run.low.at) shared.low = {other.low.at, other.low.normal, run.low.part};
      if (other.high.at < run.high.at) shared.high = {other.high.at, other.high.normal, run.high.part};
      if (shared.length() > 0) both.push_back(shared);
    }
  }
  return both;
}

std::span<const Run> meeting(const Runs& runs, const Interval& range) {
  const auto first =
      std::ranges::partition_point(runs, [&](const Run& run) { return run.high.at < range[0]; });
  return {first,
          std::partition_point(first, runs.end(), [&](const Run& run) { return run.low.at <= range[1]; })};
}

}  // namespace oth::model::metal
