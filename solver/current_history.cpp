#include "solver/current_history.hpp"

#include <algorithm>

namespace oth {
namespace {

/// Of a current that has a norm of 1. Less than this is the error of its solve.
constexpr double least_news = 1e-8;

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
  entries_.push_back({source, wavenumber, currents.copy_to(currents.device())});
}

double CurrentHistory::bytes() const {
  return entries_.empty() ? 0 : 1.0 * entries_.size() * entries_.front().currents.size() * sizeof(Complex);
}

std::vector<Vector> CurrentHistory::basis(std::span<const int> sources, double wavenumber) const {
  std::vector<const Entry*> nearest;
  for (const Entry& entry : entries_) {
    if (entry.wavenumber != wavenumber) nearest.push_back(&entry);
  }
  std::ranges::sort(nearest, {}, [&](const Entry* entry) {
    return std::tuple(std::ranges::find(sources, entry->source) == sources.end(),
                      std::abs(entry->wavenumber - wavenumber), entry->wavenumber, entry->source);
  });
  nearest.resize(std::min<std::size_t>(nearest.size(), most_used));
  std::vector<Vector> basis;
  for (const Entry* entry : nearest) {
    Vector next = entry->currents.copy_to(entry->currents.device());
    const double before = norm(next);
    for (const Vector& earlier : basis) zaxpy(-zdotc(earlier, next), earlier, next);
    const double left = norm(next);
    if (!(left > least_news * before)) continue;
    zscal(1 / left, next);
    basis.push_back(std::move(next));
  }
  return basis;
}

Projected::Projected(const std::vector<Vector>& basis, const LinearOperator& matrix, bool symmetric)
    : basis_(basis), symmetric_(symmetric), matrix_(std::ssize(basis), std::ssize(basis)) {
  Vector image = basis.front().like();
  for (int column = 0; column < matrix_.columns; ++column) {
    matrix.apply(basis[column], image);
    for (int row = 0; row < matrix_.rows; ++row)
      matrix_(row, column) = symmetric && row < column ? matrix_(column, row) : tested(row, image);
  }
}

/// Without the conjugate, a symmetric system's port parameters err only by the square of the currents' error.
Complex Projected::tested(int row, const Vector& y) const {
  return symmetric_ ? zdotu(basis_[row], y) : zdotc(basis_[row], y);
}

void Projected::solve(const Vector& b, Vector& x) const {
  HostMatrix sources(matrix_.rows, 1);
  for (int row = 0; row < matrix_.rows; ++row) sources(row, 0) = tested(row, b);
  const HostMatrix weights = oth::solve(matrix_, std::move(sources));
  x.zero();
  for (int row = 0; row < matrix_.rows; ++row) zaxpy(weights(row, 0), basis_[row], x);
}

}  // namespace oth
