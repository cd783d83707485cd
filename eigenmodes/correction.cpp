// Davidson's method on the pencil of each mode's own frequency, with the shift as its preconditioner.
#include "eigenmodes/correction.hpp"

#include <algorithm>
#include <numeric>

#include "blas/dense.hpp"
#include "text/constants.hpp"

namespace oth::eigenmodes {
namespace {

/// Of their eigenvalue. Modes closer than this are corrected together, or two might become one.
constexpr double cluster_gap = 6e-3;
/// And modes closer than this are copies of one.
constexpr double degenerate_gap = 1e-7;
constexpr std::size_t most_neighbours = 12;
constexpr int steps_per_round = 6;
constexpr int most_rounds = 10;
/// The factor in frequency within which a shift serves. In an open model it also gives the PML.
constexpr double open_reach = 1.25;
constexpr double closed_reach = 2;
/// Of the imaginary part of an eigenvalue.
constexpr double decay_error = 1e-3;

Complex mean_eigenvalue(const std::vector<Mode>& modes) {
  Complex sum;
  for (const Mode& mode : modes) sum += mode.eigenvalue;
  return sum / static_cast<double>(modes.size());
}

/// Lists of indices, in the order of their first members.
std::vector<std::vector<int>> clusters_of(const std::vector<Mode>& modes, double gap) {
  std::vector<std::vector<int>> clusters;
  std::vector<bool> taken(modes.size());
  for (int first = 0; first < std::ssize(modes); ++first) {
    if (taken[first]) continue;
    taken[first] = true;
    std::vector<int>& cluster = clusters.emplace_back(1, first);
    for (std::size_t member = 0; member < cluster.size(); ++member) {
      const Complex own = modes[cluster[member]].eigenvalue;
      for (int other = 0; other < std::ssize(modes); ++other) {
        if (taken[other] || magnitude(modes[other].eigenvalue - own) > gap * magnitude(own)) continue;
        taken[other] = true;
        cluster.push_back(other);
      }
    }
  }
  return clusters;
}

/// Some steps for one cluster, on one pencil.
class Round {
 public:
  enum class End { converged, moved, slow };

  Round(const Setting& setting, Shift& shift, std::vector<Mode>& cluster,
        const std::vector<const Mode*>& neighbours)
      : setting_(setting),
        shift_(shift),
        cluster_(cluster),
        pencil_(setting, shift, mean_eigenvalue(cluster)) {
    for (const Mode& mode : cluster) extend(basis_, mode.state.copy());
    cluster.resize(basis_.size());
    for (const Mode* mode : neighbours) extend(basis_, mode->state.copy());
  }

  End run() {
    for (int step = 0; step < steps_per_round; ++step) {
      project();
      follow_modes();
      // Before its first correction, a mode may have the field that another frequency left on lossy metal.
      const bool holds = pencil_.holds_at(mean_eigenvalue(cluster_));
      if (!holds && step > 0) return End::moved;
      if (add_corrections() && holds) return End::converged;
    }
    return End::slow;
  }

  void finish(std::vector<CorrectedMode>& all) {
    for (const std::vector<int>& copies : clusters_of(cluster_, degenerate_gap)) {
      if (copies.size() > 1) make_standing(copies);
      for (std::size_t n = 0; n < copies.size(); ++n) {
        State& state = cluster_[copies[n]].state;
        const Pencil::Weights mass = pencil_.mass_at(cluster_[copies[n]].eigenvalue);
        const State heavy = pencil_.apply(mass, state);
        for (const int earlier : std::span(copies).first(n))
          state.add(-deck::eps0 / 2 * product(cluster_[earlier].state, heavy), cluster_[earlier].state);
        state.scale(1 / square_root(deck::eps0 / 2 * product(state, pencil_.apply(mass, state))));
      }
    }
    for (Mode& mode : cluster_) {
      const bool feels_pml = pencil_.feels_pml(mode);
      if (!feels_pml || !pencil_.belongs_to_pml(mode)) all.push_back({std::move(mode), feels_pml});
    }
  }

 private:
  /// Without conjugates, so that an eigenvalue's error is the square of its field's.
  void project() {
    const int known = projections_[0].rows;
    const int size = static_cast<int>(basis_.size());
    for (int node = 0; node < Pencil::nodes; ++node) {
      Pencil::Weights alone{};
      alone[node] = 1;
      HostMatrix grown(size, size);
      for (int n = 0; n < size; ++n) {
        const std::vector<Complex> column =
            n < known ? std::vector<Complex>{}
                      : products(std::span(basis_).first(n + 1), pencil_.apply(alone, basis_[n]), false);
        for (int other = 0; other <= n; ++other)
          grown(n, other) = grown(other, n) = n < known ? projections_[node](other, n) : column[other];
      }
      projections_[node] = std::move(grown);
    }
  }

  HostMatrix projected(const Pencil::Weights& weights) const {
    HostMatrix sum(projections_[0].rows, projections_[0].rows);
    for (int node = 0; node < Pencil::nodes; ++node) {
      for (std::size_t i = 0; i < sum.values.size(); ++i)
        sum.values[i] += weights[node] * projections_[node].values[i];
    }
    return sum;
  }

