#include "solver/memory_need.hpp"

#include "blas/dense.hpp"
#include "solver/planner.hpp"
#include "solver/reduced_plan.hpp"

namespace oth {
namespace {

/// What a card of 80 GB has free once CUDA has started.
constexpr double usual_card_bytes = 84e9;

double common_bytes(const Costs& costs, bool magnetic, const SolverOptions& options) {
  return costs.system_bytes(magnetic, options.mode) +
         (options.preconditioner == Preconditioner::none ? 0 : costs.basis_bytes());
}

}  // namespace

MemoryNeed memory_need(const FieldLayout& whole, bool magnetic, const SolverOptions& options, int slabs) {
  const Costs costs{{}, false, whole.box, slabs};
  const Method method = first_method(options.method, true);
  const auto total = [&](double bytes) {
    return static_cast<std::size_t>(common_bytes(costs, magnetic, options) + bytes);
  };
  if (options.preconditioner == Preconditioner::none || options.preconditioner == Preconditioner::layered) {
    const bool layered = options.preconditioner == Preconditioner::layered;
    const std::size_t bytes = total(costs.whole_system_bytes(method, layered, true));
    return {bytes, bytes};
  }
  return {total(costs.inverse_bytes(whole.box.size(2))), total(most_reduced_bytes(costs, method))};
}

ExpectedMemory expected_memory(const System& system, const SolverOptions& options, int slabs,
                               const SweepSize& sweep) {
  SweepMemory memory{.size = sweep};
  Planner planner(system, options, memory);
  const Box& box = system.grid.layout().box;
  const Costs gpu{data_centre_gpu_rates, true, box, slabs};
  const Costs cpu{cpu_rates, false, box, slabs};
  const auto peak = [&](const Costs& costs, const Candidate& candidate) {
    return static_cast<std::size_t>(common_bytes(costs, system.map->magnetic(), options) + candidate.bytes +
                                    candidate.history_bytes);
  };
  const auto preferred = [&](const Costs& costs, double bytes) {
    return planner.preferred(costs, bytes - common_bytes(costs, system.map->magnetic(), options));
  };
  const Candidate on_gpu = preferred(gpu, usual_card_bytes);
  return {.on_gpu = peak(gpu, on_gpu),
          .on_cpu = peak(cpu, preferred(cpu, Device::cpu().free_bytes())),
          .starts_cusolver = on_gpu.starts_cusolver};
}

bool prefers_slab_term(const System& system, const SolverOptions& options, const SweepSize& sweep,
                       bool on_gpu, double free_bytes) {
  SweepMemory memory{.size = sweep};
  const Costs costs{on_gpu ? data_centre_gpu_rates : cpu_rates, on_gpu, system.grid.layout().box};
  const double room = free_bytes - common_bytes(costs, system.map->magnetic(), options);
  return Planner(system, options, memory).preferred(costs, room).preconditioner == Preconditioner::slab;
}

}  // namespace oth
