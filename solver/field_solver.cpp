#include "solver/field_solver.hpp"

#include <spdlog/fmt/fmt.h>

#include <optional>
#include <stdexcept>
#include <utility>

#include "blas/errors.hpp"
#include "blas/stopwatch.hpp"
#include "operators/curl_curl.hpp"
#include "solver/planner.hpp"
#include "solver/residual_norm.hpp"
#include "solver/rounding.hpp"
#include "solver/selector.hpp"
#include "solver/smoothing.hpp"

namespace oth {

/// What the solves of one system have in common.
struct SharedSetup {
  const System& system;
  SolverOptions options;
  SweepMemory& memory;
  std::unique_ptr<LinearOperator> matrix;
  std::optional<ResidualNorm> norm;
  std::optional<Selector> selector;
  /// Of the selector's current candidate.
  std::unique_ptr<Corrector> corrector;
};

namespace {

/// Smoothing takes no more than this factor from a residual.
constexpr double smoothing_reach = 50;

/// One solve. It runs Krylov loops until the recomputed residual is small, and recovers when one fails.
class SolveRun {
 public:
  SolveRun(SharedSetup& setup, const Excitation& excitation, Vector& u, const SolveObserver& observer,
           const std::optional<Turn>& turn)
      : setup_(setup),
        system_(setup.system),
        selector_(*setup.selector),
        excitation_(excitation),
        observer_(observer),
        turn_(turn),
        u_(u),
        r_(u.like()) {}

  SolveReport run() {
    report_.method = starting_method();
    start_from_guess();
    goal_ = tolerance_ = wanted_residual();
    met_ = goal_is_met();
    while (!met_ && run_stage()) {
    }
    polish();
    report_.preconditioner = selector_.current().preconditioner;
    if (selector_.end_solve(report_.converged())) setup_.corrector.reset();
    if (!interrupted_ && scale_ != 0 && frequency_too_low(system_)) {
      fail(SolveStatus::stagnated, low_frequency_advice(system_));
    }
    return std::move(report_);
  }

 private:
  const Ranks& ranks() const { return u_.device().ranks(); }

  void note(const std::string& line) const {
    if (observer_.note) observer_.note(line);
  }

  bool fail(SolveStatus status, std::string explanation) {
    report_.status = status;
    report_.explanation = std::move(explanation);
    return false;
  }

  Method starting_method() const {
    const Method asked = setup_.options.method;
    const Method method = first_method(asked, system_.grid.symmetric());
    if (asked == Method::cocg && method != asked) {
      note("using bicg, not cocg: a Floquet phase makes the matrix unsymmetric");
    }
    return method;
  }

  double find_residual(const Excitation& excitation, const Vector& field, Vector& r) const {
    setup_.matrix->apply(field, r);
    zscal(-1, r);
    excitation.add_source(r);
    return setup_.norm->clear_and_measure(r);
  }

  double recompute_residual(const Vector& field) { return find_residual(excitation_, field, r_); }

  /// Takes each later source as far as its own solve will, before its first correction.
  std::vector<LaterResidual> later_residuals() const {
    std::vector<LaterResidual> all;
    for (const auto& [source, later] : turn_->later) {
      all.push_back({source, [this, &excitation = *later](Vector& r) {
                       Vector u = r.like();
                       excitation.set_fixed_edges(u);
                       const double scale = find_residual(excitation, u, r);
                       if (setup_.norm->weighted()) {
                         setup_.norm->settle_conductors(r, u);
                         find_residual(excitation, u, r);
                       }
                       return setup_.options.tolerance * scale;
                     }});
    }
    return all;
  }

