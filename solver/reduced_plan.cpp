#include "solver/reduced_plan.hpp"

#include <spdlog/fmt/fmt.h>

#include "blas/errors.hpp"
#include "solver/iteration_forecast.hpp"
#include "solver/term_plans.hpp"

namespace oth {
namespace {

/// Beyond this a dense block takes tens of GB.
constexpr double most_dense_edges = 40000;
/// Below this its symmetric factors fit wherever the fields do.
constexpr double least_lu_edges = 4000;
/// The second medium helps a compact body, and harms a sparse array of them. It is used from this share of
/// the box's edges on.
constexpr double compact_share = 0.25;
/// A block of wires saves about this many iterations, and one for each row of a thin wire.
constexpr double iterations_saved_on_wires = 30;
/// The iterations for a factor of ten of forms that are fall-backs alone, and so come last.
constexpr double other_medium_iterations = 100;
constexpr double no_block_iterations = 300;
/// The padding across a slab's thin axis, the best first.
constexpr std::array paddings{3, 2, 1};
/// What the faint rows outside a slab add for a factor of ten.
constexpr double faint_row_iterations = 0.3;
/// What factors in single precision add for a factor of ten; see SinglePrecision.
constexpr double iterations_per_squared_strain = 0.6;
/// The forecast of staleness counts as much as factors that were seen to add this many iterations.
constexpr double staleness_forecast_weight = 5;
/// A first guess is made if it costs less than this many factors of ten in the residual.
constexpr double decades_for_a_guess = 1.5;

/// The currents, X and the roles, in reduced vectors.
constexpr double structure_vectors = 2.125;
/// The passes over reduced vectors in an iteration, and their launches, apart from the terms.
constexpr double loop_passes = 15;
constexpr double loop_launches = 11;
/// What local rows add to those, and how often their lists are read.
constexpr double row_passes = 3;
constexpr double row_launches = 12;
constexpr double row_readings = 6;

/// The memory of a reduced solve whose terms keep `terms` bytes, and take `passing` more during their set-up.
double reduced_bytes(const Costs& costs, double vector, double terms, double passing, double loop_vectors) {
  const double whole_inverse = costs.inverse_bytes(costs.grid.size(2));
  // The loop, with its residual, is over before the inverse on the whole grid is made.
  return structure_vectors * vector + terms + std::max({loop_vectors * vector, whole_inverse, passing});
}

class ReducedPlan {
 public:
  ReducedPlan(const Structure& structure, const Costs& costs, const SolverOptions& options,
              SweepMemory& memory)
      : structure_(structure),
        counts_(structure.counts),
        costs_(costs),
        asked_(options.preconditioner),
        method_(first_method(options.method, structure.system.grid.symmetric())),
        memory_(memory),
        block_(costs.slabs == 1 ? std::min(memory.size.sources, FrontVectors::most) : 1),
        compact_(counts_.dielectric > compact_share * 3 * structure.slabs.whole().sites()) {}

  std::vector<PlannedForm> forms() {
    if (structure_.box.empty()) {
      add("exact", {}, split_iterations(structure_));
      return std::move(list_);
    }
    add_local_forms();
    add_dense_form();
    if (asked_ != Preconditioner::reduced && costs_.slabs == 1) add_slab_forms();
    add_kept_form();
    return std::move(list_);
  }

 private:
  TermPlan local(Role taken, bool second_medium, bool sheets_taken = false) const {
    return local_plan(structure_, costs_, {taken, second_medium, sheets_taken});
  }

  /// Listing them waits for the device, so the forms share their lists.
  std::shared_ptr<const BlockRows> block_rows(const BlockForm& form) {
    for (const auto& rows : blocks_) {
      if (rows->form.bit == form.bit && rows->form.except == form.except) return rows;
    }
    return blocks_.emplace_back(std::make_shared<BlockRows>(structure_, form));
  }

  double circuit_rows() const { return rows_in(structure_.rows->circuits); }
  double wire_rows() const { return counts_.wire + circuit_rows(); }
  double iterations_of_wires() const {
    return iterations_saved_on_wires + circuit_rows() - structure_.rows->circuits.size();
  }

