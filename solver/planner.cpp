#include "solver/planner.hpp"

#include <spdlog/fmt/fmt.h>

#include <utility>

#include "blas/errors.hpp"
#include "reduced/resonance.hpp"
#include "reduced/slab_term.hpp"
#include "solver/reduced_plan.hpp"
#include "solver/whole_system.hpp"

namespace oth {
namespace {

/// The passes over the fields in a plain iteration, and its launches.
constexpr double matrix_free_passes = 11;
constexpr double stored_matrix_passes = 18;
constexpr double plain_launches = 5;
/// Iterations for a factor of ten: without a preconditioner for each cell along the grid, with `layered`, and
/// with `layered` where the reduced solve has failed.
constexpr double plain_iterations_per_cell = 5;
constexpr double layered_iterations = 60;
constexpr double layered_fallback_iterations = 300;
/// A first guess is taken to do as well as the last, unless it must reach this many times as far.
constexpr double like_gaps = 2.5;
/// Forecasts of memory are this close, and the analysis needs some too.
constexpr double usable_memory_share = 0.95;

double plain_iteration_seconds(const Costs& costs, OperatorMode mode) {
  return costs.pass_seconds(costs.grid,
                            mode == OperatorMode::stored_matrix ? stored_matrix_passes : matrix_free_passes,
                            plain_launches);
}

bool is_reduced(const Candidate& candidate) {
  return candidate.preconditioner == Preconditioner::reduced ||
         candidate.preconditioner == Preconditioner::slab;
}

}  // namespace

Planner::Planner(const System& system, const SolverOptions& options, SweepMemory& memory)
    : system_(system),
      options_(options),
      method_(first_method(options.method, system.grid.symmetric())),
      memory_(memory) {
  if (options.preconditioner == Preconditioner::none) {
    obstacle_ = "as requested";
  } else if (system.grid.axes[2].mesh.periodic()) {
    obstacle_ = "the layered inverse needs an axis that is not periodic";
  } else {
    layers_ = find_layers(system);
  }
}

void Planner::start_on_modes() {
  if (!obstacle_.empty()) return;
  const Ranks& ranks = system_.map->slabs().ranks();
  // Collective calls stay on the calling thread.
  const bool aside = !ranks.several() && cpu_threads() > 1;
  modes_ = std::async(aside ? std::launch::async : std::launch::deferred,
                      [&grid = system_.grid, ranks, threads = cpu_threads()] {
                        const TraceRange range("modes");
                        set_cpu_threads(threads);
                        return make_plane_modes(grid, ranks);
                      });
}

std::vector<Candidate> Planner::candidates(const Device& device, const LinearOperator& matrix) {
  const Ranks& ranks = device.ranks();
  const Costs costs{device.rates(), device.is_gpu(), system_.grid.layout().box, ranks.count()};
  matrix_ = &matrix;
  // The residual has still to be allocated.
  const double free_bytes = ranks.min(device.free_bytes() + memory_.bytes()) - costs.field_bytes();
  std::vector<Candidate> list = ranked(device, costs, free_bytes);
  try {
    // A slab is factored while the host finds the modes. Should there be none, the plain candidate is left.
    if (options_.preconditioner == Preconditioner::automatic &&
        list.front().preconditioner == Preconditioner::slab) {
      basis_.emplace(device, system_.grid, modes_);
    } else if (obstacle_.empty()) {
      basis_.emplace(device, system_.grid, modes_.get());
    }
  } catch (const SingularMatrix&) {
    obstacle_ = "the mesh has no basis of modes for the layered inverse";
    list = ranked(device, costs, free_bytes);
  }
  for (Candidate& candidate : list) {
    candidate.build = [this, planned = candidate,
                       spare = usable_memory_share * free_bytes - candidate.bytes] {
      make_room(planned, spare);
      return planned.build();
    };
  }
  if (!is_reduced(list.front())) structure_.reset();
  return list;
}

Candidate Planner::preferred(const Costs& costs, double free_bytes) {
  Candidate first = ranked(Device::cpu().among(system_.map->slabs().ranks()), costs, free_bytes).front();
  first.history_bytes = std::clamp(usable_memory_share * free_bytes - first.bytes, 0.0, first.history_bytes);
  return first;
}

std::vector<Candidate> Planner::ranked(const Device& device, const Costs& costs, double free_bytes) {
  if (!obstacle_.empty()) return {plain(costs, obstacle_)};
  std::vector<Candidate> list = preconditioned(device, costs);
  if (options_.preconditioner == Preconditioner::automatic) list.push_back(plain(costs, "plain iteration"));
  for (Candidate& candidate : list) {
    const auto known = memory_.iterations_per_decade.find(candidate.key);
    if (known == memory_.iterations_per_decade.end() || candidate.age) continue;
    candidate.iterations_per_decade = known->second;
    candidate.contender = true;
  }

  const std::optional<LastGuess>& guess = memory_.guess;
  const bool guesses_as_well = guess && memory_.currents.gap_to(system_.wavenumber) <= like_gaps * guess->gap;
  const double decades = guesses_as_well ? guess->decades : -std::log10(options_.tolerance);
  // Equals keep their order.
  std::multimap<std::tuple<bool, bool, double>, Candidate> sorted;
  for (Candidate& c : list) {
    const bool unasked =
        options_.preconditioner == Preconditioner::slab && c.preconditioner != Preconditioner::slab;
    const double seconds =
        c.setup_seconds + memory_.size.sources * decades * c.iterations_per_decade * c.iteration_seconds;
    const std::tuple place(unasked, !c.contender, c.contender ? seconds : 0);
    sorted.emplace(place, std::move(c));
  }
  list.clear();
  for (auto& [place, candidate] : sorted) list.push_back(std::move(candidate));

  const auto too_large = [&](const Candidate& c) {
    return c.bytes > (c.preconditioner == Preconditioner::slab ? usable_memory_share : 1) * free_bytes;
  };
  const Candidate wanted = list.front();
  if (std::ranges::all_of(list, too_large)) return {std::ranges::min(list, {}, &Candidate::bytes)};
  std::erase_if(list, too_large);
  if (too_large(wanted)) {
    list.front().description +=
        fmt::format(" (a faster {} solve needs {:.1f} GB, and {:.1f} GB are free)",
                    name_of(wanted.preconditioner), wanted.bytes / 1e9, free_bytes / 1e9);
  } else if (options_.preconditioner == Preconditioner::slab && costs.slabs > 1) {
    list.front().description += " (the slab term needs the solve on one rank)";
  }
  return list;
}

std::vector<Candidate> Planner::preconditioned(const Device& device, const Costs& costs) {
  if (options_.preconditioner == Preconditioner::layered) return layered(costs, "as requested");
  try {
    if (!structure_) structure_ = std::make_shared<const Structure>(device, system_, layers_);
  } catch (const OutOfMemory&) {
    // The other ranks may have had the room, and gone on.
    if (device.ranks().several()) throw;
    return layered(costs, "the reduced solve does not fit in memory");
  }
  std::vector<Candidate> list;
  for (const auto& [form, candidate] : reduced_forms(*structure_, costs, options_, memory_)) {
    list.push_back(candidate);
    list.back().build = [this, own = form] { return build_reduced(own); };
  }
  if (options_.preconditioner == Preconditioner::automatic) {
    // It needs less memory when the bodies fill the grid, but seldom fewer iterations.
    const double usual = list.front().iterations_per_decade;
    for (Candidate& candidate : layered(costs, "the reduced solve did not serve")) {
      candidate.iterations_per_decade = std::max(usual, layered_fallback_iterations);
      list.push_back(std::move(candidate));
    }
  }
  return list;
}

void Planner::make_room(const Candidate& candidate, double spare_bytes) {
  if (memory_.factors && !candidate.age) {
    // A slab takes over the memory of the one before it.
    const bool slab_for_slab = candidate.preconditioner == Preconditioner::slab &&
                               dynamic_cast<const SlabTerm*>(memory_.factors->term.get()) != nullptr;
    if (!slab_for_slab) memory_.factors.reset();
  }
  history_bytes_ = is_reduced(candidate) ? spare_bytes : 0;
  if (!is_reduced(candidate)) memory_.currents = {};
}

std::unique_ptr<Corrector> Planner::build_reduced(const ReducedForm& form) {
  if (!structure_) structure_ = std::make_shared<Structure>(basis_->device(), system_, layers_);
  const Costs sizes{{}, false, system_.grid.layout().box, basis_->device().ranks().count()};
  if (std::exchange(memory_.local_rows, structure_->rows->total()) != structure_->rows->total())
    memory_.currents = {};
  memory_.currents.prepare(structure_->box, history_bytes_, reduced_vector_bytes(*structure_, sizes));
  return make_reduced_corrector(std::move(structure_), *basis_, form, memory_.currents);
}

Candidate Planner::plain(const Costs& costs, std::string reason) const {
  return {.preconditioner = Preconditioner::none,
          .description = std::move(reason),
          .iteration_seconds = plain_iteration_seconds(costs, options_.mode),
          .iterations_per_decade = plain_iterations_per_cell * std::ranges::max(costs.grid.extent()),
          .bytes = costs.whole_system_bytes(method_, false, system_.grid.symmetric()),
          .build = [this] { return make_plain_corrector(*matrix_); },
          .key = "plain"};
}

std::vector<Candidate> Planner::layered(const Costs& costs, const std::string& reason) const {
  const auto with = [&](const Layers& layers, const char* key, const std::string& description) {
    return Candidate{
        .preconditioner = Preconditioner::layered,
        .description = description,
        .iteration_seconds =
            plain_iteration_seconds(costs, options_.mode) + costs.inverse_seconds({costs.grid}),
        .iterations_per_decade = layered_iterations,
        .bytes = costs.whole_system_bytes(method_, true, system_.grid.symmetric()),
        .build = [this, layers] { return make_layered_corrector(*matrix_, system_, *basis_, layers); },
        .key = key};
  };
  std::vector<Candidate> list{with(layers_, "layered", reason)};
  if (may_resonate(system_.grid)) {
    list.push_back(
        with(damped(layers_), "damped", "the closed background may resonate, so it is given some loss"));
  }
  return list;
}

}  // namespace oth