  /// Tells the next frequency how fast the current candidate was.
  void remember(const KrylovResult& result, double target) {
    const double start = result.guessed_residual > 0 ? std::min(result.guessed_residual, scale_) : scale_;
    const double decades = std::max(std::log10(start / result.residual), Selector::least_decades);
    const double rate = result.iterations / decades;
    const Candidate& candidate = selector_.current();
    SweepMemory& memory = setup_.memory;
    if (result.status == SolveStatus::converged) {
      memory.guess = {std::max(std::log10(start / target), Selector::least_decades),
                      memory.currents.gap_to(system_.wavenumber)};
    }
    if (result.iterations == 0 || !std::isfinite(rate)) return;
    if (!candidate.age) {
      memory.iterations_per_decade[candidate.key] = rate;
    } else {
      memory.aged.age_times_decades += *candidate.age * decades;
      memory.aged.iterations += std::max(rate - memory.iterations_per_decade[candidate.key], 0.0) * decades;
    }
  }

  double wanted_residual() const {
    const SolverOptions& options = setup_.options;
    if (options.guess_reduction >= 1 || scale_ == 0) return options.tolerance;
    const double reachable = 1000 * rounding_floor(system_, norm(u_)) / scale_;
    return std::min(options.tolerance, std::max(options.guess_reduction * report_.residual, reachable));
  }

  /// The tolerance comes first. A field that meets it may call for a lower goal.
  bool goal_is_met() {
    if (report_.residual > 0 && report_.residual <= tolerance_) {
      const double allowed = allowed_charge_error(tolerance_) * norm(u_);
      const double error = setup_.norm->charge_error(r_);
      if (error <= allowed) return true;
      goal_ = report_.residual * allowed / error / 1.5;
    }
    return report_.residual == 0;
  }

  /// Only rounding is left after a direct solve, and further steps are cheap. They matter to a tiny antenna,
  /// whose resistance may be 1e-8 of its reactance.
  void polish() {
    const auto direct = [&] {
      return report_.iterations == stages_ && report_.iterations < setup_.options.max_iterations;
    };
    for (double before = 1; met_ && stages_ > 0 && direct() && report_.residual < before / 10;) {
      if (setup_.norm->charge_error(r_) <= 1e-7 * norm(u_)) return;
      before = report_.residual;
      goal_ = before / 10;
      while (run_stage() && !met_) {
      }
    }
  }

  void start_from_guess() {
    const bool guessed = clear_fixed_edges(*system_.map, u_) != 0;
    untouched_ = !guessed;
    excitation_.set_fixed_edges(u_);
    if (guessed) {
      Vector held = u_.like();
      excitation_.set_fixed_edges(held);
      scale_ = recompute_residual(held);
    }
    const double residual = recompute_residual(u_);
    if (!guessed) scale_ = residual;
    if (scale_ == 0) {
      clear_free_edges(*system_.map, u_);
      return;
    }
    report_.residual = residual / scale_;
    forget_useless_field();
    report_.history.push_back({0, report_.residual});
  }

  void forget_useless_field() {
    if (report_.residual <= 1) return;
    clear_free_edges(*system_.map, u_);
    untouched_ = true;
    report_.residual = recompute_residual(u_) / scale_;
  }

  /// Runs one Krylov loop. Returns false when the solve has failed.
  bool run_stage() {
    if (!std::isfinite(report_.residual)) {
      return fail(SolveStatus::not_finite, "the matrix or the source holds a number that is not finite");
    }
    ++stages_;
    const double before = report_.residual;
    SolveStatus status = SolveStatus::breakdown;
    try {
      status = correct();
    } catch (const SingularMatrix& error) {
      return change_candidate(SolveStatus::breakdown, error.what());
    } catch (const OutOfMemory& error) {
      // The other ranks may have had the room, and gone on.
      if (ranks().several()) throw;
      report_.residual = recompute_residual(u_) / scale_;
      if (change_candidate(SolveStatus::stopped, error.what())) return true;
      throw;
    }
    report_.residual = recompute_residual(u_) / scale_;
    if (setup_.norm->has_stiff_circuits()) {
      setup_.norm->settle_circuits(r_, u_);
      report_.residual = recompute_residual(u_) / scale_;
    }
    if (status == SolveStatus::converged && report_.iterations > stages_) smooth_near_miss();
    report_.history.push_back({report_.iterations, report_.residual});
    met_ = goal_is_met();
    return met_ || recover(status, report_.residual < before / 2);
  }

