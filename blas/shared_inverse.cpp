#include "blas/shared_inverse.hpp"

#include <utility>

#include "blas/errors.hpp"
#include "blas/launch.hpp"
#include "blas/level1_kernels.hpp"
#include "blas/shared_inverse_kernels.hpp"
#include "blas/zgemm.hpp"

// Gauss-Jordan elimination in place, by panels of rows. In y = M x, a step solves the panel's rows for as
// many of the unknowns and puts those into all other rows. Pivots are sought along the rows, within one rank.

namespace oth {
namespace {

/// The host's work grows with this, and the device's memory traffic falls.
constexpr Index panel_rows = 48;
constexpr Index updated_rows = 256;

}  // namespace

struct SharedInverse::Panel {
  /// Empty if the matrix is singular.
  std::vector<int> columns;
  /// What the panel's rows become.
  std::vector<Complex> rows;
};

SharedInverse::SharedInverse(Vector rows, int order)
    : device_(rows.device()),
      order_(order),
      shares_(even_shares({0, order}, device_.ranks().count())),
      own_(shares_[device_.ranks().rank()]),
      rows_(std::move(rows)),
      permuted_(device_, order),
      product_(device_, order) {
  const Ranks& ranks = device_.ranks();
  std::vector<int> pivots;
  for (int owner = 0; owner < ranks.count(); ++owner) {
    for (Index first = shares_[owner].first; first < shares_[owner].last; first += panel_rows) {
      const IndexRange step = IndexRange{first, first + panel_rows}.within(shares_[owner]);
      Panel panel = owner == ranks.rank() ? pivot_on(step, pivots) : Panel{};
      ranks.broadcast(panel.columns, owner);
      if (panel.columns.empty()) throw SingularMatrix("a dense block is singular");
      ranks.broadcast(panel.rows, owner);
      eliminate(step, panel);
      pivots.insert(pivots.end(), panel.columns.begin(), panel.columns.end());
    }
  }
  pivots_ = {device_, pivots};
}

SharedInverse::Panel SharedInverse::pivot_on(const IndexRange& rows,
                                             const std::vector<int>& used_columns) const {
  const int count = static_cast<int>(rows.size());
  HostMatrix panel(count, order_);
  rows_.download(panel.values, (rows.first - own_.first) * order_);
  HostMatrix unused = panel;
  for (int i = 0; i < count; ++i) {
    for (const int column : used_columns) unused(i, column) = {};
  }
  try {
    std::vector<int> columns = pivot_columns(std::move(unused));
    HostMatrix block(count, count);
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j < count; ++j) block(i, j) = -std::exchange(panel(i, columns[j]), i == j ? -1 : 0);
    }
    return {std::move(columns), oth::solve(std::move(block), std::move(panel)).values};
  } catch (const SingularMatrix&) {
    return {};
  }
}

void SharedInverse::eliminate(const IndexRange& rows, const Panel& panel) {
  const Index count = rows.size();
  const Buffer<int> columns(device_, panel.columns);
  const Vector solved(device_, panel.rows);
  Vector factors = Vector::uninitialised(device_, own_.size() * count);
  Vector update = Vector::uninitialised(device_, std::min(updated_rows, own_.size()) * order_);
  for_each(device_, factors.size(),
           kernels::TakeColumns{columns.data(), count, order_, rows_.data(), factors.data()});
  for (Index first = 0; first < own_.size(); first += updated_rows) {
    const Index height = std::min(updated_rows, own_.size() - first);
    zgemm(device_, {height,
                    order_,
                    count,
                    {factors.data() + first * count, count},
                    {solved.data(), order_},
                    {update.data(), order_}});
    for_each(device_, height * order_, kernels::Zaxpy{1, update.data(), rows_.data() + first * order_});
  }
  if (own_.contains(rows.first)) rows_.upload(panel.rows, (rows.first - own_.first) * order_);
}

void SharedInverse::solve(Vector& x) const {
  for_each(device_, Index{order_}, kernels::Permute{pivots_.data(), x.data(), permuted_.data()});
  Complex* const mine = product_.data() + own_.first;
  // Our own kernel is made for products with many columns.
  zgemm(device_, {own_.size(), 1, order_, {rows_.data(), order_}, {permuted_.data(), 1}, {mine, 1}},
        GemmEngine::cublas);
  redistribute(device_, mine, shares_, product_.data(), Shares(shares_.size(), {0, order_}), sizeof(Complex));
  for_each(device_, Index{order_}, kernels::Permute{pivots_.data(), product_.data(), x.data()});
}

}  // namespace oth
