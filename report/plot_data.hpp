#pragma once

#include "physics/meshed_view.hpp"
#include "report/quantities.hpp"

namespace oth {

/// The JSON that the scripts in web/ draw, of under 10 MB whatever the run. `series` run over its
/// frequencies.
std::string run_plot_data(const RunResults& run, const MeshedGeometry& geometry,
                          const std::vector<Series>& series);

/// The same for a study. `axes` are its parameters and the frequency, over the same rows as `series`.
std::string study_plot_data(const std::vector<Series>& axes, const std::vector<Series>& series);

}  // namespace oth
