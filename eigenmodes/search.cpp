// Block Arnoldi on the inverse times the mass, with thick restarts. It grows by the residuals of the pairs
// that are still wanted, so a mode that has converged costs no more solves.
#include "eigenmodes/search.hpp"

#include <algorithm>

#include "blas/dense.hpp"

namespace oth::eigenmodes {
namespace {

/// Of a Ritz pair, against its value. The correction of each mode does the rest.
constexpr double found_residual = 1e-3;
/// Of the other pairs. Far below the first mode, all modes are a tiny residual of the static fields at first.
constexpr double exact_residual = 1e-11;
/// After so many steps, a mode within the range has shown itself.
constexpr int steps_to_exhaust = 16;
constexpr int most_steps = 80;
constexpr int most_pml_modes = 40;

int kept_at_restart(int wanted) { return 2 * wanted + 8; }
int largest_basis(int wanted) { return 4 * wanted + 18; }

class Search {
 public:
  Search(const Setting& setting, Shift& shift)
      : setting_(setting),
        shift_(shift),
        centre_(eigenvalue_at(shift.hz())),
        pencil_(setting, shift, centre_),
        wanted_(setting.request().count) {}

  Found run() {
    // A basis holds no more copies of a degenerate mode than it starts with.
    for (int number = 0; number <= wanted_; ++number)
      extend(basis_, shift_.solve(shift_.random_state(number)));
    if (basis_.empty()) return {};
    for (int step = 1;; ++step) {
      add_images();
      const std::vector<RitzPair> pairs = ranked_pairs();
      const int candidates = std::min<int>(std::ranges::count(pairs, true, &RitzPair::in_range), wanted_);
      std::vector<State> residuals;
      std::vector<const RitzPair*> settled;
      for (int n = 0; n < std::ssize(pairs) && (n <= wanted_ || residuals.empty()); ++n) {
        State residual = weighted_sum(pairs[n].weights, images_);
        residual.add(-pairs[n].value, weighted_sum(pairs[n].weights, basis_));
        const double allowed = pairs[n].in_range ? found_residual : exact_residual;
        if (residual.length() > allowed * magnitude(pairs[n].value)) {
          residuals.push_back(std::move(residual));
        } else if (n < candidates) {
          settled.push_back(&pairs[n]);
        }
      }
      const bool exhausted = step >= steps_to_exhaust || residuals.empty();
      const bool done = std::ssize(settled) == candidates && (candidates == wanted_ || exhausted);
      if (done || step == most_steps) {
        std::vector<Mode> modes = true_modes(settled);
        const int false_ones = static_cast<int>(settled.size() - modes.size());
        const int count = setting_.request().count;
        if (std::ssize(modes) >= count || candidates < wanted_ || step == most_steps ||
            false_ones > most_pml_modes) {
          modes.resize(std::min<std::size_t>(modes.size(), count));
          return {std::move(modes), done && (false_ones <= most_pml_modes)};
        }
        wanted_ = count + false_ones;
      }
      if (std::ssize(basis_) + std::ssize(residuals) > largest_basis(wanted_)) restart(pairs);
      for (State& residual : residuals) extend(basis_, std::move(residual));
    }
  }

 private:
  struct RitzPair {
    Complex value;
    Complex eigenvalue;
    bool in_range = false;
    /// Of length 1.
    std::vector<Complex> weights;
  };

  /// The circuits' rows are taken times the eigenvalue. That makes a capacitance linear in it, which
  /// otherwise would seem to resonate at twice the shift's.
  State mass_times(const State& state) const {
    State result = pencil_.apply(pencil_.mass_at(centre_), state);
    if (state.currents.empty()) return result;
    const State rows = pencil_.apply(pencil_.value_at(centre_), state);
    for (std::size_t row = 0; row < rows.currents.size(); ++row)
      result.currents[row] -= rows.currents[row] / centre_;
    return result;
  }

  void add_images() {
    const int known = static_cast<int>(images_.size());
    const int size = static_cast<int>(basis_.size());
    HostMatrix grown(size, size);
    for (int row = 0; row < known; ++row) {
      for (int column = 0; column < known; ++column) grown(row, column) = projection_(row, column);
    }
    for (int n = known; n < size; ++n) {
      const std::vector<Complex> row = products(std::span(images_).first(known), basis_[n], true);
      for (int other = 0; other < known; ++other) grown(n, other) = conj(row[other]);
      images_.push_back(shift_.solve(mass_times(basis_[n])));
      const std::vector<Complex> column = products(basis_, images_[n], true);
      for (int other = 0; other < size; ++other) grown(other, n) = column[other];
    }
    projection_ = std::move(grown);
  }