  /// Another loop would take half as long as the first, however little is left, as its residual first rises.
  void smooth_near_miss() {
    if (report_.residual <= tolerance_ || report_.residual > smoothing_reach * tolerance_) return;
    const TraceRange range("smoothing");
    smooth(*setup_.matrix, *setup_.norm, 0.9 * tolerance_ * scale_, u_, r_);
    report_.residual = recompute_residual(u_) / scale_;
  }

  SolveStatus correct() {
    if (!setup_.corrector) {
      const TraceRange range("preconditioner set-up");
      note(fmt::format("{}, preconditioner {}: {}", name_of(report_.method),
                       name_of(selector_.current().preconditioner), selector_.current().description));
      const Stopwatch watch;
      setup_.corrector = selector_.current().build();
      report_.setup_seconds += watch.seconds();
    }
    const Index earlier = report_.iterations;
    KrylovControl control;
    // A repeat aims lower, or it would end at once with the true residual a hair too high.
    control.target = std::min(goal_, report_.residual / 4) * scale_;
    control.max_iterations = setup_.options.max_iterations - earlier;
    if (setup_.norm->weighted()) {
      setup_.norm->settle_conductors(r_, u_);
      recompute_residual(u_);
      control.measure = [&](const Vector& r, double* squared_norm) { setup_.norm->measure(r, squared_norm); };
    }
    control.watch = [&](Index iterations, double residual) {
      report_.history.push_back({earlier + iterations, residual / scale_});
      interrupted_ = ranks().any(observer_.progress && !observer_.progress(report_.history.back()));
      advice_ = selector_.observe(iterations, residual);
      return !interrupted_ && advice_ == Selector::Advice::go_on;
    };
    selector_.start(report_.residual * scale_, control.target);
    const TraceRange range("iterations");
    const bool whole = std::exchange(untouched_, false) && turn_;
    const std::vector<LaterResidual> later = whole ? later_residuals() : std::vector<LaterResidual>{};
    const KrylovResult result = setup_.corrector->correct(
        report_.method, u_, r_, control, {whole ? std::optional(turn_->source) : std::nullopt, later});
    if (whole) remember(result, control.target);
    report_.iterations += result.iterations;
    return result.status;
  }

  bool recover(SolveStatus status, bool gained) {
    if (interrupted_) return fail(SolveStatus::stopped, "the solve was stopped on request");
    if (report_.iterations >= setup_.options.max_iterations) {
      return fail(
          SolveStatus::iteration_limit,
          fmt::format("the limit of {} iterations was reached; raise it, or let the preconditioner be "
                      "chosen automatically",
                      setup_.options.max_iterations));
    }
    if (status == SolveStatus::stopped && advice_ == Selector::Advice::change) {
      note(fmt::format("slow convergence: residual {:.1e} after {} iterations", report_.residual,
                       report_.iterations));
      return take_next_candidate();
    }
    if (status == SolveStatus::stopped) {
      // BiCGStab alone stalls on a spectrum that surrounds the origin.
      if (report_.method == Method::bicgstab) return change_method(SolveStatus::stagnated);
      return change_candidate(SolveStatus::stagnated, "the residual has stopped falling");
    }
    if (gained) return true;
    return status == SolveStatus::converged ? recover_from_rounding() : change_method(status);
  }

  bool recover_from_rounding() {
    if (report_.residual * scale_ > 100 * rounding_floor(system_, norm(u_))) {
      return change_candidate(SolveStatus::stagnated, "rounding errors keep the true residual from falling");
    }
    selector_.rule_out(Preconditioner::none);
    return change_candidate(
        SolveStatus::stagnated,
        fmt::format("rounding errors hold the residual at {:.1e}. Unless the tolerance is "
                    "too tight or a lossless model is at a resonance, {}",
                    report_.residual, low_frequency_advice(system_)));
  }

