#include "oth/deck_solver.hpp"

#include "results/text.hpp"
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

std::string first_fault(const std::vector<FrequencyResults>& results) {
  const auto faulty =
      std::ranges::find_if(results, [](const FrequencyResults& one) { return !one.faults.empty(); });
  return faulty->faults.front();
}

}  // namespace

FaultyResults::FaultyResults(std::vector<FrequencyResults> results)
    : std::runtime_error("the results cannot be right: " + first_fault(results)),
      results_(std::make_shared<const std::vector<FrequencyResults>>(std::move(results))) {}

DeckSolver::DeckSolver(deck::Description description, const Device& device)
    : model_(std::make_shared<Model>(std::move(description))) {
  if (!model_->description().study.empty()) {
    throw deck::DeckError(model_->description().where, "the deck holds a study",
                          "Pass read_deck the study point of one case");
  }
  model_->rasterise();
  session_ = std::make_shared<Session>(model_, device, solver_options(model_->description().solver));
}

std::vector<std::string> DeckSolver::warnings() const {
  std::vector<std::string> all = model_->description().warnings;
  all.insert(all.end(), model_->warnings().begin(), model_->warnings().end());
  return all;
}

FrequencyResults DeckSolver::solve(double hz) const {
  const std::vector<double> band = frequencies();
  if (!(hz >= band.front() * (1 - 1e-9) && hz <= band.back() * (1 + 1e-9))) {
    throw std::invalid_argument(fmt::format("{:g} Hz lies outside the deck's band, {} to {}", hz,
                                            frequency_text(band.front()), frequency_text(band.back())));
  }
  FrequencyResults results = session_->solve_frequency(hz);
  for (const SolveResults& solve : results.solves) require_converged(hz, solve);
  if (!results.faults.empty()) throw FaultyResults({std::move(results)});
  return results;
}

std::vector<FrequencyResults> DeckSolver::sweep() const {
  RunResults run = oth::sweep(*model_, *session_, EndAtFailure{});
  if (!run.met_tolerances()) throw NotConverged("the adaptive sweep's fit did not converge");
  if (run.has_faults()) throw FaultyResults(std::move(run.frequencies));
  return std::move(run.frequencies);
}

}  // namespace oth
