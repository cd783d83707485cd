#include "oth/deck_solver.hpp"

#include "eigenmodes/eigenmodes.hpp"
#include "results/text.hpp"
#include "session/accuracy_check.hpp"
#include "session/session.hpp"
#include "session/settings.hpp"
#include "session/sweep.hpp"

namespace oth {
namespace {

void require_converged(double hz, const SolveResults& solve) {
  if (solve.report.converged()) return;
  throw NotConverged(fmt::format("the solve for '{}' at {} did not converge: {}", solve.source,
                                 frequency_text(hz), solve.report.explanation));
}

struct EndAtFailure final : SweepObserver {
  void solved(const SolveKey& key, const SolveResults& results, Group& /*group*/) override {
    require_converged(key.hz, results);
  }
};

void require_source(const deck::Description& description) {
  if (!description.has_source()) throw std::invalid_argument("the deck has no source, only eigenmodes");
}

std::string first_fault(const std::vector<FrequencyResults>& results) {
  const auto faulty =
      std::ranges::find_if(results, [](const FrequencyResults& one) { return !one.faults.empty(); });
  return faulty->faults.front();
}

}  // namespace

FaultyResults::FaultyResults(std::vector<FrequencyResults> results)
    : std::runtime_error("the results cannot be right: " + first_fault(results)),
      results_(std::make_shared<const std::vector<FrequencyResults>>(std::move(results))) {}

class DeckSolver::State final : private Crew {
 public:
  State(deck::Description description, const Device& device) : device_(device) {
    if (description.automatic_mesh.accuracy) unchecked_ = description;
    if (description.eigenmodes) unmeshed_ = description;
    if (!description.study.empty()) {
      throw deck::DeckError(description.where, "the deck holds a study",
                            "Pass read_deck the study point of one case");
    }
    mesh(std::move(description));
    first_model_ = model_;
  }

  const Model& model() const { return *model_; }
  const std::optional<MeshAccuracy>& accuracy() const { return accuracy_; }

  FrequencyResults solve(double hz) {
    std::vector<FrequencyResults> known;
    if (unchecked_) known = checked([&](AccuracyCheck& check) { return solve_telling(check); }).frequencies;
    const auto found = std::ranges::find(known, hz, &FrequencyResults::hz);
    FrequencyResults results = found == known.end() ? session_->solve_frequency(hz) : std::move(*found);
    add_shortfall(results);
    return results;
  }

  RunResults sweep() {
    const auto whole = [&](SweepJudge* judge) {
      return oth::sweep(*model_, *session_, EndAtFailure{}, judge);
    };
    RunResults run =
        unchecked_ ? checked([&](AccuracyCheck& check) { return whole(&check); }) : whole(nullptr);
    for (FrequencyResults& results : run.frequencies) add_shortfall(results);
    return run;
  }

  EigenmodeResults eigenmodes() {
    if (!unmeshed_) throw std::invalid_argument("the deck asks for no eigenmodes");
    while (true) {
      EigenmodeResults results = session_->eigenmodes({});
      const std::vector<double> band = band_for_eigenmodes(*unmeshed_, results);
      if (band.empty()) return results;
      unmeshed_ = with_eigenmode_band(*unmeshed_, band);
      mesh(*unmeshed_);
    }
  }

 private:
  int slabs() const override { return 1; }
  std::unique_ptr<Group> hire(std::shared_ptr<Model> model) override { return session_of(std::move(model)); }
  std::unique_ptr<Group> hire_partner(std::shared_ptr<Model> model,
                                      const deck::Refinement& /*refinement*/) override {
    return session_of(std::move(model));
  }

  std::unique_ptr<Session> session_of(std::shared_ptr<Model> model) const {
    model->rasterise();
    const SolverOptions options = solver_options(model->description().solver);
    return std::make_unique<Session>(std::move(model), device_, options);
  }

  void mesh(deck::Description description) {
    const deck::Refinement refinement = description.automatic_mesh.refinement;
    auto model = std::make_shared<Model>(std::move(description));
    session_ = session_of(model);
    model_ = std::move(model);
    refinement_ = refinement;
  }

  RunResults checked(const std::function<RunResults(AccuracyCheck&)>& solve_pass) {
    CheckObserver silent;
    Phases phases;
    AccuracyCheck check(*unchecked_, std::nullopt, *this, silent, phases);
    std::optional<RunResults> run;
    check.run([&] {
      if (check.state().refinement != refinement_) {
        deck::Description description = *unchecked_;
        description.automatic_mesh.refinement = check.state().refinement;
        mesh(std::move(description));
      }
      check.start(model_);
      check.prepare();
      check.survey();
      run.emplace(solve_pass(check));
    });
    accuracy_ = run->accuracy;
    unchecked_.reset();
    return std::move(*run);
  }

  RunResults solve_telling(AccuracyCheck& check) const {
    RunResults run{.model = *model_};
    for (const double hz : check.first_frequencies()) {
      for (const SolveResults& solve : run.frequencies.emplace_back(session_->solve_frequency(hz)).solves) {
        check.solve_ended(solve.report);
        require_converged(hz, solve);
      }
    }
    check.judge(run, true);
    return run;
  }

  void add_shortfall(FrequencyResults& results) const {
    if (accuracy_ && !accuracy_->met()) results.faults.push_back(accuracy_->shortfall_text());
  }

  Device device_;
  /// The deck as it was given, until its mesh has been checked.
  std::optional<deck::Description> unchecked_;
  /// Likewise for a deck with eigenmodes, with the band of the present mesh.
  std::optional<deck::Description> unmeshed_;
  std::optional<MeshAccuracy> accuracy_;
  /// The caller may still refer to it.
  std::shared_ptr<const Model> first_model_;
  std::shared_ptr<Model> model_;
  deck::Refinement refinement_;
  std::unique_ptr<Session> session_;
};

DeckSolver::DeckSolver(deck::Description description, const Device& device)
    : state_(std::make_shared<State>(std::move(description), device)) {}

const Model& DeckSolver::model() const { return state_->model(); }
const std::optional<MeshAccuracy>& DeckSolver::accuracy() const { return state_->accuracy(); }

std::vector<std::string> DeckSolver::warnings() const {
  std::vector<std::string> all = model().description().warnings;
  all.insert(all.end(), model().warnings().begin(), model().warnings().end());
  return all;
}

FrequencyResults DeckSolver::solve(double hz) const {
  require_source(model().description());
  const std::vector<double> band = frequencies();
  if (!(hz >= band.front() * (1 - 1e-9) && hz <= band.back() * (1 + 1e-9))) {
    throw std::invalid_argument(fmt::format("{:g} Hz lies outside the deck's band, {} to {}", hz,
                                            frequency_text(band.front()), frequency_text(band.back())));
  }
  FrequencyResults results = state_->solve(hz);
  for (const SolveResults& solve : results.solves) require_converged(hz, solve);
  if (!results.faults.empty()) throw FaultyResults({std::move(results)});
  return results;
}

std::vector<FrequencyResults> DeckSolver::sweep() const {
  require_source(model().description());
  RunResults run = state_->sweep();
  if (run.fit && !run.fit->converged) throw NotConverged("the adaptive sweep's fit did not converge");
  if (run.has_faults()) throw FaultyResults(std::move(run.frequencies));
  return std::move(run.frequencies);
}

EigenmodeResults DeckSolver::eigenmodes() const {
  EigenmodeResults results = state_->eigenmodes();
  if (!results.converged) throw NotConverged(results.warnings.front());
  if (!results.faults.empty()) throw FaultyResults(std::vector{FrequencyResults{.faults = results.faults}});
  return results;
}

}  // namespace oth
