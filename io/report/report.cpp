#include "io/report/report.hpp"

#include <algorithm>

#include "io/report/assets.hpp"
#include "io/report/plot_data.hpp"
#include "io/report/result_tables.hpp"

namespace oth {

void write_report(OwnFiles& files, const RunResults& run, const MeshedGeometry& geometry) {
  std::vector<std::vector<Quantity>> rows;
  rows.reserve(run.frequencies.size());
  bool has_fields = false;
  for (const FrequencyResults& frequency : run.frequencies) {
    rows.push_back(quantities_of(frequency, run.description()));
    has_fields |= std::ranges::any_of(frequency.solves, has_near_fields);
  }
  const std::vector<Series> series = as_series(rows);
  const bool solved = !run.frequencies.empty();
  const bool has_plots = !plotly_script().empty();

  Page page(run.heading(), run.description().where.file,
            !solved                 ? "Not solved"
            : !run.met_tolerances() ? "Not converged"
            : run.has_faults()      ? "Cannot be right"
                                    : "Converged",
            !solved || run.converged());
  page.add_messages(run.faults(), run.warnings);
  page.add_figures(key_figures(run, series));
  page.add_section("model", "Model", model_tables(run));
  if (!series.empty()) page.add_section("sweep", "Frequency response", sweep_tables(run, series));
  if (const auto tables = pattern_tables(run); !tables[0].rows.empty())
    page.add_section("patterns", "Far field", tables);
  if (const auto tables = probe_tables(run); !tables[0].rows.empty() || (has_fields && has_plots)) {
    page.add_section("fields", "Near field", tables);
  }
  if (solved) page.add_section("solver", "Convergence", solver_tables(run));
  page.write(files, has_plots ? run_plot_data(run, geometry, series) : "");
}

}  // namespace oth
