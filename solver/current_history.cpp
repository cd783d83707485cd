#include "solver/current_history.hpp"

#include <algorithm>
#include <ranges>

#include "blas/several_vectors.hpp"

namespace oth {
namespace {

/// Of a current that has a norm of 1. Less than this is the error of its solve.
constexpr double least_news = 1e-8;
/// Added to the diagonal of the overlaps, so that their rounding cannot break Cholesky's method. It leaves
/// the basis less orthogonal, and its span the same.
constexpr double overlap_shift = 1e-13;

}  // namespace

void CurrentHistory::prepare(const Box& box, double bytes, double vector_bytes) {
  if (box != box_) entries_.clear();
  box_ = box;
  const double vectors = box.empty() ? 0 : std::max(bytes / vector_bytes, 0.0);
  capacity_ = static_cast<int>(std::min<double>(std::max(vectors / 2, vectors - most_used), most_kept));
  while (std::ssize(entries_) > capacity_) entries_.pop_front();
}

void CurrentHistory::add(int source, double wavenumber, const Vector& currents) {
  if (capacity_ == 0) return;
  if (std::ssize(entries_) == capacity_) entries_.pop_front();
  entries_.push_back({source, wavenumber, currents.copy_to(currents.device()), {}});
  std::vector<const Vector*> all;
  for (const Entry& entry : entries_ | std::views::reverse) all.push_back(&entry.currents);
  entries_.back().overlaps = dot_products(all, currents, true);
}

Complex CurrentHistory::overlap(int x, int y) const {
  return (x <= y ? entries_[y].overlaps[y - x] : conj(entries_[x].overlaps[x - y])) /
         (norm_of(x) * norm_of(y));
}

double CurrentHistory::bytes() const {
  return entries_.empty() ? 0 : 1.0 * entries_.size() * entries_.front().currents.size() * sizeof(Complex);
}

double CurrentHistory::gap_to(double wavenumber) const {
  double gap = HUGE_VAL;
  for (const Entry& entry : entries_) {
    if (entry.wavenumber != wavenumber)
      gap = std::min(gap, std::abs(std::log(entry.wavenumber / wavenumber)));
  }
  return gap;
}

std::vector<Vector> CurrentHistory::basis(std::span<const int> sources, double wavenumber) const {
  std::vector<int> nearest;
  for (int n = 0; n < std::ssize(entries_); ++n) {
    if (entries_[n].wavenumber != wavenumber && norm_of(n) > 0) nearest.push_back(n);
  }
  std::ranges::sort(nearest, {}, [&](int n) {
    const Entry& entry = entries_[n];
    return std::tuple(std::ranges::find(sources, entry.source) == sources.end(),
                      std::abs(entry.wavenumber - wavenumber), entry.wavenumber, entry.source);
  });
  nearest.resize(std::min<std::size_t>(nearest.size(), most_used));

  // Cholesky's factor of the overlaps says how much of each earlier basis vector an entry holds.
  std::vector<Vector> basis;
  basis.reserve(nearest.size());
  std::vector<const Vector*> terms;
  std::vector<int> taken;
  HostMatrix factor(most_used, most_used);
  for (const int entry : nearest) {
    const int last = static_cast<int>(taken.size());
    double left = 1 + overlap_shift;
    for (int row = 0; row < last; ++row) {
      Complex share = overlap(taken[row], entry);
      for (int above = 0; above < row; ++above) share -= conj(factor(above, row)) * factor(above, last);
      factor(row, last) = share / factor(row, row);
      left -= abs2(factor(row, last));
    }
    const double pivot = std::sqrt(std::max(left, overlap_shift));
    factor(last, last) = pivot;
    std::vector<Complex> weights(last + 1, 1 / (norm_of(entry) * pivot));
    for (int row = 0; row < last; ++row) weights[row] = -factor(row, last) / pivot;
    terms.resize(last);
    terms.push_back(&entries_[entry].currents);
    Vector next = entries_[entry].currents.like();
    combine(weights, terms, next);
    if (!(norm(next) * pivot > least_news)) continue;
    terms.back() = &basis.emplace_back(std::move(next));
    taken.push_back(entry);
  }
  return basis;
}

// Without the conjugate, a symmetric system's port parameters err only by the square of the currents' error.
Projected::Projected(const std::vector<Vector>& basis, const LinearOperator& matrix, bool symmetric)
    : symmetric_(symmetric), matrix_(std::ssize(basis), std::ssize(basis)) {
  for (const Vector& vector : basis) basis_.push_back(&vector);
  Vector image = basis.front().like();
  for (int column = 0; column < matrix_.columns; ++column) {
    matrix.apply(basis[column], image);
    int row = symmetric ? column : 0;
    for (const Complex value : dot_products(std::span(basis_).subspan(row), image, !symmetric)) {
      if (symmetric) matrix_(column, row) = value;
      matrix_(row++, column) = value;
    }
  }
}

void Projected::solve(const Vector& b, Vector& x) const {
  HostMatrix sources(matrix_.rows, 1);
  sources.values = dot_products(basis_, b, !symmetric_);
  combine(oth::solve(matrix_, std::move(sources)).values, basis_, x);
}

}  // namespace oth
