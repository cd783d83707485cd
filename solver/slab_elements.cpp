#include "solver/slab_elements.hpp"

#include "blas/dense.hpp"
#include "blas/launch.hpp"
#include "solver/slab_kernels.hpp"

namespace oth {

SlabElements::SlabElements(const Device& device, const FieldLayout& layout, std::span<const RankOne> elements,
                           const DirectInverse& open, bool transposed)
    : elements_(device, layout, elements), field_size_(layout.size()) {
  const int count = elements_.count();
  if (count == 0) return;
  responses_ = Vector(device, count * field_size_);
  const auto response = [&](int n) { return responses_.data() + n * field_size_; };
  for (int n = 0; n < count; ++n) {
    std::vector<Complex> unit(count);
    unit[n] = 1;
    elements_.values().upload(unit);
    elements_.spread(1, response(n));
  }
  for (int n = 0; n < count; n += FrontVectors::most)
    open.solve(response(n), field_size_, std::min(count - n, FrontVectors::most), transposed);

  HostMatrix coupling(count, count);
  for (int column = 0; column < count; ++column) {
    elements_.measure(response(column));
    const std::vector<Complex> values = elements_.values().to_host();
    for (int row = 0; row < count; ++row) coupling(row, column) = values[row] + (row == column ? 1 : 0);
  }
  const HostMatrix weights = transpose(inverse(std::move(coupling)));
  weights_ = {device, weights.values};
  shares_ = Vector(device, count);
}

void SlabElements::close(Complex* field) const {
  const int count = elements_.count();
  if (count == 0) return;
  const Device& device = responses_.device();
  elements_.measure(field);
  shares_.zero();
  for_each(device, Index{count},
           kernels::AddColumns{1, weights_.data(), count, count, elements_.values().data(), shares_.data()});
  for_each(device, field_size_,
           kernels::AddColumns{-1, responses_.data(), field_size_, count, shares_.data(), field});
}

}  // namespace oth
