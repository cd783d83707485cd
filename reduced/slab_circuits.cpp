#include "reduced/slab_circuits.hpp"

#include "blas/dense.hpp"
#include "blas/launch.hpp"
#include "blas/level1_kernels.hpp"
#include "reduced/dense_block_kernels.hpp"
#include "reduced/slab_kernels.hpp"

namespace oth {

SlabCircuits::SlabCircuits(const Device& device, const FieldLayout& layout, std::span<const Circuit> circuits,
                           const std::vector<Index>& positions, const DirectInverse& open, bool transposed)
    : open_(open),
      transposed_(transposed),
      field_size_(layout.size()),
      taps_(device, layout, circuits),
      positions_(device, positions),
      responses_(device, (keeps_responses() ? taps_.rows() : FrontVectors::most) * field_size_),
      inverse_(inverted_coupling(circuits)) {}

SparseMatrix SlabCircuits::inverted_coupling(std::span<const Circuit> circuits) {
  const int order = taps_.rows();
  HostMatrix coupling(order, order);
  for (int first = 0; first < order; first += FrontVectors::most) {
    const int count = std::min(order - first, FrontVectors::most);
    if (!keeps_responses()) responses_.zero();
    Complex* const fields = responses_.data() + (keeps_responses() ? first : 0) * field_size_;
    for (int n = 0; n < count; ++n) {
      std::vector<Complex> unit(order);
      unit[first + n] = 1;
      taps_.values().upload(unit);
      taps_.spread(1, fields + n * field_size_);
    }
    open_.solve(fields, field_size_, count, transposed_);
    for (int n = 0; n < count; ++n) {
      taps_.read(fields + n * field_size_);
      for (int row = 0; const Complex& value : taps_.values().to_host()) coupling(row++, first + n) = -value;
    }
  }
  for (int first = 0; const Circuit& circuit : circuits) {
    for (Index i = 0; i < std::ssize(circuit.impedance); ++i)
      coupling(first + static_cast<int>(i / circuit.rows), first + static_cast<int>(i % circuit.rows)) -=
          circuit.impedance[i];
    first += circuit.rows;
  }
  std::vector<SparseMatrix::Entry> entries;
  for (const Complex& value : inverse(std::move(coupling)).values)
    entries.push_back({std::ssize(entries) / order, std::ssize(entries) % order, value});
  return {positions_.device(), std::move(entries)};
}

void SlabCircuits::close(const Block& block) const {
  const Device& device = positions_.device();
  const Index order = taps_.rows();
  if (!keeps_responses()) responses_.zero();
  for (int n = 0; n < block.count; ++n) {
    Complex* const field = block.fields + n * block.stride;
    for_each(device, order,
             kernels::GatherRows{positions_.data(), block.residuals + n * block.size, taps_.values().data()});
    taps_.add_reading(1, field);
    if (block.held != nullptr) taps_.add_reading(-1, block.held + n * block.stride);
    taps_.multiply(inverse_);
    const Complex* const currents = taps_.values().data();
    for_each(device, order,
             kernels::ScatterRows{positions_.data(), currents, block.currents + n * block.size});
    if (keeps_responses()) {
      for_each(device, field_size_,
               kernels::AddColumns{responses_.data(), field_size_, taps_.rows(), currents, field});
    } else {
      taps_.spread(1, responses_.data() + n * field_size_);
    }
  }
  if (keeps_responses()) return;
  open_.solve(responses_.data(), field_size_, block.count, transposed_);
  for (int n = 0; n < block.count; ++n)
    for_each(device, field_size_,
             kernels::Zaxpy{1, responses_.data() + n * field_size_, block.fields + n * block.stride});
}

void SlabCircuits::spread(const Complex* currents, Complex* field) const {
  for_each(positions_.device(), positions_.size(),
           kernels::GatherRows{positions_.data(), currents, taps_.values().data()});
  taps_.spread(1, field);
}

}  // namespace oth