  /// Those in the range first, and the nearest of each kind first.
  std::vector<RitzPair> ranked_pairs() const {
    const EigenPairs solved = eigen_pairs(projection_);
    std::vector<RitzPair> pairs;
    for (int n = 0; n < projection_.rows; ++n) {
      if (solved.values[n] == 0) continue;
      const Complex eigenvalue = shift_.eigenvalue() + 1 / solved.values[n];
      const auto row =
          std::span(solved.vectors.values).subspan(Index{n} * projection_.rows, projection_.rows);
      pairs.push_back({solved.values[n], eigenvalue, setting_.covers(eigenvalue), {row.begin(), row.end()}});
    }
    std::ranges::sort(pairs, {}, [&](const RitzPair& pair) {
      return std::pair(!pair.in_range, magnitude(frequency_of(pair.eigenvalue) - shift_.hz()));
    });
    return pairs;
  }

  std::vector<Mode> true_modes(const std::vector<const RitzPair*>& pairs) const {
    std::vector<Mode> modes;
    for (const RitzPair* pair : pairs) {
      Mode mode{pair->eigenvalue, weighted_sum(pair->weights, images_)};
      mode.state.scale(1 / pair->value);
      if (!pencil_.belongs_to_pml(mode)) modes.push_back(std::move(mode));
    }
    return modes;
  }

  /// Beside the wanted pairs it keeps the strongest, such as static fields, which would soon be back.
  void restart(std::vector<RitzPair> pairs) {
    std::ranges::sort(pairs.begin() + std::min<Index>(wanted_ + 2, std::ssize(pairs)), pairs.end(), {},
                      [](const RitzPair& pair) { return -magnitude(pair.value); });
    const int size = projection_.rows;
    const int kept = std::min<int>(kept_at_restart(wanted_), std::ssize(pairs));
    HostMatrix weights(kept, size);
    for (int n = 0; n < kept; ++n) std::ranges::copy(pairs[n].weights, &weights(n, 0));
    orthonormalise_rows(weights);
    for (std::vector<State>* states : {&basis_, &images_}) {
      std::vector<State> fewer;
      fewer.reserve(kept);
      for (int n = 0; n < kept; ++n)
        fewer.push_back(weighted_sum({&weights(n, 0), std::size_t(size)}, *states));
      *states = std::move(fewer);
    }
    projection_ = HostMatrix(kept, kept);
    for (int n = 0; n < kept; ++n) {
      const std::vector<Complex> column = products(basis_, images_[n], true);
      for (int other = 0; other < kept; ++other) projection_(other, n) = column[other];
    }
  }

  static void orthonormalise_rows(HostMatrix& matrix) {
    const auto overlap = [&](int a, int b) {
      Complex sum;
      for (int i = 0; i < matrix.columns; ++i) sum += conj(matrix(a, i)) * matrix(b, i);
      return sum;
    };
    for (int row = 0; row < matrix.rows; ++row) {
      for (int visit = 0; visit < 2 * row; ++visit) {
        const Complex part = overlap(visit % row, row);
        for (int i = 0; i < matrix.columns; ++i) matrix(row, i) -= part * matrix(visit % row, i);
      }
      const double factor = 1 / std::sqrt(overlap(row, row).re);
      for (int i = 0; i < matrix.columns; ++i) matrix(row, i) *= factor;
    }
  }

  const Setting& setting_;
  Shift& shift_;
  double centre_;
  Pencil pencil_;
  /// With the modes of the PML that are known to lie among them.
  int wanted_;
  std::vector<State> basis_;
  /// The inverse times the mass times each of those, and their products with the basis.
  std::vector<State> images_;
  HostMatrix projection_;
};

}  // namespace

Found search(const Setting& setting, Shift& shift) { return Search(setting, shift).run(); }

int fields_in_search(int count) { return 2 * largest_basis(count) + kept_at_restart(count) + count + 1; }

}  // namespace oth::eigenmodes
