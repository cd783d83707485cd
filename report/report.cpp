#include "report/report.hpp"

#include <algorithm>

#include "report/assets.hpp"
#include "report/key_figures.hpp"
#include "report/plot_data.hpp"
#include "report/port_modes.hpp"
#include "report/result_tables.hpp"

namespace oth {

void write_report(OwnFiles& files, const RunResults& run, const MeshedGeometry& geometry) {
  const bool has_fields = std::ranges::any_of(run.modes(), has_near_fields, &Eigenmode::field) ||
                          std::ranges::any_of(run.frequencies, [](const FrequencyResults& frequency) {
                            return std::ranges::any_of(frequency.solves, has_near_fields);
                          });
  const std::vector<Series> series = as_series(quantities_of(run));
  const bool solved = !run.frequencies.empty() || run.eigenmodes;
  const bool has_plots = !plotly_script().empty();

  Page page(run.heading(), run.description().where.file,
            !solved                  ? "Not solved"
            : !run.met_tolerances()  ? "Not converged"
            : run.has_faults()       ? "Cannot be right"
            : run.port_modes_alone() ? "Port modes only"
                                     : "Converged",
            !solved || run.converged());
  page.add_messages(run.faults(), run.warnings);
  page.add_figures("figures", run.port_modes_alone() ? port_mode_figures(run) : result_figures(run, series));
  page.add_figures("sizes", size_figures(run));
  if (!run.port_modes_alone()) page.add_section("model", "Model", model_tables(run));
  const auto add_port_modes = [&] {
    if (!geometry.modes.empty()) page.add_section("modes", "Port modes", {port_mode_table(run)});
  };
  if (run.port_modes_alone()) add_port_modes();
  if (!run.modes().empty()) page.add_section("eigenmodes", "Eigenmodes", eigenmode_tables(run));
  if (const auto tables = sar_tables(run); !tables[0].rows.empty()) page.add_section("sar", "SAR", tables);
  const auto add_fields = [&] {
    if (const auto tables = probe_tables(run); !tables[0].rows.empty() || (has_fields && has_plots))
      page.add_section("fields", "Near field", tables);
  };
  const bool fields_lead = run.eigenmodes || run.description().outputs.sar;
  if (fields_lead) add_fields();
  if (run.tdr) page.add_section("tdr", "TDR", tdr_tables(run));
  if (!series.empty()) page.add_section("sweep", "Frequency response", sweep_tables(run, series));
  if (const auto tables = pattern_tables(run); !tables[0].rows.empty())
    page.add_section("patterns", "Far field", tables);
  if (!fields_lead) add_fields();
  if (!run.port_modes_alone()) {
    add_port_modes();
    if (!run.frequencies.empty()) page.add_section("solver", "Convergence", solver_tables(run));
  }
  page.write(files, has_plots ? run_plot_data(run, geometry, series) : "");
}

}  // namespace oth
