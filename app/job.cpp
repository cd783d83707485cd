#include "app/job.hpp"

#include <utility>

#include "app/check_log.hpp"
#include "app/deck_copy.hpp"
#include "app/modes_job.hpp"
#include "app/outcome.hpp"
#include "app/signals.hpp"
#include "app/summary.hpp"
#include "app/sweep_recorder.hpp"
#include "blas/errors.hpp"
#include "deck/deck.hpp"
#include "eigenmodes/eigenmodes.hpp"
#include "io/log_tables.hpp"
#include "mesh/wire_radii.hpp"
#include "report/report.hpp"
#include "results/text.hpp"
#include "session/accuracy_check.hpp"
#include "session/coarse_partner.hpp"

namespace oth {
namespace {

/// Before its axes get their lines, and without the outputs that the options leave for later.
deck::Description solved_description(const Job& job, const Options& options) {
  if (options.action != Options::Action::solve_only)
    return with_eigenmode_band(job.description, job.order.eigenmode_band);
  // The mesh is checked for its gain too.
  return without_field_outputs(job.description, job.description.automatic_mesh.accuracy.has_value());
}

/// What lasts through all the meshes on which a job is solved.
struct Passes {
  /// Null unless the mesh is to be checked.
  AccuracyCheck* check = nullptr;
  /// Held from the first solve on.
  std::optional<FolderLock> lock;
  /// Of the deck and its models.
  std::set<std::string> warnings_printed;
  /// The meshes on which eigenmodes were sought, and the band for another if the last will not do.
  int eigenmode_searches = 0;
  std::vector<double> eigenmode_band;
};

/// A job on one mesh.
class JobRun {
 public:
  JobRun(Job& job, Crew& crew, const Options& options, Console& console, Passes& passes)
      : job_(job),
        passes_(passes),
        check_(passes.check),
        crew_(crew),
        options_(options),
        console_(console),
        phases_(job.phases),
        path_(job.order.folder),
        shared_model_(phases_.time("mesh", [&] { return std::make_shared<Model>(job_model(job, options)); })),
        model_(*shared_model_),
        need_(forecast(model_, options, crew.slabs())),
        run_{.model = model_, .name = job.name()} {}

  ExitStatus run() {
    if (passes_.lock) {
      console_.say(
          pass_text(model_, check_ != nullptr ? check_->state().passes : passes_.eigenmode_searches + 1));
    } else {
      console_.say(opening_text(model_, need_, crew_.slabs()));
    }
    gather_warnings(model_.warnings());
    if (options_.action == Options::Action::check) {
      check();
    } else if (options_.action == Options::Action::geometry || job_.description.outputs.geometry_only) {
      draw();
    } else {
      solve();
      if (!passes_.eigenmode_band.empty()) return ExitStatus::success;
      if (job_.on_results) job_.on_results(run_);
      if (!run_.met_tolerances()) return ExitStatus::not_converged;
      if (run_.has_faults()) return ExitStatus::faulty;
    }
    return ExitStatus::success;
  }

 private:
  /// Adds the deck's and the model's warnings that the run does not have yet.
  void gather_warnings(const std::vector<std::string>& of_model) {
    run_.warnings = model_.description().warnings;
    run_.warnings.insert(run_.warnings.end(), of_model.begin(), of_model.end());
    for (const std::string& warning : run_.warnings) {
      if (passes_.warnings_printed.insert(warning).second) console_.warn(warning);
    }
  }

  void check() {
    if (const auto& target = job_.description.automatic_mesh.accuracy) {
      console_.say(fmt::format("Accuracy = {:g}. This is the first mesh; a run refines it until that is met.",
                               *target));
    }
    if (forecast(model_, options_, 1).host > quick_host_bytes) {
      console_.say(
          "The deck is valid. The model is large, so the bodies were not put on the mesh; -geom does that.");
      return;
    }
    model_.rasterise();
    gather_warnings(model_.warnings());
    const bool checked = job_.description.automatic_mesh.accuracy.has_value();
    console_.say(expected_peaks_text(model_, options_, crew_.slabs(), checked));
    console_.say("The deck is valid.");
  }

  void draw() {
    require_host_memory(need_.host);
    const FolderLock lock(path_);
    FolderClaim claim(path_, job_.description, options_, console_);
    claim.require_free({"report.html"});
    if (job_.order.study_point.empty()) claim.require_own_folder();
    const std::unique_ptr<Group> group = crew_.hire(shared_model_);
    gather_warnings(group->rasterise());
    write_report(claim.files(), run_, group->geometry().get());
    if (exists(path_ / "results.json")) {
      console_.notice("report.html now shows the model alone; the results beside it are an earlier run's");
    }
    console_.say("The model is drawn in " + one_line((path_ / "report.html").string()));
  }

