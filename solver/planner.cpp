#include "solver/planner.hpp"

#include <spdlog/fmt/fmt.h>

#include "blas/errors.hpp"
#include "solver/reduced_plan.hpp"
#include "solver/whole_system.hpp"

namespace oth {
namespace {

double plain_iteration_seconds(const Costs& costs, OperatorMode mode) {
  return costs.pass_seconds(costs.grid, mode == OperatorMode::stored_matrix ? 18 : 11, 5);
}

/// Drops the candidates that would not fit, unless none would.
void keep_those_that_fit(std::vector<Candidate>& candidates, double free_bytes) {
  const auto too_large = [&](const Candidate& candidate) { return candidate.bytes > free_bytes; };
  if (std::ranges::all_of(candidates, too_large)) return;
  const Candidate wanted = candidates.front();
  std::erase_if(candidates, too_large);
  if (!too_large(wanted)) return;
  candidates.front().description +=
      fmt::format(" (a faster {} solve needs {:.1f} GB, and {:.1f} GB are free)",
                  name_of(wanted.preconditioner), wanted.bytes / 1e9, free_bytes / 1e9);
}

}  // namespace

Planner::Planner(const System& system, const SolverOptions& options)
    : system_(system), options_(options), method_(first_method(options.method, system.grid.symmetric())) {
  if (options.preconditioner == Preconditioner::none) {
    obstacle_ = "as requested";
  } else if (system.grid.axes[2].mesh.periodic()) {
    obstacle_ = "the layered inverse needs an axis that is not periodic";
  } else {
    layers_ = find_layers(system);
  }
}

void Planner::find_modes() {
  if (!obstacle_.empty()) return;
  const TraceRange range("modes");
  try {
    modes_ = make_plane_modes(system_.grid, system_.map->slabs().ranks());
  } catch (const SingularMatrix&) {
    obstacle_ = "the mesh has no basis of modes for the layered inverse";
  }
}

std::vector<Candidate> Planner::candidates(const Device& device, const LinearOperator& matrix) {
  const Ranks& ranks = device.ranks();
  const Costs costs{device.rates(), device.is_gpu(), system_.grid.layout().box, ranks.count()};
  matrix_ = &matrix;
  if (obstacle_.empty()) basis_.emplace(device, system_.grid, modes_);
  // The residual has still to be allocated.
  const double free_bytes = ranks.min(device.free_bytes()) - costs.field_bytes();
  std::vector<Candidate> list = all_candidates(device, costs);
  keep_those_that_fit(list, free_bytes);
  if (list.front().preconditioner != Preconditioner::reduced) structure_.reset();
  return list;
}

Candidate Planner::preferred(const Costs& costs) {
  return all_candidates(Device::cpu().among(system_.map->slabs().ranks()), costs).front();
}

std::vector<Candidate> Planner::all_candidates(const Device& device, const Costs& costs) {
  if (!obstacle_.empty()) return {plain(costs, obstacle_)};
  std::vector<Candidate> list = preconditioned(device, costs);
  if (options_.preconditioner == Preconditioner::automatic) list.push_back(plain(costs, "plain iteration"));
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
  if (structure_->magnetic_bodies) return layered(costs, "the reduced solve does not cover magnetic bodies");
  std::vector<Candidate> list;
  for (const ReducedForm& form : reduced_forms(*structure_, costs, method_)) {
    list.push_back(form.candidate);
    list.back().build = [this, form] { return build_reduced(form); };
  }
  if (options_.preconditioner == Preconditioner::automatic) {
    // It needs less memory when the bodies fill the grid, but seldom fewer iterations.
    list.push_back(layered(costs, "the reduced solve did not serve").front());
    list.back().iterations_per_decade = 300;
  }
  return list;
}

std::unique_ptr<Corrector> Planner::build_reduced(const ReducedForm& form) {
  if (form.damped) structure_.reset();
  if (!structure_) {
    structure_ =
        std::make_shared<Structure>(basis_->device(), system_, form.damped ? damped(layers_) : layers_);
  }
  return make_reduced_corrector(std::move(structure_), *basis_, form.terms);
}

Candidate Planner::plain(const Costs& costs, std::string reason) const {
  return {Preconditioner::none,
          std::move(reason),
          0,
          plain_iteration_seconds(costs, options_.mode),
          5.0 * std::ranges::max(costs.grid.extent()),
          costs.whole_system_bytes(method_, false, system_.grid.symmetric()),
          [this] { return make_plain_corrector(*matrix_); }};
}

std::vector<Candidate> Planner::layered(const Costs& costs, const std::string& reason) const {
  const auto with = [&](const Layers& layers, const std::string& description) {
    return Candidate{Preconditioner::layered,
                     description,
                     0,
                     plain_iteration_seconds(costs, options_.mode) + costs.inverse_seconds(costs.grid),
                     60,
                     costs.whole_system_bytes(method_, true, system_.grid.symmetric()),
                     [this, layers] { return make_layered_corrector(*matrix_, system_, *basis_, layers); }};
  };
  std::vector<Candidate> list{with(layers_, reason)};
  if (may_resonate(system_.grid)) list.push_back(with(damped(layers_), damping_reason));
  return list;
}

}  // namespace oth
