#include "cluster/machine.hpp"

#include <sched.h>

#include <cstdlib>
#include <utility>

#include "app/folder_lock.hpp"
#include "app/outcome.hpp"
#include "blas/control_groups.hpp"
#include "blas/errors.hpp"
#include "cluster/cuda_support.hpp"
#include "results/text.hpp"

namespace oth::mpi {
namespace {

/// A launcher that gives each rank its own card shows it as card 0, and then this is 0 too.
int gpu_of_rank(const Ranks& node, const Options& options) {
  if (options.gpu_ordinal) return *options.gpu_ordinal;
  if (!options.needs_device() || options.processor == Options::Processor::cpu) return 0;
  return node.rank() % std::max(Device::gpu_count(), 1);
}

/// Each core counts equally for the ranks that may run on it.
int share_of_cores(const Ranks& node) {
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  const std::vector<cpu_set_t> all = node.all_gather(own);
  double cores = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &own)) continue;
    cores += 1.0 / std::ranges::count_if(all, [&](const cpu_set_t& set) { return CPU_ISSET(core, &set); });
  }
  return std::max(static_cast<int>(cores + 1e-6), 1);
}

/// Throws on every rank the failure of the first that has one.
void share_failure(const Ranks& ranks, Outcome outcome) {
  const std::vector<ExitStatus> statuses = ranks.all_gather(outcome.status);
  for (int rank = 0; rank < ranks.count(); ++rank) {
    if (statuses[rank] == ExitStatus::success) continue;
    outcome.message = rank_name(ranks.rank()) + ": " + outcome.message;
    ranks.broadcast(outcome.message, rank);
    throw Failure({statuses[rank], outcome.message});
  }
}

/// The ranks of a group weigh the methods by their device, and must come to the same choice.
void require_one_kind(const Ranks& ranks, const Device& device) {
  std::string first_name = device.name();
  Rates first = device.rates();
  ranks.broadcast(first_name);
  ranks.broadcast(first);
  share_failure(
      ranks, outcome_of([&] {
        const Rates own = device.rates();
        if (own.bytes_per_second == first.bytes_per_second &&
            own.flops_per_second == first.flops_per_second) {
          return ExitStatus::success;
        }
        throw ResourceError(fmt::format(
            "its device is {}, and that of rank 0 is {}. All need the same kind: -cpu uses no GPU, and "
            "-gpu tells why a rank has none",
            device.name(), first_name));
      }));
}

}  // namespace

std::string rank_name(int rank) { return fmt::format("rank {} on {}", rank, host_name()); }

Machine::Machine(const World& world, const Options& options, Console& console)
    : device_(options, gpu_of_rank(world.node(), options)) {
  const int cores = threads_within_quota(share_of_cores(world.node()), world.node().count());
  if (options.threads > 0 || std::getenv("OMP_NUM_THREADS") == nullptr) {
    set_cpu_threads(options.threads > 0 ? options.threads : cores);
  }
  resources_.ranks = world.all().count();
  resources_.host_bytes = world.all().min(1.0 * Device::cpu().free_bytes() / world.node().count());
  if (!options.needs_device()) return;
  share_device(world, console);
  if (resources_.is_gpu && !world.all().any(options.host_buffers || !cuda_aware()))
    gpu_for_messages_ = device_.get(console);
}

void Machine::prepare_thread() const {
  thread_local bool prepared = false;
  if (!gpu_for_messages_ || std::exchange(prepared, true)) return;
  // Any call makes the context current. If the GPU has failed, the solve reports it, and letters must still
  // go.
  outcome_of([&] {
    gpu_for_messages_->synchronize();
    return ExitStatus::success;
  });
}

void Machine::share_device(const World& world, Console& console) {
  share_failure(world.all(), outcome_of([&] {
                  device_.get(console);
                  return ExitStatus::success;
                }));
  const Device& device = device_.get(console);
  require_one_kind(world.all(), device);

  // By now every rank has started its GPU, which takes memory too.
  const std::size_t identity = std::hash<std::string>{}(device.identity());
  const auto sharers = std::ranges::count(world.node().all_gather(identity), identity);
  const std::size_t share = device.free_bytes() / sharers;
  if (sharers > 1) device.limit_memory(share);
  resources_.is_gpu = device.is_gpu();
  resources_.device_bytes = world.all().min(static_cast<double>(share));
}

std::string Machine::summary() const {
  std::string text = fmt::format("Ranks = {}", resources_.ranks);
  if (resources_.device_bytes == 0) return text;
  append(text, ", each with {} free on its {}", bytes_text(resources_.device_bytes),
         resources_.is_gpu ? "GPU" : "node");
  if (!resources_.is_gpu) return text;
  return text + (messages_reach_gpu() ? "; MPI is CUDA-aware" : "; messages pass through host buffers");
}

}  // namespace oth::mpi