  /// The local term and, if it pays, a block for the wires outside the nodes of a slab.
  std::vector<TermPlan> local_and_wires(bool second_medium, const Box& slab = {}) {
    const double saved = iterations_of_wires() * iteration_seconds({local(0, second_medium)}, 1);
    const bool thin_wires = iterations_of_wires() > iterations_saved_on_wires;
    if (wire_rows() > 0 && wire_rows() <= most_dense_edges &&
        (thin_wires || least_dense_seconds(costs_, wire_rows()) < saved)) {
      const std::optional<TermPlan> wires = dense_plan(structure_, costs_, block_rows({role::wire, slab}));
      if (wires && (thin_wires || wires->setup_seconds < saved))
        return {local(role::wire, second_medium, !slab.empty()), *wires};
    }
    return {local(0, second_medium, !slab.empty())};
  }

  void add_local_forms() {
    const std::vector<TermPlan> terms = local_and_wires(compact_);
    const bool wires_left = terms.size() == 1 && wire_rows() > 0;
    add("local", {terms}, std::max(local_iterations(structure_), wires_left ? iterations_of_wires() : 0));
    const double usual = list_.back().candidate.iterations_per_decade;
    if (counts_.dielectric > 0) {
      add("other medium", {local_and_wires(!compact_)}, std::max(usual, other_medium_iterations)).contender =
          false;
    }
    if (terms.size() > 1)
      add("no block", {{local(0, compact_)}}, std::max(usual, no_block_iterations)).contender = false;
  }

  void add_dense_form() {
    const double order = BlockRows::exposed_order(structure_);
    if (order == 0 || order > most_dense_edges) return;
    if (order == wire_rows() && list_.front().form.terms.size() > 1) return;
    const bool exact = BlockRows::takes_all(structure_);
    const auto add_dense = [&](const char* key, bool lu) {
      add(key,
          {.terms = {local(role::exposed, compact_ && !exact),
                     dense_plan(structure_, costs_, block_rows({role::exposed, {}}), lu).value()},
           .carrying = role::exposed,
           .block = exact ? 1 : block_},
          exact ? one_step_iterations : split_iterations(structure_));
    };
    add_dense("dense", false);
    if (costs_.slabs == 1 && structure_.system.grid.symmetric() && order > least_lu_edges)
      add_dense("dense LU", true);
  }

  /// The nodes of the structure, less the faint planes at the ends of its thin axis.
  Box core_nodes() const {
    Box nodes = structure_.nodes;
    if (structure_.core_nodes.empty()) return nodes;
    const Point3 extent = nodes.extent();
    const auto thin = std::ranges::min_element(extent) - extent.begin();
    nodes.low[thin] = structure_.core_nodes.low[thin];
    nodes.high[thin] = structure_.core_nodes.high[thin];
    return nodes;
  }

  void add_slab_form(const std::string& key, const SlabForm& form, double iterations) {
    std::vector<TermPlan> terms;
    if (form.padding.nodes != structure_.nodes) {
      terms.push_back(local(role::exposed, false));
      iterations += faint_row_iterations;
    }
    terms.push_back(slab_plan(structure_, costs_, form, block_, memory_));
    add(key, {.terms = std::move(terms), .block = block_}, iterations, Preconditioner::slab);
  }

  void add_slab_forms() {
    const Box core = core_nodes();
    for (const int padding : paddings)
      add_slab_form(fmt::format("slab {}", padding), slab_form(structure_, core, padding),
                    slab_iterations(structure_, padding));
    // A faint body may be large enough to resonate.
    if (core != structure_.nodes)
      add_slab_form("whole slab", slab_form(structure_, structure_.nodes, paddings[1]),
                    slab_iterations(structure_, paddings[1]));
    // Half the memory may be worth the iterations that small cut faces then cost.
    if (const SinglePrecision single = single_precision_in(structure_, core);
        single.suits_cells && single.strain > 1) {
      add_slab_form("single slab", {slab_form(structure_, core, paddings[1]).padding, Precision::single},
                    slab_iterations(structure_, paddings[1]) +
                        iterations_per_squared_strain * single.strain * single.strain);
    }
    // The wires and dielectrics round a sheet may make the structure far thicker than the sheet.
    const Box& sheets = structure_.sheet_nodes;
    if (sheets.empty() || sheets == core || sheets == structure_.nodes) return;
    std::vector<TermPlan> terms = local_and_wires(compact_, sheets);
    terms.push_back(
        slab_plan(structure_, costs_, slab_form(structure_, sheets, paddings[0]), block_, memory_));
    add("slab of sheets", {.terms = terms, .block = block_}, sheet_slab_iterations(structure_, paddings[0]),
        Preconditioner::slab);
  }