  /// Does what needs no device while the GPU starts. Refuses a model that does not fit.
  std::future<MeshedGeometry> prepare(Group& group) {
    const auto await_device = [&] {
      run_.device = phases_.time("device", [&] { return group.claim_device(); });
    };
    const bool quick = need_.host <= quick_host_bytes;
    if (!quick) await_device();
    if (check_ != nullptr) check_->start(shared_model_);
    gather_warnings(phases_.time("rasterise", [&] { return group.rasterise(); }));
    std::future<MeshedGeometry> geometry = group.geometry();
    if (options_.action != Options::Action::post && !options_.resume && job_.description.has_source()) {
      const double hz = first_frequency(model_.description(), check_ != nullptr);
      phases_.time("solve", [&] { group.anticipate(hz); });
    }
    if (check_ != nullptr) check_->prepare();
    if (quick) await_device();
    return geometry;
  }

  void save_accuracy(OutputFolder& folder) const {
    if (check_ != nullptr) {
      folder.saved().save_accuracy(check_->state());
    } else if (job_.order.stored_accuracy) {
      folder.saved().save_accuracy(*job_.order.stored_accuracy);
    }
  }

  /// From the check of this run, or of the one that saved the solves.
  void state_accuracy(OutputFolder& folder) {
    const auto& target = job_.description.automatic_mesh.accuracy;
    if (!target) return;
    if (check_ != nullptr) {
      save_accuracy(folder);
    } else if (const auto& stored = job_.order.stored_accuracy; stored && stored->ended()) {
      run_.accuracy = stored;
      run_.accuracy->target = *target;
      if (stored->met()) run_.accuracy->obstacle = "it was solved to a looser one";
    } else {
      console_.warn(run_.warnings.emplace_back(
          "this version has not checked the mesh of the saved solves for its accuracy"));
    }
    if (!run_.accuracy) return;
    console_.say(accuracy_text(*run_.accuracy));
    if (run_.misses_accuracy()) console_.warn(run_.warnings.emplace_back(run_.accuracy->shortfall_text()));
  }

  /// Returns false if the modes call for another mesh.
  bool find_eigenmodes(Group& group, OutputFolder& folder) {
    run_.complete = false;
    const Stopwatch watch;
    const auto progress = [&](const Progress& state) {
      console_.count(1, 0, state);
      if (console_.interactive())
        console_.show_status(fmt::format("  seeking eigenmodes, {:.0f} s", watch.seconds()));
      return !stop_requested();
    };
    const SolveObserver observer{progress, [&](const std::string& note) { console_.detail("  " + note); }};
    EigenmodeResults results = phases_.time("solve", [&] { return group.eigenmodes(observer); });
    throw_if_stop_requested();
    ++passes_.eigenmode_searches;
    passes_.eigenmode_band = band_for_eigenmodes(solved_description(job_, options_), results);
    if (!passes_.eigenmode_band.empty()) {
      console_.say(fmt::format("The eigenmodes lie from {} to {}, so the mesh is made again for them.",
                               frequency_text(results.modes.front().hz),
                               frequency_text(results.modes.back().hz)));
      return false;
    }
    for (const std::vector<std::string>* texts : {&results.faults, &results.warnings}) {
      for (const std::string& text : *texts) console_.warn(run_.warnings.emplace_back(text));
    }
    phases_.time("write", [&] { folder.save_volumes(results, group); });
    if (run_.groups.empty()) run_.groups.emplace_back();
    run_.groups.front() = group.usage();
    run_.eigenmodes = std::move(results);
    run_.complete = true;
    return true;
  }

  void solve() {
    const std::unique_ptr<Group> group = crew_.hire(shared_model_);
    std::future<MeshedGeometry> geometry = prepare(*group);

    throw_if_stop_requested();
    const bool first_pass = !passes_.lock;
    if (first_pass) passes_.lock.emplace(path_);
    OutputFolder folder(job_, *passes_.lock, model_, need_.disk, options_, console_);
    if (first_pass) {
      console_.say(fmt::format("Device = {}, -{}", run_.device,
                               options_.mode == OperatorMode::matrix_free ? "nomatrix" : "matrix"));
      phases_.end_setup();
    }
    if (!folder.saved().resumed()) save_accuracy(folder);

    try {
      GroupPool groups(*group, &crew_);
      SweepRecorder recorder(model_, folder, options_, console_, phases_);
      if (check_ != nullptr) check_->survey();
      if (job_.description.has_source()) {
        console_.say(solve_heading());
        Sweep(run_, groups, recorder, phases_, check_).run();
      }
      if (job_.description.eigenmodes && !find_eigenmodes(*group, folder)) return;
      console_.say(verdict_text(run_));
      state_accuracy(folder);
    } catch (const Stopped&) {
      folder.publish(run_, phases_, *group);
      throw;
    } catch (const OutOfMemory&) {
      if (!run_.frequencies.empty()) folder.publish(run_, phases_, *group);
      throw;
    } catch (const Failure&) {
      if (!run_.frequencies.empty()) folder.publish(run_, phases_, *group);
      throw;
    }
    console_.say(log_tables(run_));
    const std::vector<std::string> files = folder.finish(run_, std::move(geometry), phases_, *group);
    if (options_.verbose) console_.say("=== kernels ===\n" + group->profile());
    console_.detail(ranks_text(run_));
    console_.detail(phases_text(run_.seconds));
    if (run_.has_faults()) console_.error(faults_text(run_));
    console_.say(closing_text(run_, path_, files));
    folder.end_log();
  }

