#include "cluster/plan.hpp"

#include <algorithm>

#include "app/forecast.hpp"
#include "blas/errors.hpp"
#include "physics/problem.hpp"
#include "results/text.hpp"

namespace oth::mpi {
namespace {

/// A smaller or thinner slab would spend more on its messages than it saves.
constexpr double least_gpu_slab_sites = 4e6;
constexpr double least_cpu_slab_sites = 1e5;
constexpr int least_slab_planes = 8;

/// The solves that can be under way at once. An adaptive sweep picks most frequencies one by one.
std::size_t parallel_solves(const Model& model) {
  const deck::Description& description = model.description();
  if (!description.has_source()) return 1;
  // The drives need the fields of all ports on one group.
  return (description.drives.empty() ? model.source_names().size() : 1) *
         (description.adaptive_sweep ? 1 : description.all_frequencies().size());
}

int slabs_worth_having(const FieldLayout& layout, bool is_gpu) {
  const double by_size = layout.box.sites() / (is_gpu ? least_gpu_slab_sites : least_cpu_slab_sites);
  return std::min(static_cast<int>(by_size), layout.box.size(2) / least_slab_planes);
}

/// With less than this the solver may have to give up its preconditioner, which costs far more than slabs do.
double ample_bytes(const Model& model, const Options& options, int slabs, bool on_gpu) {
  const Forecast need = forecast(model, options, slabs);
  return need.solver.ample + (on_gpu ? 0 : need.host);
}

/// The slab term gains far more than ranks do, and needs the whole solve on one.
bool wants_one_rank(Model& model, const Options& options, const Resources& resources) {
  if (forecast(model, options, 1).host > quick_host_bytes) return false;
  model.rasterise();
  const Problem problem(model, model.description().all_frequencies().front());
  return prefers_slab_term(problem.system(), solver_options(model.description().solver, options.mode),
                           sweep_size(model), resources.is_gpu, resources.device_bytes);
}

}  // namespace

int choose_slabs(Model& model, const Options& options, const Resources& resources, std::size_t jobs) {
  if (options.action == Options::Action::check) return std::max(options.slabs, 1);

  const bool solves = options.solves(model.description());
  const bool on_gpu = solves && resources.is_gpu;
  const double available = solves ? resources.device_bytes : resources.host_bytes;
  const std::optional<int> fewest = fewest_slabs(model, options, on_gpu, available);
  const int most = options.slabs > 0 ? options.slabs : std::min(resources.ranks, most_slabs(model.layout()));
  if (!fewest || *fewest > most) {
    const double need = least_bytes(model, options, most, on_gpu);
    throw OutOfMemory(fmt::format(
        "not enough {} memory for {}: in {} slab{}, each rank needs {:.0f} bytes ({}) and has {:.0f} ({}) "
        "free. {}",
        on_gpu ? "GPU" : "host", model.description().where.file, most, most == 1 ? "" : "s", need,
        bytes_text(need), available, bytes_text(available),
        fewest ? fmt::format("It would take {} such ranks in one group", *fewest)
               : "No number of such ranks would do: use fewer cells, or ranks with more memory"));
  }
  if (options.slabs > 0 || !solves) return std::max(*fewest, options.slabs);

  int least = *fewest;
  while (least < most && ample_bytes(model, options, least, on_gpu) > available) ++least;
  const std::size_t share = std::max<std::size_t>(resources.ranks / jobs, least);
  const std::size_t groups = std::min(parallel_solves(model), share / least);
  const int for_speed = std::min<int>(share / groups, slabs_worth_having(model.layout(), resources.is_gpu));
  if (for_speed <= least || (least == 1 && wants_one_rank(model, options, resources))) return least;
  return for_speed;
}

}  // namespace oth::mpi
