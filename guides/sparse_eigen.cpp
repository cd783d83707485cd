#include "guides/sparse_eigen.hpp"

#include <Eigen/SparseLU>
#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>

#include "blas/dense.hpp"

namespace oth::model {
namespace {

template <class Scalar>
using Column = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

/// Starting from several vectors finds that many equal eigenvalues.
constexpr int block_size = 3;
constexpr int most_steps = 800;
constexpr int most_steps_from_a_start = 150;
constexpr double eigen_tolerance = 1e-9;
/// Of the sum of the magnitudes at one place: less than this is what rounding leaves of entries that cancel.
constexpr double cancelled_share = 1e-14;
/// Of the largest in its column. A smaller diagonal entry is no pivot, which spoils the ordering.
constexpr double least_pivot = 1e-3;

template <class Scalar>
Eigen::SparseMatrix<Scalar> shifted_matrix(int order, const std::vector<SparseEntry>& entries, double shift) {
  struct Sum {
    std::complex<double> value;
    double magnitude = 0;
  };
  std::vector<std::vector<std::pair<int, Sum>>> columns(order);
  for (const SparseEntry& entry : entries) {
    auto& column = columns[entry.column];
    const auto place = std::ranges::find(column, entry.row, &std::pair<int, Sum>::first);
    Sum& sum = (place == column.end() ? column.emplace_back(entry.row, Sum{}) : *place).second;
    sum.value += entry.value;
    sum.magnitude += std::abs(entry.value.real()) + std::abs(entry.value.imag());
  }
  std::vector<Eigen::Triplet<Scalar>> triplets;
  for (int column = 0; column < order; ++column) {
    triplets.emplace_back(column, column, -shift);
    for (const auto& [row, sum] : columns[column]) {
      if (std::abs(sum.value) <= cancelled_share * sum.magnitude) continue;
      if constexpr (std::is_same_v<Scalar, double>) {
        triplets.emplace_back(row, column, sum.value.real());
      } else {
        triplets.emplace_back(row, column, sum.value);
      }
    }
  }
  Eigen::SparseMatrix<Scalar> matrix(order, order);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

/// The pattern is nearly symmetric, so rows and columns are ordered alike, by minimum degree.
template <class Scalar>
class ShiftedInverse {
 public:
  ShiftedInverse(int order, const std::vector<SparseEntry>& entries, double shift) {
    const Eigen::SparseMatrix<Scalar> matrix = shifted_matrix<Scalar>(order, entries, shift);
    Eigen::AMDOrdering<int>()(matrix, ordering_);
    factors_.isSymmetric(true);
    factors_.setPivotThreshold(least_pivot);
    factors_.compute(ordering_.inverse() * Eigen::SparseMatrix<Scalar>(matrix * ordering_));
    if (factors_.info() != Eigen::Success) throw std::runtime_error("its matrix is singular");
  }

  Column<Scalar> operator()(const Column<Scalar>& in) const {
    return ordering_ * Column<Scalar>(factors_.solve(Column<Scalar>(ordering_.inverse() * in)));
  }

 private:
  Eigen::PermutationMatrix<Eigen::Dynamic> ordering_;
  Eigen::SparseLU<Eigen::SparseMatrix<Scalar>, Eigen::NaturalOrdering<int>> factors_;
};

/// Arnoldi's method, with a block of vectors taken one at a time.
template <class Scalar>
class KrylovSpace {
 public:
  explicit KrylovSpace(int order) : order_(order) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): results must repeat
    for (int n = 0; n < block_size; ++n) {
      Column<Scalar> start(order);
      for (Scalar& value : start) value = random() / 4294967296.0 - 0.5;
      append(std::move(start));
    }
  }

  explicit KrylovSpace(Column<Scalar> start) : order_(static_cast<int>(start.size())) {
    append(std::move(start));
  }

  int steps() const { return static_cast<int>(images_.size()); }
  bool exhausted() const { return images_.size() == basis_.size(); }
  void step(const ShiftedInverse<Scalar>& inverse) {
    images_.push_back(append(inverse(basis_[images_.size()])));
  }

  /// The operator in the basis of the vectors that it has been applied to.
  HostMatrix projection() const {
    HostMatrix matrix(steps(), steps());
    for (int column = 0; column < steps(); ++column) {
      for (int row = 0; row < std::min<int>(steps(), images_[column].size()); ++row)
        matrix(row, column) = images_[column][row];
    }
    return matrix;
  }

  /// Of the part of a combination's image that the projection misses.
  double residual(const Complex* combination) const {
    double sum = 0;
    for (std::size_t row = steps(); row < basis_.size(); ++row) {
      Complex missed;
      for (int column = 0; column < steps(); ++column) {
        if (row < images_[column].size()) missed += combination[column] * images_[column][row];
      }
      sum += abs2(missed);
    }
    return std::sqrt(sum);
  }

  std::vector<std::complex<double>> combined(const Complex* combination) const {
    std::vector<std::complex<double>> sum(order_);
    for (int n = 0; n < steps(); ++n)
      Eigen::VectorXcd::Map(sum.data(), order_) += to_std(combination[n]) * basis_[n];
    return sum;
  }