  bool change_method(SolveStatus status) {
    const std::string cause =
        fmt::format("{} {} after {} iterations", name_of(report_.method),
                    status == SolveStatus::breakdown   ? "broke down"
                    : status == SolveStatus::stagnated ? "stagnated"
                                                       : "met a number that is not finite",
                    report_.iterations);
    if (++methods_tried_ == 3) return change_candidate(status, cause);
    report_.method = report_.method == Method::bicg ? Method::bicgstab : Method::bicg;
    note(fmt::format("{}; going on with {}", cause, name_of(report_.method)));
    forget_useless_field();
    return true;
  }

  /// Gives up the current candidate. Without another, the solve fails with this status and cause.
  bool change_candidate(SolveStatus status, const std::string& cause) {
    selector_.rule_out_current();
    if (!take_next_candidate()) return fail(status, cause);
    note(cause + "; trying another preconditioner");
    return true;
  }

  bool take_next_candidate() {
    if (!selector_.change()) return false;
    setup_.corrector.reset();
    if (methods_tried_ > 0) report_.method = starting_method();
    methods_tried_ = 0;
    forget_useless_field();
    return true;
  }

  SharedSetup& setup_;
  const System& system_;
  Selector& selector_;
  const Excitation& excitation_;
  const SolveObserver& observer_;
  const std::optional<Turn>& turn_;
  Vector& u_;
  Vector r_;
  /// The norm of the right-hand side, with what the held edges contribute.
  double scale_ = 0;
  double tolerance_ = 0;
  /// The relative residual to reach.
  double goal_ = 0;
  bool met_ = false;
  /// Whether the free edges are still zero.
  bool untouched_ = false;
  SolveReport report_;
  Selector::Advice advice_ = Selector::Advice::go_on;
  bool interrupted_ = false;
  int methods_tried_ = 0;
  int stages_ = 0;
};

}  // namespace

class FieldSolver::Implementation {
 public:
  Implementation(const System& system, const SolverOptions& options, SweepMemory* memory)
      : planner_(system, options, memory != nullptr ? *memory : own_memory_),
        setup_{system, options, memory != nullptr ? *memory : own_memory_} {
    planner_.start_on_modes();
    unreported_seconds_ = created_.seconds();
  }

  SolveReport solve(const Excitation& excitation, Vector& u, const SolveObserver& observer,
                    const std::optional<Turn>& turn) {
    const Stopwatch watch;
    const Slabs& slabs = setup_.system.map->slabs();
    if (u.device().ranks().count() != slabs.ranks().count()) {
      throw std::invalid_argument("the field was not allocated by the system's slabs");
    }
    if (!setup_.selector) {
      const TraceRange range("solver set-up");
      const bool stored = setup_.options.mode == OperatorMode::stored_matrix;
      setup_.matrix = (stored ? make_stored_operator : make_matrix_free_operator)(u.device(), setup_.system);
      setup_.norm.emplace(u.device(), setup_.system);
      setup_.selector.emplace(planner_.candidates(u.device(), *setup_.matrix));
    }
    const double planning = watch.seconds();
    SolveReport report = SolveRun(setup_, excitation, u, observer, turn).run();
    slabs.exchange_ghosts(u);
    report.setup_seconds += planning + unreported_seconds_;
    report.seconds = watch.seconds() + std::exchange(unreported_seconds_, 0);
    return report;
  }

 private:
  Stopwatch created_;
  SweepMemory own_memory_;
  Planner planner_;
  double unreported_seconds_ = 0;
  SharedSetup setup_;
};

FieldSolver::FieldSolver(const System& system, const SolverOptions& options, SweepMemory* memory)
    : implementation_(std::make_unique<Implementation>(system, options, memory)) {}

FieldSolver::~FieldSolver() = default;
FieldSolver::FieldSolver(FieldSolver&&) noexcept = default;
FieldSolver& FieldSolver::operator=(FieldSolver&&) noexcept = default;

SolveReport FieldSolver::solve(const Excitation& excitation, Vector& u, const SolveObserver& observer,
                               const std::optional<Turn>& turn) {
  return implementation_->solve(excitation, u, observer, turn);
}

}  // namespace oth
