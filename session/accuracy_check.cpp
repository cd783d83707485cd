#include "session/accuracy_check.hpp"

#include <algorithm>

#include "results/text.hpp"
#include "session/coarse_partner.hpp"
#include "session/line_error.hpp"

namespace oth {
namespace {

/// Unwinds the sweep of a mesh that will not do.
struct MeshRejected : std::exception {
  explicit MeshRejected(deck::Refinement refinement) : finer(std::move(refinement)) {}
  deck::Refinement finer;
};

/// Without a coarser mesh to compare with, this one is compared with one that is so many times finer.
constexpr double blind_refinement = 1.5;
/// A finer mesh whose factors no longer fit in memory may take for ever. It is given up after so many times
/// the iterations of the mesh before it, or after the least patience.
constexpr Index patience = 10;
constexpr Index least_patience = 5000;
/// A few solves of an adaptive sweep may show a third of its error, and a mesh that is planned from them
/// misses again. So it runs until it has a rough fit, unless the error is so many targets that one pass can
/// do no more.
constexpr double gross_excess = 4;
/// Of the error that the solves show: a fit that is this close will do to plan from.
constexpr double rough_fit_share = 0.5;
/// From here on a wave lags by less than the allowed slide, however far it runs.
constexpr double trusted_cells_per_wavelength = 20;
constexpr std::size_t most_compared_frequencies = 1000;

deck::Refinement thinned_copy(deck::Refinement refinement) {
  refinement.thinned = true;
  return refinement;
}

std::string cells_text(const Model& model) {
  const Point3 cells = model.cells();
  return fmt::format("{} x {} x {} cells", cells[0], cells[1], cells[2]);
}

std::vector<ReadingsAt> readings_of(const RunResults& run, const Gauge& gauge, const Response* coarse,
                                    double target) {
  const std::size_t stride = 1 + run.frequencies.size() / most_compared_frequencies;
  // The fit's own error is none of the mesh's.
  const bool fit_serves = run.fit && run.fit->converged && run.fit->tolerance <= target / 4;
  std::vector<ReadingsAt> points;
  for (std::size_t i = 0; i < run.frequencies.size(); ++i) {
    const FrequencyResults& results = run.frequencies[i];
    if (results.solves.empty() && !fit_serves) continue;
    if (i % stride == 0 || (coarse != nullptr && coarse->solved(results.hz)))
      points.push_back({results.hz, gauge(results)});
  }
  return points;
}

void add_readings(const RoughFit& fit, const Gauge& gauge, std::vector<ReadingsAt>& points) {
  const std::size_t stride = 1 + fit.interpolated.size() / most_compared_frequencies;
  for (std::size_t i = 0; i < fit.interpolated.size(); i += stride)
    points.push_back({fit.interpolated[i].hz, gauge(fit.interpolated[i])});
  std::ranges::sort(points, {}, &ReadingsAt::hz);
}

}  // namespace

AccuracyCheck::AccuracyCheck(deck::Description unmeshed, const std::optional<MeshAccuracy>& earlier,
                             Crew& crew, CheckObserver& observer, Phases& phases)
    : unmeshed_(std::move(unmeshed)),
      crew_(crew),
      observer_(observer),
      phases_(phases),
      state_{.target = unmeshed_.automatic_mesh.accuracy.value()},
      background_(observer) {
  if (!earlier) return;
  state_.passes = earlier->passes;
  state_.refinement = earlier->refinement;
}

AccuracyCheck::~AccuracyCheck() = default;

void AccuracyCheck::run(const std::function<void()>& pass) {
  const auto end_pass = [&] {
    background_.abandon();
    thinned_ = {};
    partner_.reset();
    fine_.reset();
  };
  while (true) {
    try {
      pass();
      return end_pass();
    } catch (MeshRejected& rejection) {
      rejected_ = {std::move(state_.refinement), most_iterations_};
      state_ = {
          .target = state_.target, .passes = state_.passes + 1, .refinement = std::move(rejection.finer)};
    } catch (const Stopped&) {
      throw;
    } catch (const std::runtime_error& error) {
      if (!rejected_) throw;
      obstacle_ = std::string("a finer mesh failed: ") + error.what();
      observer_.remark(obstacle_ + ". The mesh before it is taken again");
      state_ = {.target = state_.target, .passes = state_.passes, .refinement = rejected_->refinement};
      rejected_.reset();
    }
    end_pass();
  }
}

void AccuracyCheck::start(std::shared_ptr<const Model> fine) {
  fine_ = std::move(fine);
  most_iterations_ = 0;
  gave_up_ = false;
  line_error_.reset();
  rough_fit_ = {};
  const int threads = spare_threads(crew_.is_local());
  thinned_ =
      std::async(threads > 0 ? std::launch::async : std::launch::deferred,
                 [threads, description = partner_description(unmeshed_, thinned_copy(state_.refinement))] {
                   if (threads > 0) set_cpu_threads(threads);
                   auto model = std::make_shared<Model>(description);
                   if (threads > 0) model->rasterise();
                   return model;
                 });
}

void AccuracyCheck::hire_partner(std::shared_ptr<Model> model, const deck::Refinement& refinement) {
  partner_ = std::make_unique<CoarsePartner>(unmeshed_, *gauge_, *fine_, std::move(model), refinement, crew_,
                                             background_);
}

void AccuracyCheck::with_partner(const std::function<void()>& work) {
  try {
    phases_.time("check", work);
  } catch (const Stopped&) {
    throw;
  } catch (const std::runtime_error& error) {
    partner_.reset();
    partner_fault_ = std::string("a coarser mesh cannot be compared with it: ") + error.what();
  }
}

void AccuracyCheck::prepare() {
  if (!gauge_) gauge_.emplace(unmeshed_);
  with_partner([&] { hire_partner(thinned_.get(), thinned_copy(state_.refinement)); });
}

void AccuracyCheck::survey() {
  if (partner_) {
    with_partner([&] {
      if (!partner_->step_aside(*fine_)) return partner_->survey();
      background_.start([this] { partner_->survey(); });
    });
  }
  if (!background_.started()) end_survey();
}

void AccuracyCheck::end_survey() {
  if (background_.started()) with_partner([&] { background_.finish(); });
  if (!partner_ && rejected_) {
    const deck::Refinement& before = rejected_->refinement;
    with_partner([&] {
      hire_partner(std::make_shared<Model>(partner_description(unmeshed_, before)), before);
      partner_->survey();
    });
  }
  if (partner_) phases_.time("check", [&] { partner_->rest(); });
}

void AccuracyCheck::tell_of_survey() {
  if (!partner_) return;
  const std::size_t solves = partner_->response().solves();
  observer_.remark(fmt::format("a coarser mesh of {} was solved at {} frequenc{}, for comparison",
                               cells_text(partner_->model()), solves, solves == 1 ? "y" : "ies"));
}

std::vector<double> AccuracyCheck::first_frequencies() {
  std::vector<double> band = unmeshed_.all_frequencies();
  if (band.size() <= 2) return band;
  if (background_.started()) end_survey();
  if (!partner_) return {middle_frequency(band)};
  return partner_->response().telling_frequencies();
}

bool AccuracyCheck::lets_go_on(const Progress& progress) {
  if (rejected_ && progress.iteration > std::max(least_patience, patience * rejected_->most_iterations))
    gave_up_ = true;
  return !gave_up_;
}

void AccuracyCheck::solve_ended(const SolveReport& report) {
  if (rejected_ && !report.converged() && (gave_up_ || report.status != SolveStatus::stopped))
    throw std::runtime_error(
        fmt::format("its solve had not converged after {} iterations", report.iterations));
  for (Index most = most_iterations_;
       most < report.iterations && !most_iterations_.compare_exchange_weak(most, report.iterations);) {
  }
}

std::string AccuracyCheck::obstacle_to_refining(const RunResults& run) const {
  if (!obstacle_.empty()) return obstacle_;
  if (!run.solves_converged()) return "a solve did not converge";
  if (run.has_faults()) return "the results have faults";
  if (state_.passes >= most_passes) return fmt::format("the limit of {} passes is reached", most_passes);
  if (!partner_ && rejected_) return partner_fault_;
  return {};
}

void AccuracyCheck::judge(RunResults& run, bool whole) {
  if (background_.started()) end_survey();
  const auto is_telling = [&](const FrequencyResults& results) {
    return !partner_ || partner_->response().is_telling(results.hz);
  };
  if (!whole && (!obstacle_to_refining(run).empty() || std::ranges::none_of(run.frequencies, is_telling)))
    return;

  std::vector<ReadingsAt> points =
      readings_of(run, *gauge_, partner_ ? &partner_->response() : nullptr, state_.target);
  const auto has_readings = [](const ReadingsAt& point) {
    return std::ranges::any_of(point.readings, &Reading::exists);
  };
  if (std::ranges::none_of(points, has_readings)) {
    if (whole) observer_.remark("the mesh is not checked, since no result of this deck can be compared");
    return;
  }
  phases_.time("check", [&] {
    MeshError error = estimate(points, run);
    if (!state_.known() && partner_ && whole) {
      partner_.reset();
      partner_fault_ = "a coarser mesh lacks the results to compare";
    }
    bool awaits_fit = !whole && unmeshed_.adaptive_sweep && state_.known() && error.slides &&
                      error.size < gross_excess * state_.target;
    // The solves alone condemn a mesh. A rough fit only helps to plan the next.
    if (awaits_fit && !state_.met() && rough_fit_.error <= rough_fit_share * error.size) {
      add_readings(std::exchange(rough_fit_, {}), *gauge_, points);
      error = estimate(points, run);
      awaits_fit = false;
    }
    if (!state_.met() && !awaits_fit && (state_.known() || !partner_) && obstacle_to_refining(run).empty())
      reject(points, error);
    if (whole && state_.met() && obstacle_to_refining(run).empty()) distrust_chance_agreement(points);
    if (partner_) partner_->rest();
  });
  if (!whole) return;
  tell_of_survey();
  if (!state_.met()) state_.obstacle = obstacle_to_refining(run);
  run.accuracy = state_;
}

MeshError AccuracyCheck::estimate(std::vector<ReadingsAt>& points, const RunResults& run) {
  const MeshError error = partner_ && run.solves_converged() ? error_of(points, run) : MeshError{};
  state_.estimate = error.size < 0 ? HUGE_VAL : error.size;
  state_.quantity = error.name;
  state_.hz = error.hz;
  return error;
}

MeshError AccuracyCheck::error_of(std::vector<ReadingsAt>& points, const RunResults& run) {
  const auto lines_will_do = [&] {
    return line_error_ && line_error_->size >= 0 && line_error_->size <= state_.target;
  };
  if (!lines_will_do()) {
    const MeshError error = partner_->error_of(points);
    if (error.size <= state_.target || error.slides || line_error_) return error;
    try {
      line_error_ = line_error(unmeshed_, *fine_, run.frequencies, error.hz);
    } catch (const deck::DeckError&) {
      line_error_.emplace();
    }
    if (!lines_will_do()) return error;
  }
  for (ReadingsAt& point : points) {
    for (Reading& reading : point.readings) {
      if (reading.course == Reading::Course::flat) reading.value = NAN;
    }
  }
  return std::ranges::max(partner_->error_of(points), *line_error_, {}, &MeshError::size);
}

void AccuracyCheck::distrust_chance_agreement(const std::vector<ReadingsAt>& points) {
  const auto is_out_of_step = [&](const ReadingsAt& point) {
    return partner_->response().is_out_of_step(point.hz, point.readings);
  };
  if (unmeshed_.automatic_mesh.cells_per_wavelength >= trusted_cells_per_wavelength ||
      std::ranges::none_of(points, is_out_of_step))
    return;
  deck::Description usual = unmeshed_;
  usual.automatic_mesh.cells_per_wavelength = trusted_cells_per_wavelength;
  deck::Refinement finer = state_.refinement;
  refine_evenly(unmeshed_, Model(usual), 1, finer);
  if (!adds_cells(finer)) return;
  leave_for(std::move(finer),
            "the waves on the two meshes are out of step, and may agree by chance. So the mesh is refined");
}

void AccuracyCheck::reject(const std::vector<ReadingsAt>& points, const MeshError& error) {
  deck::Refinement finer = state_.refinement;
  try {
    if (partner_) {
      partner_->refine(points, error, finer);
    } else {
      refine_evenly(unmeshed_, *fine_, blind_refinement, finer);
    }
    if (!adds_cells(finer)) {
      obstacle_ = unmeshed_.automatic_mesh.min_cell ? "mesh.min_cell allows no finer cells"
                                                    : "the cells that matter cannot be made finer";
      return;
    }
  } catch (const deck::DeckError& refusal) {
    obstacle_ = "a finer mesh is refused: " + refusal.cause();
    return;
  }
  leave_for(std::move(finer),
            state_.known()
                ? fmt::format("the estimated error is {}, so the mesh is refined", state_.estimate_text())
                : "the mesh is refined, since " + partner_fault_);
}

bool AccuracyCheck::adds_cells(const deck::Refinement& finer) const {
  deck::Description next = unmeshed_;
  next.automatic_mesh.refinement = finer;
  return Model(next).cells() != fine_->cells();
}

void AccuracyCheck::leave_for(deck::Refinement finer, const std::string& reason) {
  tell_of_survey();
  observer_.remark(reason);
  throw MeshRejected(std::move(finer));
}

}  // namespace oth