  /// Takes the Ritz pairs that are most like the modes with which the basis began.
  void follow_modes() {
    constexpr int newton_steps = 3;
    const std::size_t size = basis_.size();
    for (int step = 0; step < newton_steps; ++step) {
      const Complex mean = mean_eigenvalue(cluster_);
      const HostMatrix mass = projected(pencil_.mass_at(mean));
      HostMatrix matrix = projected(pencil_.value_at(mean));
      // The matrix itself is singular once the mode is found.
      const Complex offset{0, -cluster_gap * magnitude(mean)};
      for (std::size_t i = 0; i < matrix.values.size(); ++i) matrix.values[i] -= offset * mass.values[i];
      const EigenPairs pairs = eigen_pairs(oth::solve(std::move(matrix), mass));
      std::vector<int> order(size);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, std::greater{}, [&](int pair) {
        double likeness = 0;
        for (int n = 0; n < std::ssize(cluster_); ++n) likeness += abs2(pairs.vectors(pair, n));
        return likeness;
      });
      for (std::size_t n = 0; n < cluster_.size(); ++n) {
        cluster_[n].eigenvalue = mean + offset + 1 / pairs.values[order[n]];
        if (step + 1 == newton_steps)
          cluster_[n].state =
              weighted_sum(std::span(pairs.vectors.values).subspan(order[n] * size, size), basis_);
      }
    }
  }

  /// Returns whether none was needed.
  bool add_corrections() {
    std::vector<State> own;
    for (const Mode& mode : cluster_) extend(own, mode.state.copy());
    bool converged = true;
    for (const auto& [eigenvalue, state] : cluster_) {
      const State residual = pencil_.apply(pencil_.value_at(eigenvalue), state);
      State correction = shift_.solve(residual.copy());
      const Complex mass = product(state, pencil_.apply(pencil_.mass_at(eigenvalue), state));
      const double error = magnitude(product(residual, correction) / mass);
      orthogonalise(correction, own);
      if (correction.length() <= setting_.tolerance() &&
          error <= std::max(decay_error * eigenvalue.im, least_decay / 10 * eigenvalue.re))
        continue;
      converged = false;
      extend(basis_, std::move(correction));
    }
    return converged;
  }

  /// Copies of a mode can be mixed into waves that turn. Those whose products with real fields are real
  /// stand.
  void make_standing(const std::vector<int>& copies) {
    const int count = static_cast<int>(copies.size());
    std::vector<State> states;
    states.reserve(count);
    for (const int copy : copies) states.push_back(std::move(cluster_[copy].state));
    HostMatrix readings(count, count);
    for (int probe = 0; probe < count; ++probe) {
      const std::vector<Complex> column = products(states, shift_.random_state(probe), false);
      for (int n = 0; n < count; ++n) readings(n, probe) = column[n];
    }
    HostMatrix weights = inverse(std::move(readings));
    for (int n = 0; n < count; ++n)
      cluster_[copies[n]].state = weighted_sum({&weights(n, 0), copies.size()}, states);
  }

  const Setting& setting_;
  Shift& shift_;
  std::vector<Mode>& cluster_;
  Pencil pencil_;
  std::vector<State> basis_;
  std::array<HostMatrix, Pencil::nodes> projections_;
};

/// They span most of what is wrong with the cluster's fields.
std::vector<const Mode*> neighbours_of(const std::vector<int>& members, const std::vector<Mode>& modes) {
  std::vector<const Mode*> others;
  for (int n = 0; n < std::ssize(modes); ++n) {
    if (std::ranges::count(members, n) == 0) others.push_back(&modes[n]);
  }
  std::ranges::sort(others, {}, [&](const Mode* mode) {
    return magnitude(mode->eigenvalue - modes[members[0]].eigenvalue);
  });
  others.resize(std::min(others.size(), most_neighbours));
  return others;
}

}  // namespace

Corrected correct(Setting& setting, std::unique_ptr<Shift>& shift, const std::vector<Mode>& modes) {
  Corrected corrected;
  const double reach = setting.open() ? open_reach : closed_reach;
  for (const std::vector<int>& members : clusters_of(modes, cluster_gap)) {
    std::vector<Mode> cluster;
    cluster.reserve(members.size());
    for (const int member : members)
      cluster.push_back({modes[member].eigenvalue, modes[member].state.copy()});
    const std::vector<const Mode*> neighbours = neighbours_of(members, modes);
    Round::End end = Round::End::moved;
    // A mode that leaves the range was an artefact of the materials' slopes at the shift.
    for (int number = 0; end != Round::End::converged && setting.covers(mean_eigenvalue(cluster)); ++number) {
      const double hz = frequency_of(mean_eigenvalue(cluster)).re;
      if (number == most_rounds) {
        corrected.failures.push_back(hz);
        break;
      }
      const double distance = std::abs(std::log(hz / shift->hz()));
      if (distance > (end == Round::End::slow ? cluster_gap : std::log(reach))) {
        shift.reset();
        shift = std::make_unique<Shift>(setting, hz);
      }
      Round round(setting, *shift, cluster, neighbours);
      end = round.run();
      if (end == Round::End::converged) round.finish(corrected.modes);
    }
  }
  return corrected;
}

}  // namespace oth::eigenmodes