  /// A form again, with the factors that it made at another frequency.
  void add_kept_form() {
    const std::optional<KeptFactors>& kept = memory_.factors;
    if (!kept || kept->box != structure_.box || kept->core != core_nodes() || kept->rows != row_count())
      return;
    const auto fresh =
        std::ranges::find(list_, kept->key, [](const PlannedForm& f) { return f.candidate.key; });
    if (fresh == list_.end()) return;
    ReducedForm form = fresh->form;
    form.block = block_;
    TermPlan& term = *std::ranges::find(form.terms, true, &TermPlan::factored);
    const double ratio = kept->wavenumber / structure_.system.wavenumber;
    term = {.description = fmt::format("the factors from {:.4g} times this frequency are kept", ratio),
            .apply_seconds = term.apply_seconds,
            .further_seconds = term.further_seconds,
            .bytes = kept->bytes,
            .build = [&memory = memory_, key = kept->key](const Structure&, const ModalBasis&) {
              if (!memory.factors || memory.factors->key != key)
                throw SingularMatrix("the kept factors are gone");
              return memory.factors->term;
            }};
    const double age = std::abs(std::log(ratio));
    const double ageing =
        (staleness_forecast_weight + memory_.aged.iterations) /
        (staleness_forecast_weight / staleness(structure_) + memory_.aged.age_times_decades);
    const Candidate original = fresh->candidate;
    Candidate& candidate =
        add("kept", std::move(form), original.iterations_per_decade + age * ageing, original.preconditioner);
    candidate.key = original.key;
    candidate.age = age;
  }

  double row_count() const {
    return counts_.dielectric + counts_.cut + counts_.conductor + structure_.rows->total();
  }

  /// The lists of the faces and the cells.
  double stencil_bytes() const { return structure_.rows->faces.bytes() + structure_.rows->cells.bytes(); }

  double product_seconds() const { return costs_.inverse_seconds(structure_.tiers); }

  /// For each source of a block.
  double iteration_seconds(const std::vector<TermPlan>& terms, int block) const {
    double seconds =
        product_seconds() + costs_.pass_seconds(structure_.slabs.whole(), loop_passes, loop_launches);
    if (structure_.rows->total() > 0) {
      seconds += costs_.pass_seconds(structure_.slabs.whole(), row_passes, row_launches) +
                 costs_.rates.seconds(row_readings * stencil_bytes(), 0, 0);
    }
    for (const TermPlan& term : terms)
      seconds += (term.apply_seconds + (block - 1) * term.further_seconds) / block;
    return seconds;
  }

  std::string describe(const std::vector<TermPlan>& terms) const {
    const Box& box = structure_.box;
    if (box.empty()) return "the model is layered throughout, so its inverse is exact";
    std::string text = fmt::format(
        "the model differs from its layers in {} x {} x {} cells, on {:.0f} dielectric and {:.0f} conductor "
        "edges",
        box.size(0), box.size(1), box.size(2), counts_.dielectric, counts_.conductor);
    for (const auto& [count, what] : {std::pair{counts_.cut, "cut edges"},
                                      {counts_.cut_faces, "cut faces"},
                                      {counts_.magnetic, "magnetic faces"},
                                      {structure_.rows->cells.total(), "cells of oblique interfaces"}}) {
      if (count > 0) text += fmt::format(", {:.0f} {}", count, what);
    }
    for (const TermPlan& term : terms) {
      if (!term.description.empty()) text += "; " + term.description;
    }
    return text;
  }

