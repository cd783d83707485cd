#include "direct/fronts.hpp"

#include "direct/front_kernels.hpp"
#include "direct/host_factor_products.hpp"

namespace oth {
namespace {

using kernels::PanelRows;
using kernels::pivot_block;

struct OneThread {
  static constexpr int side = pivot_block, row = 0, rows = 1, column = 0, columns = 1;
  static int count(int order, int /*threads*/) { return order; }
  static void wait() {}
};

OTH_VECTORISED void invert_on_host(const PanelRows::Corner& block) {
  kernels::PivotExchange<pivot_block> exchange;
  kernels::invert_pivot_block(block, exchange, OneThread{});
}

void invert_pivot_blocks(const Device& device, int matrices, const PanelRows& rows) {
  const int order = rows.high - rows.low;
  device.run("InvertPivotBlocks", 0, 8.0 / 3 * matrices * order * order * order, [&] {
    if constexpr (built_with_cuda) {
      if (device.is_gpu()) return cuda::invert_pivot_blocks(device, matrices, order, rows);
    }
#pragma omp parallel for schedule(static) if (matrices > 1)
    for (int matrix = 0; matrix < matrices; ++matrix) invert_on_host(rows.corner(matrix));
  });
}

/// Halving makes most of the work a few deep products.
void triangularise_rows(const Device& device, const FrontBatch& batch, const PanelRows& rows) {
  const int count = rows.high - rows.low;
  const int width = batch.most_pivots + batch.most_rim;
  const double flops_per_pair = 8.0 * batch.count * width;
  if (count <= pivot_block) {
    invert_pivot_blocks(device, batch.count, rows);
    downdate(device, {batch.count, count, width}, count, flops_per_pair * count * count,
             kernels::ScaleRows{rows});
    return;
  }
  const int upper = (count / 2 + pivot_block - 1) / pivot_block * pivot_block;
  const PanelRows lower{rows.fronts, rows.panels, rows.low + upper, rows.high};
  triangularise_rows(device, batch, {rows.fronts, rows.panels, rows.low, lower.low});
  downdate(device, {batch.count, count - upper, width}, upper,
           flops_per_pair * upper * (count - upper) * (1 - 0.5 * count / width),
           kernels::UpdateRows{lower, rows.low});
  triangularise_rows(device, batch, lower);
}

template <class Stored>
void store_in(Buffer<Stored>& factors, const FrontBatch& batch, const Complex* panels) {
  const Device& device = factors.device();
  downdate(device, {batch.count, batch.most_pivots, batch.most_rim}, batch.most_pivots, 4 * batch.volumes[0],
           kernels::StoreMultipliers<Stored>{batch.fronts, panels, factors.data()});
  for_each_entry(device, {batch.count, batch.most_pivots, batch.most_pivots},
                 kernels::StoreTriangles<Stored>{batch.fronts, panels, factors.data()});
}

template <bool backward, class Stored>
void apply(const Buffer<Stored>& factors, const FrontBatch& batch, const FrontVectors& vectors) {
  const Device& device = factors.device();
  const char* const name = backward ? "FactorsBackward" : "FactorsForward";
  device.run(name, batch.entries * sizeof(Stored), 8 * batch.entries * vectors.count, [&] {
    if constexpr (built_with_cuda) {
      if (device.is_gpu()) return cuda::apply_factors<backward>(device, batch, factors.data(), vectors);
    }
    host::apply_factors<backward>(batch, factors.data(), vectors);
  });
}

}  // namespace

void FrontBatch::include(const Front& front) {
  ++count;
  most_pivots = std::max(most_pivots, front.pivots);
  most_rim = std::max(most_rim, front.rim);
  entries += front.factor_size();
  volumes[0] += 1.0 * front.pivots * front.pivots * front.rim;
  volumes[1] += 1.0 * front.pivots * front.rim * front.rim;
}

void triangularise(const Device& device, const FrontBatch& batch, Complex* panels) {
  if (batch.most_pivots > 0) triangularise_rows(device, batch, {batch.fronts, panels, 0, batch.most_pivots});
}

FrontFactors::FrontFactors(const Device& device, Index entries, Precision precision) {
  if (precision == Precision::full) {
    full_ = Vector::uninitialised(device, entries);
  } else {
    single_ = Buffer<ShortComplex>::uninitialised(device, entries);
  }
}

void FrontFactors::store(const FrontBatch& batch, const Complex* panels) {
  if (batch.most_pivots == 0) return;
  full_.empty() ? store_in(single_, batch, panels) : store_in(full_, batch, panels);
}

void FrontFactors::forward(const FrontBatch& batch, const FrontVectors& vectors) const {
  if (batch.most_pivots == 0) return;
  full_.empty() ? apply<false>(single_, batch, vectors) : apply<false>(full_, batch, vectors);
}

void FrontFactors::backward(const FrontBatch& batch, const FrontVectors& vectors) const {
  if (batch.most_pivots == 0) return;
  full_.empty() ? apply<true>(single_, batch, vectors) : apply<true>(full_, batch, vectors);
}

}  // namespace oth
