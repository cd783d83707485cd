#include "app/modes_job.hpp"

#include "app/folder_claim.hpp"
#include "app/folder_lock.hpp"
#include "app/signals.hpp"
#include "app/summary.hpp"
#include "io/log_tables.hpp"
#include "io/results_json.hpp"
#include "report/report.hpp"
#include "results/text.hpp"
#include "session/port_modes.hpp"

namespace oth {

ExitStatus run_modes_job(Job& job, const Options& options, Console& console) {
  const Model model = job.phases.time("mesh", [&] { return job_model(job, options); });
  RunResults run{
      .model = model, .name = job.name(), .device = "CPU", .warnings = model.description().warnings};
  run.warnings.insert(run.warnings.end(), model.warnings().begin(), model.warnings().end());
  for (const std::string& warning : run.warnings) console.warn(warning);
  job.phases.end_setup();

  PortModeSweep sweep =
      job.phases.time("solve", [&] { return solve_port_modes(model, throw_if_stop_requested); });
  run.frequencies = std::move(sweep.frequencies);
  run.complete = true;
  for (const FrequencyResults& frequency : run.frequencies) {
    for (const std::string& warning : frequency.warnings) console.warn(run.warnings.emplace_back(warning));
  }
  console.say(port_mode_tables(run));
  if (job.description.automatic_mesh.accuracy)
    console.say("The mesh is not checked for its accuracy. mesh.cells_per_wavelength refines it.");

  const std::vector<std::string> names{"results.json", "report.html"};
  const FolderLock lock(job.order.folder);
  FolderClaim claim(job.order.folder, job.description, options, console);
  claim.require_free(names);
  if (job.order.study_point.empty()) claim.require_own_folder();
  claim.clear();
  claim.take({});
  claim.drop_cases();
  job.phases.time("report", [&] { write_report(claim.files(), run, {.modes = std::move(sweep.pictures)}); });
  run.seconds = job.phases.seconds();
  ResultsJson().write(claim.files(), run);
  claim.name_leftovers(names);

  if (run.has_faults()) console.error(faults_text(run));
  console.say(closing_text(run, job.order.folder, names));
  if (job.on_results) job.on_results(run);
  return run.has_faults() ? ExitStatus::faulty : ExitStatus::success;
}

}  // namespace oth
