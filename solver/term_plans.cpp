#include "solver/term_plans.hpp"

#include <spdlog/fmt/fmt.h>

#include "solver/iteration_forecast.hpp"
#include "solver/rounding.hpp"

namespace oth {
namespace {

/// Cells of padding along a slab's long axes, where they cost little.
constexpr int side_padding = 3;
/// Below this k h, factors in single precision lose the charges on conductors, or on dielectrics alone.
constexpr double single_limit_with_conductors = 5e-4;
constexpr double single_limit = 2e-5;
/// Substitution waits for each of its steps, so it reaches a third of the bandwidth.
constexpr double substitution_passes = 3;
/// The products of factors with vectors reach this share of it.
constexpr double factor_bandwidth_share = 0.8;
/// Each further vector in a pass over factors, as a share of the first.
constexpr double further_vector_share = 0.2;
/// Eliminating a block of pivots one by one takes as long as this many launches.
constexpr double launches_per_pivot_block = 10;
/// On the host, for the tree of a dissection.
constexpr double tree_seconds_per_pivot = 1e-8;

double front_chain_launches(double pivots) {
  return launches_per_pivot_block * pivots / Downdate::rows_in_place;
}

/// Of a dense block.
double filling_seconds(const BlockRows& members, const Costs& costs) {
  const std::vector<kernels::EdgeLine>& lines = members.lines;
  if (lines.empty()) return 0;
  const double x_modes = costs.grid.size(0);
  const double n = members.order();
  const double taps = members.taps.size();
  const double line_count = lines.size();
  const double modes = x_modes * costs.grid.size(1);
  double source_planes = 1;
  for (std::size_t i = 1; i < lines.size(); ++i) source_planes += lines[i].shares_plane(lines[i - 1]) ? 0 : 1;
  const double planes = lines.back().z - lines.front().z + 1;
  const double bytes =
      source_planes * planes * modes * kernels::SolveColumns::bytes +
      (line_count * (line_count * modes + (taps + 2 * n) * x_modes) + 3 * n * taps) * sizeof(Complex);
  return costs.rates.seconds(bytes, 8 * n * taps * x_modes, 4 * line_count + 4 * source_planes);
}

}  // namespace

TermPlan local_plan(const Structure& structure, const Costs& costs, const LocalForm& form) {
  const Box& box = structure.slabs.whole();
  TermPlan plan{.apply_seconds = costs.pass_seconds(box, 3, 1),
                .build = [form](const Structure& built_for, const ModalBasis& basis) {
                  return std::make_shared<LocalTerm>(built_for, basis, form);
                }};
  if (form.second_medium) {
    const Complex eps = structure.commonest_permittivity;
    plan.description = fmt::format("the body of eps {:.4g}{:+.4g}j has its own inverse", eps.re, eps.im);
    plan.apply_seconds += costs.inverse_seconds({structure.dielectric_box});
    plan.bytes = costs.inverse_bytes(structure.dielectric_box.size(2)) + costs.vector_bytes(box);
  }
  if (const double bytes = LocalTerm::cut_bytes(structure, form); bytes > 0) {
    plan.apply_seconds += costs.rates.seconds(bytes + 3 * structure.rows->faces.bytes(), 0, 6);
    plan.bytes += bytes / costs.slabs + costs.vector_bytes(box);
  }
  plan.further_seconds = plan.apply_seconds;
  return plan;
}

double least_dense_seconds(const Costs& costs, double order) {
  return costs.rates.seconds(0, 8.0 / 3 * order * order * order, 0);
}

std::optional<TermPlan> dense_plan(const Structure& structure, const Costs& costs,
                                   const std::shared_ptr<const BlockRows>& members, bool lu) {
  const double order = members->order();
  if (order == 0) return std::nullopt;
  const bool alone = costs.slabs == 1;
  const bool symmetric = structure.system.grid.symmetric() && !lu;
  const auto symmetry =
      alone && symmetric ? DenseSolver::Symmetry::symmetric : DenseSolver::Symmetry::general;
  // Seconds do not depend on the count of ranks.
  const bool front = symmetric && order > largest_host_inverse;
  const double bytes = order * order * sizeof(Complex);
  const double apply =
      front ? costs.rates.seconds(bytes / factor_bandwidth_share, 0, 4)
            : costs.rates.seconds(substitution_passes * bytes, 0, order / Downdate::rows_in_place);
  const double kept = DenseSolver::kept_bytes(order, symmetry) / costs.slabs;
  return TermPlan{.description = fmt::format("{:.0f} currents on {} are solved directly", order,
                                             members->form.bit == role::wire ? "wires" : "conductors"),
                  .setup_seconds = filling_seconds(*members, costs) + least_dense_seconds(costs, order) +
                                   costs.rates.seconds(0, 0, front ? front_chain_launches(order) : order),
                  .apply_seconds = apply,
                  .further_seconds = further_vector_share * apply,
                  .bytes = kept,
                  .passing_bytes = DenseSolver::peak_bytes(order, symmetry) / costs.slabs - kept,
                  .build =
                      [members, lu](const Structure& built_for, const ModalBasis& basis) {
                        return std::make_shared<DenseBlock>(built_for, basis, members, lu);
                      },
                  .factored = members->form.bit == role::exposed,
                  .starts_cusolver = alone && !front && order > largest_host_inverse};
}

SinglePrecision single_precision_in(const Structure& structure, const Box& nodes) {
  const bool conducts = structure.counts.conductor > 0 || !structure.rows->circuits.empty();
  const double plain = (conducts ? single_limit_with_conductors : single_limit) /
                       electrical_cell_size(structure.system, nodes);
  double stiffest = 1;
  for (const Complex& value : structure.system.table.inverse_permeability)
    stiffest = std::max(stiffest, structure.counts.cut_faces > 0 ? magnitude(value) : 1);
  return {plain <= 1, plain * std::sqrt(stiffest)};
}

SlabForm slab_form(const Structure& structure, const Box& nodes, int thin_padding) {
  Padding padding{nodes, {side_padding, side_padding, side_padding}};
  const Point3 extent = nodes.extent();
  padding.cells[std::ranges::min_element(extent) - extent.begin()] = thin_padding;
  return {padding, single_precision_in(structure, nodes).strain <= 1 ? Precision::single : Precision::full};
}

TermPlan slab_plan(const Structure& structure, const Costs& costs, const SlabForm& form, int block,
                   SweepMemory& memory) {
  const GridShape shape = padded_shape(structure.system, structure.layers, form.padding);
  const DissectionSize size = dissection_size(shape);
  const bool symmetric = structure.system.grid.symmetric();
  const double seams = size.rim / 2;
  const double edges = 3.0 * (shape.cells[0] + 1) * (shape.cells[1] + 1) * (shape.cells[2] + 1);
  const double factor_bytes =
      size.entries * entry_bytes(form.precision) + seams * seams / 2 * sizeof(Complex);
  const double launches = 4.0 * size.levels.size();
  const double circuit_rows = SlabTerm::circuit_rows(structure, form.padding.nodes);
  const bool solves_twice = circuit_rows > SlabCircuits::most_responses;
  const double passes = 12 + (structure.rows->total() > 0 ? 4 : 0) + (solves_twice ? 4 : circuit_rows);
  const double vector_seconds =
      costs.rates.seconds((6 * size.values + passes * edges) * sizeof(Complex), 0, 3);
  const double solve_seconds = costs.rates.seconds(2 * factor_bytes / factor_bandwidth_share, 0, launches);
  const double factor_seconds = (solves_twice ? 2 : 1) * solve_seconds;
  const double closing_seconds =
      (std::ceil(circuit_rows / FrontVectors::most) + circuit_rows * further_vector_share) * solve_seconds;
  return {
      .description = fmt::format("a slab of {} x {} x {} cells is solved directly, with {:.2g} GB of factors",
                                 shape.cells[0], shape.cells[1], shape.cells[2], factor_bytes / 1e9),
      .setup_seconds = costs.rates.seconds(3 * size.assembled * sizeof(Complex), size.flops,
                                           front_chain_launches(size.longest_chain + seams) + 2 * launches) +
                       least_dense_seconds(costs, seams) + closing_seconds +
                       tree_seconds_per_pivot * size.pivots,
      .apply_seconds = factor_seconds + vector_seconds,
      .further_seconds = further_vector_share * factor_seconds + vector_seconds,
      .bytes = DirectInverse::kept_bytes(size, form.precision, costs.gpu, symmetric) +
               SlabTerm::table_bytes(structure, form.padding.nodes, edges, block),
      .passing_bytes = DirectInverse::passing_bytes(size, symmetric),
      .build =
          [form, &memory](const Structure& built_for, const ModalBasis&) {
            const auto* kept =
                memory.factors ? dynamic_cast<const SlabTerm*>(memory.factors->term.get()) : nullptr;
            std::shared_ptr<DirectInverse> spare = kept != nullptr ? kept->inverse() : nullptr;
            memory.factors.reset();
            return std::make_shared<SlabTerm>(built_for, form, std::move(spare));
          },
      .factored = true,
      .shares_transpose = true,
      .starts_cusolver = !symmetric && seams > largest_host_inverse};
}

}  // namespace oth
