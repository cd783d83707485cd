#include "oth/deck_solver.hpp"

#include "app/forecast.hpp"
#include "results/analysis.hpp"
#include "results/files/text.hpp"

namespace oth {

DeckSolver::DeckSolver(deck::Description description, const Device& device)
    : model_(std::move(description)), device_(device) {
  if (!model_.description().study.empty()) {
    throw deck::DeckError(model_.description().where, "the deck holds a study",
                          "Pass read_deck the study point of one case");
  }
  model_.rasterise();
}

std::vector<std::string> DeckSolver::warnings() const {
  std::vector<std::string> all = model_.description().warnings;
  all.insert(all.end(), model_.warnings().begin(), model_.warnings().end());
  return all;
}

FrequencyResults DeckSolver::solve(double hz) const {
  const std::vector<double> band = frequencies();
  if (!(hz >= band.front() * (1 - 1e-9) && hz <= band.back() * (1 + 1e-9))) {
    throw std::invalid_argument(fmt::format("{:g} Hz lies outside the deck's band, {} to {}", hz,
                                            frequency_text(band.front()), frequency_text(band.back())));
  }
  const Problem problem(model_, hz);
  FieldSolver solver(problem.system(),
                     solver_options(model_.description().solver, OperatorMode::matrix_free));
  Vector field = model_.layout().allocate(device_);
  std::vector<SolveResults> solves;
  for (int source = 0; source < std::ssize(model_.source_names()); ++source) {
    field.zero();
    SolveReport report = solver.solve(problem.excitation(source), field);
    if (!report.converged()) {
      throw NotConverged(fmt::format("the solve for '{}' at {} did not converge: {}",
                                     model_.source_names()[source], frequency_text(hz), report.explanation));
    }
    solves.emplace_back(analyse(problem, source, field)).report = std::move(report);
  }
  return combine(model_, hz, std::move(solves));
}

}  // namespace oth
