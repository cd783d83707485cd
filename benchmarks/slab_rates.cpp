#include "benchmarks/slab_rates.hpp"

#include "blas/stopwatch.hpp"
#include "reduced/reduced_kernels.hpp"
#include "solver/term_plans.hpp"

namespace oth::benchmarks {
namespace {

template <class Work>
double median_seconds(const Device& device, const Work& work) {
  std::array<double, 3> times{};
  for (double& seconds : times) {
    device.synchronize();
    const Stopwatch watch;
    work();
    device.synchronize();
    seconds = watch.seconds();
  }
  std::ranges::sort(times);
  return times[1];
}

double copy_bandwidth(const Device& device) {
  const Vector from(device, Index{1} << 26);
  Vector to = from.like();
  const std::size_t bytes = from.size() * sizeof(Complex);
  return 2.0 * bytes / median_seconds(device, [&] { device.backend().copy(to.data(), from.data(), bytes); });
}

}  // namespace

SlabRates slab_rates(const Device& device, const System& system) {
  const double copy = copy_bandwidth(device);
  const Structure structure(device, system, find_layers(system));
  const SlabForm form = slab_form(structure, structure.nodes, 2);
  const GridShape shape = padded_shape(system, structure.layers, form.padding);
  const DissectionSize size = dissection_size(shape);

  // As in a sweep, the factors take the memory of those before them.
  auto term = std::make_unique<SlabTerm>(structure, form);
  const double factoring =
      median_seconds(device, [&] { term = std::make_unique<SlabTerm>(structure, form, term->inverse()); });

  Vector in = structure.allocate();
  Vector out = in.like();
  for_each(device, structure.layout.lattice(),
           kernels::FillRoughField{bodies_of(structure, role::dielectric | role::conductor), {}, in.data()});
  const double applying = median_seconds(device, [&] { term->apply(in, out); });
  return {
      shape.cells, size.flops, size.unsymmetric_flops, factoring, size.entries * entry_bytes(form.precision),
      applying,    copy};
}

}  // namespace oth::benchmarks