 private:
  /// Returns the vector's coordinates, and adds what is new in it to the basis.
  std::vector<Complex> append(Column<Scalar> vector) {
    std::vector<Complex> coordinates(basis_.size());
    const double before = vector.norm();
    for (int pass = 0; pass < 2; ++pass) {
      for (std::size_t n = 0; n < basis_.size(); ++n) {
        const Scalar share = basis_[n].dot(vector);
        coordinates[n] += Complex(share);
        vector -= share * basis_[n];
      }
    }
    const double left = vector.norm();
    if (std::ssize(basis_) == order_ || left < 1e-14 * before) return coordinates;
    basis_.emplace_back(vector / left);
    coordinates.emplace_back(left);
    return coordinates;
  }

  int order_;
  std::vector<Column<Scalar>> basis_;
  std::vector<std::vector<Complex>> images_;
};

/// Empty until all that are wanted have converged.
template <class Scalar>
std::vector<EigenPair> converged_pairs(const KrylovSpace<Scalar>& space, const EigenSearch& search) {
  const EigenPairs ritz = eigen_pairs(space.projection());
  std::vector<int> nearest(ritz.values.size());
  std::iota(nearest.begin(), nearest.end(), 0);
  std::ranges::sort(nearest, std::greater{}, [&](int n) { return abs2(ritz.values[n]); });
  std::vector<std::pair<std::complex<double>, const Complex*>> found;
  for (const int n : nearest) {
    const std::complex<double> value = search.shift + to_std(1 / ritz.values[n]);
    const Complex* combination = &ritz.vectors.values[static_cast<std::size_t>(n) * space.steps()];
    const double error = space.residual(combination) / magnitude(ritz.values[n]);
    // The next one need only be known well enough to be distinct.
    const bool distinct = std::ssize(found) >= search.count && !search.are_equal(value, found.back().first);
    if (distinct && error < std::abs((value - found.back().first) / (value - search.shift)) / 10) break;
    if (error > eigen_tolerance) return {};
    if (distinct) break;
    found.emplace_back(value, combination);
  }
  std::ranges::sort(found, std::greater{}, [](const auto& pair) { return pair.first.real(); });
  std::vector<EigenPair> pairs;
  pairs.reserve(found.size());
  for (const auto& [value, combination] : found) pairs.push_back({value, space.combined(combination)});
  return pairs;
}

template <class Scalar>
std::vector<EigenPair> search_in(int order, const std::vector<SparseEntry>& matrix,
                                 const EigenSearch& search) {
  const ShiftedInverse<Scalar> inverse(order, matrix, search.shift);
  KrylovSpace<Scalar> space(order);
  for (int steps = 15 + 6 * search.count; steps < most_steps && !space.exhausted(); steps += steps / 4) {
    while (space.steps() < steps && !space.exhausted()) space.step(inverse);
    std::vector<EigenPair> pairs = converged_pairs(space, search);
    if (std::ssize(pairs) >= search.count) return pairs;
  }
  throw std::runtime_error("the search for it did not converge");
}

template <class Scalar>
std::optional<EigenPair> search_from(const std::vector<SparseEntry>& matrix, double shift,
                                     Column<Scalar> start) {
  const ShiftedInverse<Scalar> inverse(static_cast<int>(start.size()), matrix, shift);
  KrylovSpace<Scalar> space(std::move(start));
  for (int steps = 3; steps < most_steps_from_a_start; steps += 1 + steps / 6) {
    while (space.steps() < steps && !space.exhausted()) space.step(inverse);
    const EigenPairs ritz = eigen_pairs(space.projection());
    // The start is the first vector of the basis.
    int best = 0;
    for (int n = 1; n < space.steps(); ++n) {
      if (abs2(ritz.vectors(0, n)) > abs2(ritz.vectors(0, best))) best = n;
    }
    const Complex* combination = &ritz.vectors.values[static_cast<std::size_t>(best) * space.steps()];
    if (space.residual(combination) <= eigen_tolerance * magnitude(ritz.values[best]))
      return EigenPair{shift + to_std(1 / ritz.values[best]), space.combined(combination)};
  }
  return {};
}

bool is_real(const std::vector<SparseEntry>& matrix) {
  return std::ranges::all_of(matrix, [](const SparseEntry& entry) { return entry.value.imag() == 0; });
}

}  // namespace

std::vector<EigenPair> eigenpairs_near(int order, const std::vector<SparseEntry>& matrix,
                                       const EigenSearch& search) {
  if (search.count > order)
    throw std::runtime_error("its mesh has only " + std::to_string(order) + " free edges");
  return is_real(matrix) ? search_in<double>(order, matrix, search)
                         : search_in<std::complex<double>>(order, matrix, search);
}

std::optional<EigenPair> eigenpair_like(const std::vector<SparseEntry>& matrix, double shift,
                                        const std::vector<std::complex<double>>& start) {
  const auto peak = std::ranges::max(start, {}, [](std::complex<double> value) { return std::norm(value); });
  const Eigen::VectorXcd scaled = Eigen::VectorXcd::Map(start.data(), std::ssize(start)) / peak;
  return is_real(matrix) ? search_from<double>(matrix, shift, scaled.real())
                         : search_from<std::complex<double>>(matrix, shift, scaled);
}

}  // namespace oth::model