  Job& job_;
  Passes& passes_;
  AccuracyCheck* check_;
  Crew& crew_;
  const Options& options_;
  Console& console_;
  Phases& phases_;
  std::filesystem::path path_;
  std::shared_ptr<Model> shared_model_;
  Model& model_;
  Forecast need_;
  RunResults run_;
};

/// Saved solves keep their mesh, unless -resume can go on with its check.
bool checks_mesh(const Job& job, const Options& options) {
  const auto& target = job.description.automatic_mesh.accuracy;
  const auto& stored = job.order.stored_accuracy;
  return target && options.solves(job.description) && options.action != Options::Action::post &&
         job.order.stored_mesh.empty() && !(stored && stored->estimate <= *target);
}

/// No part of a search is saved, so -resume starts it again.
ExitStatus run_eigenmode_job(Job& job, Crew& crew, Options options, Console& console) {
  if (std::exchange(options.resume, false))
    console.notice("a search for eigenmodes leaves nothing to resume, and starts afresh");
  Passes passes;
  while (true) {
    const ExitStatus status = JobRun(job, crew, options, console, passes).run();
    if (passes.eigenmode_band.empty()) return status;
    job.order.eigenmode_band = std::exchange(passes.eigenmode_band, {});
  }
}

}  // namespace

std::size_t deck_digest(const deck::Description& description) {
  return std::hash<std::string>{}(deck::fingerprint(description) + deck::to_yaml(description));
}

Job read_job(JobOrder order, const Options& options) {
  Job job{.order = std::move(order)};
  job.description = job.phases.time("read", [&] {
    if (job.order.text.empty()) job.order.text = deck::read_deck_bytes(job.order.deck);
    return deck::parse_deck(job.order.text, job.order.deck, options.overrides, job.order.study_point);
  });
  if (job.order.digest != 0 && job.order.digest != deck_digest(job.description)) {
    throw deck::DeckError({job.order.deck},
                          "a file that the deck names is not the one that the job began with",
                          "Leave it as it is until the job has ended");
  }
  return job;
}

Model job_model(const Job& job, const Options& options) {
  if (job.description.eigenmodes && (options.saves_fields() || options.action == Options::Action::post))
    throw UsageError("eigenmodes are not saved for later, so -solver, -post and -out do not apply to them");
  // An output that -post would refuse is refused before the solve.
  const deck::Outputs& outputs = job.description.outputs;
  if (options.action == Options::Action::solve_only &&
      (outputs.wants_far_field() || outputs.sar || outputs.surface_currents))
    static_cast<void>(Model(job.description));
  deck::Description description = solved_description(job, options);
  if (job.order.partner) return Model(partner_description(std::move(description), job.order.refinement));
  description.automatic_mesh.refinement = job.order.refinement;
  if (!job.order.stored_mesh.empty()) {
    if (job.order.stored_radii) model::give_wires_radii(description);
    description = on_mesh(std::move(description), job.order.stored_mesh);
    description.warnings.push_back(
        deck::located(description.where,
                      "the mesh of the saved solves is kept. A fresh run of this deck would get another"));
  }
  Model model(std::move(description));
  if (const int most = most_slabs(model.layout()); options.slabs > most) {
    throw UsageError(fmt::format("-slabs {} is too many for {}: its {} planes make {} at most", options.slabs,
                                 job.order.deck, model.layout().box.size(2), most));
  }
  return model;
}

ExitStatus run_job(Job& job, Crew& crew, const Options& options, Console& console) {
  if (options.action == Options::Action::modes) return run_modes_job(job, options, console);
  if (!job.description.has_source()) return run_eigenmode_job(job, crew, options, console);
  Passes passes;
  if (!checks_mesh(job, options)) return JobRun(job, crew, options, console, passes).run();

  CheckLog log(console, job.description.solver.tolerance);
  AccuracyCheck check(solved_description(job, options), job.order.stored_accuracy, crew, log, job.phases);
  passes.check = &check;
  Options of_pass = options;
  ExitStatus status{};
  check.run([&] {
    job.order.refinement = check.state().refinement;
    // Only the first pass has anything to go on from.
    if (passes.lock) of_pass.resume = false;
    status = JobRun(job, crew, of_pass, console, passes).run();
  });
  return status;
}

}  // namespace oth
