#include "session/coarse_partner.hpp"

#include <algorithm>

#include "results/text.hpp"
#include "session/solve_sources.hpp"
#include "session/sweep_observer.hpp"

namespace oth {
namespace {

// As shares of the target.
constexpr double partner_fit_tolerance = 0.25;
constexpr double partner_solver_tolerance = 5e-4;
/// A finer mesh is planned for this much, lest it miss by a hair.
constexpr double planned_error = 0.7;

/// Below this, the cells that matter are much the same on both meshes, and their difference tells too little.
constexpr double least_error_ratio = 1.2;
constexpr std::size_t most_pattern_frequencies = 3;

/// Those that the sweep on the fine mesh is sure to solve too, so that all readings can be compared there.
std::vector<double> opening_frequencies(const deck::Description& deck) {
  const std::vector<double> band = deck.all_frequencies();
  std::vector<double> opening{middle_frequency(band), band.back(), band.front()};
  if (deck.outputs.wants_far_field() || deck.outputs.sar)
    std::ranges::copy(evenly_picked(deck.outputs.frequencies, most_pattern_frequencies),
                      std::back_inserter(opening));
  return opening;
}

}  // namespace

deck::Description partner_description(deck::Description unmeshed, deck::Refinement refinement) {
  unmeshed.automatic_mesh.refinement = std::move(refinement);
  const double enough = partner_solver_tolerance * unmeshed.automatic_mesh.accuracy.value_or(0);
  unmeshed.solver.tolerance = std::max(unmeshed.solver.tolerance, enough);
  // Patterns are needed beside their own frequencies too.
  unmeshed.frequencies = unmeshed.all_frequencies();
  unmeshed.outputs.frequencies.clear();
  unmeshed.outputs.surface_currents.reset();
  return unmeshed;
}

CoarsePartner::CoarsePartner(const deck::Description& unmeshed, const Gauge& gauge, const Model& fine,
                             std::shared_ptr<Model> model, deck::Refinement refinement, Crew& crew,
                             CheckObserver& observer)
    : target_(unmeshed.automatic_mesh.accuracy.value()),
      model_(std::move(model)),
      refinement_(std::move(refinement)),
      crew_(crew),
      observer_(observer),
      opening_(opening_frequencies(unmeshed)),
      response_(unmeshed.all_frequencies(), partner_fit_tolerance * target_,
                [this, &gauge](double hz) { return gauge(solve(hz)); }),
      map_(unmeshed, fine, *model_),
      to_map_(opening_.front()) {
  if (most_slabs(model_->layout()) < crew.slabs())
    throw std::runtime_error("it has too few planes for the slabs");
  group().anticipate(opening_.front());
}

Group& CoarsePartner::group() {
  if (!group_) {
    std::unique_ptr<Group> hired = crew_.hire_partner(model_, refinement_);
    hired->rasterise();
    group_ = std::move(hired);
  }
  return *group_;
}

FrequencyResults CoarsePartner::solve(double hz) {
  group().claim_device();
  const bool maps = hz == to_map_;
  const auto is_still_to_solve = [&](double other) { return other != hz && !response_.solved(other); };
  const auto solve_source = [&](const SolveKey& key, const std::vector<int>& later) {
    observer_.check_stop();
    if (const auto next = std::ranges::find_if(opening_, is_still_to_solve); next != opening_.end())
      group().anticipate(*next);
    SolveReport report = group().solve(later, observer_.starting(key));
    if (report.status == SolveStatus::stopped) {
      observer_.check_stop();
      throw Stopped("the check of the mesh was stopped");
    }
    if (!report.converged())
      throw std::runtime_error("its solve at " + frequency_text(hz) + " does not converge");
    if (maps) map_.add(group().variation());
    return report;
  };
  FrequencyResults results = solve_sources(group(), *model_, hz, solve_source);
  if (maps) mapped_.push_back(std::exchange(to_map_, 0));
  return results;
}

void CoarsePartner::survey() {
  response_.add(opening_.front());
  error_ratio_ = map_.error_ratio();
  if (error_ratio_ < least_error_ratio)
    throw std::runtime_error("the cells that matter cannot be made wider");
  response_.survey(opening_);
}

std::optional<double> CoarsePartner::doubt_about(const MeshError& error, double slide) const {
  std::vector<double> helpful{error.hz};
  if (error.slides && !response_.fits(error.reading))
    helpful.insert(helpful.end(), {error.hz * (1 - slide), error.hz * (1 + slide)});
  for (const double hz : helpful) {
    if (!response_.solved(hz) && std::ranges::count(refused_, hz) == 0) return hz;
  }
  return std::nullopt;
}

MeshError CoarsePartner::error_of(const std::vector<ReadingsAt>& fine) {
  for (bool fit_is_borne_out = false;;) {
    const Extrapolation extrapolation(fine, response_, error_ratio_, target_);
    const MeshError error = extrapolation.error();
    if (error.size <= target_) return error;
    const bool fitted = response_.fits(error.reading);
    const std::optional<double> hz = doubt_about(error, extrapolation.widest_slide());
    if (!hz || (fitted && fit_is_borne_out)) return error;
    if (mapped_.size() == 1 && *hz == error.hz) to_map_ = *hz;
    try {
      fit_is_borne_out |= response_.add(*hz) && fitted;
    } catch (const Stopped&) {
      throw;
    } catch (const std::runtime_error&) {
      // A table of indices may end with the band, or the fine mesh may have left no memory.
      refused_.push_back(*hz);
      fit_is_borne_out |= fitted;
    }
  }
}

void CoarsePartner::refine(const std::vector<ReadingsAt>& fine, const MeshError& error,
                           deck::Refinement& refinement) {
  const auto is_near = [&](double hz) { return std::abs(hz - error.hz) <= allowed_slide * hz; };
  if (std::ranges::none_of(mapped_, is_near)) {
    to_map_ = error.hz;
    try {
      solve(error.hz);
    } catch (const Stopped&) {
      throw;
    } catch (const std::runtime_error&) {
      to_map_ = 0;  // The map has the fields of the first frequency.
    }
  }
  const double excess = Extrapolation(fine, response_, error_ratio_, target_).excess();
  map_.refine(excess / planned_error, idle_axis(fine, error), refinement);
}

int CoarsePartner::idle_axis(std::vector<ReadingsAt> fine, const MeshError& error) const {
  const int axis = std::ranges::find(fine, error.hz, &ReadingsAt::hz)->readings[error.reading].idle_axis;
  for (ReadingsAt& point : fine) {
    for (Reading& reading : point.readings) {
      if (reading.idle_axis == axis) reading.value = NAN;
    }
  }
  return Extrapolation(fine, response_, error_ratio_, target_).error().size <= target_ ? axis : -1;
}

}  // namespace oth