  double bytes(const ReducedForm& form) const {
    const Box& box = structure_.slabs.whole();
    if (box.empty()) return costs_.inverse_bytes(costs_.grid.size(2));
    const double vector = reduced_vector_bytes(structure_, costs_);
    // A transposed slab shares its factors.
    const int copies = preconditioner_copies(method_, structure_.system.grid.symmetric());
    double kept = copies * costs_.inverse_bytes(box.size(2));
    if (structure_.rows->total() > 0) kept += vector + stencil_bytes() / costs_.slabs;
    double passing = 0;
    for (const TermPlan& term : form.terms) {
      kept += (term.shares_transpose ? 1 : copies) * term.bytes;
      passing = std::max(passing, term.passing_bytes);
    }
    const double loop = form.block * (2 + work_vectors(method_, true)) - 1;
    // The residuals of later sources pass through two more fields.
    if (form.block > 1) passing = std::max(passing, 2 * costs_.field_bytes() + form.block * vector);
    return reduced_bytes(costs_, vector, kept, passing, loop);
  }

  /// Makes the factored term leave itself in the memory, for the next frequency.
  void keep_factors(TermPlan& term, const std::string& key) const {
    term.build = [build = term.build, &memory = memory_,
                  kept = KeptFactors{key, structure_.system.wavenumber, structure_.box, core_nodes(),
                                     row_count(), term.bytes}](const Structure& structure,
                                                               const ModalBasis& basis) {
      std::shared_ptr<const Term> built = build(structure, basis);
      memory.factors.emplace(kept).term = built;
      return built;
    };
  }

  Candidate& add(const std::string& key, ReducedForm form, double iterations_per_decade,
                 Preconditioner name = Preconditioner::reduced) {
    if (const auto known = memory_.iterations_per_decade.find(key);
        known != memory_.iterations_per_decade.end())
      iterations_per_decade = known->second;
    Candidate candidate{.preconditioner = name,
                        .description = describe(form.terms),
                        .iteration_seconds = iteration_seconds(form.terms, form.block),
                        .iterations_per_decade = iterations_per_decade,
                        .bytes = bytes(form),
                        .key = key,
                        .contender = true};
    // Another Floquet phase would need other factors for the transpose too.
    const bool keeps =
        memory_.size.frequencies > 1 && costs_.slabs == 1 && structure_.system.grid.symmetric();
    for (TermPlan& term : form.terms) {
      candidate.setup_seconds += term.setup_seconds;
      candidate.starts_cusolver |= term.starts_cusolver;
      if (term.factored && keeps) keep_factors(term, key);
    }
    const double guess_seconds = CurrentHistory::most_used * product_seconds() / form.block;
    form.guesses = memory_.size.frequencies > 1 &&
                   guess_seconds < decades_for_a_guess * iterations_per_decade * candidate.iteration_seconds;
    if (form.guesses) {
      const int solves = memory_.size.frequencies * memory_.size.sources;
      candidate.history_bytes =
          (std::min(solves, CurrentHistory::most_kept) + std::min(solves, CurrentHistory::most_used)) *
          reduced_vector_bytes(structure_, costs_);
    }
    return list_.emplace_back(PlannedForm{std::move(form), std::move(candidate)}).candidate;
  }

  const Structure& structure_;
  const kernels::EdgeCounts& counts_;
  const Costs& costs_;
  Preconditioner asked_;
  Method method_;
  SweepMemory& memory_;
  int block_;
  bool compact_;
  std::vector<PlannedForm> list_;
  std::vector<std::shared_ptr<const BlockRows>> blocks_;
};

}  // namespace

std::vector<PlannedForm> reduced_forms(const Structure& structure, const Costs& costs,
                                       const SolverOptions& options, SweepMemory& memory) {
  return ReducedPlan(structure, costs, options, memory).forms();
}

double reduced_vector_bytes(const Structure& structure, const Costs& costs) {
  return costs.vector_bytes(structure.slabs.whole()) +
         1.0 * structure.rows->total() * sizeof(Complex) / costs.slabs;
}

double most_reduced_bytes(const Costs& costs, Method method) {
  const double tables = 2 * costs.inverse_bytes(costs.grid.size(2)) + costs.field_bytes();
  return reduced_bytes(costs, costs.field_bytes(), tables, 0, 1 + work_vectors(method, true));
}

}  // namespace oth
