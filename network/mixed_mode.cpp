#include "network/mixed_mode.hpp"

#include <algorithm>
#include <numbers>

namespace oth {
namespace {

/// The ports that make up a wave, with their weights.
using PortShares = std::vector<std::pair<int, double>>;

std::vector<PortShares> waves_of(const deck::Description& deck, WaveKind kind) {
  std::vector<PortShares> waves;
  if (kind == WaveKind::single) {
    for (int port = 0; port < std::ssize(deck.ports); ++port) {
      const auto holds = [&](const deck::PortPair& pair) { return std::ranges::count(pair.ports, port) > 0; };
      if (std::ranges::none_of(deck.pairs, holds)) waves.push_back({{port, 1.0}});
    }
    return waves;
  }
  const double share = 1 / std::numbers::sqrt2;
  waves.reserve(deck.pairs.size());
  for (const deck::PortPair& pair : deck.pairs)
    waves.push_back({{pair.ports[0], share}, {pair.ports[1], kind == WaveKind::common ? share : -share}});
  return waves;
}

}  // namespace

std::vector<WaveKind> wave_kinds(const deck::Description& deck) {
  if (deck.pairs.empty()) return {};
  std::vector kinds{WaveKind::differential, WaveKind::common};
  if (deck.ports.size() > 2 * deck.pairs.size()) kinds.push_back(WaveKind::single);
  return kinds;
}

std::vector<std::vector<Phasor>> mixed_s(const deck::Description& deck, const FrequencyResults& results,
                                         WaveKind out, WaveKind in) {
  const std::vector<PortShares> driven = waves_of(deck, in);
  std::vector<std::vector<Phasor>> s;
  for (const PortShares& leaving : waves_of(deck, out)) {
    std::vector<Phasor>& row = s.emplace_back();
    for (const PortShares& arriving : driven) {
      Phasor& sum = row.emplace_back();
      for (const auto& [i, left] : leaving) {
        for (const auto& [j, right] : arriving) sum += left * results.s[i][j] * right;
      }
    }
  }
  return s;
}

}  // namespace oth
