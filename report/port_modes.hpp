#pragma once

#include <nlohmann/json_fwd.hpp>

#include "physics/meshed_view.hpp"
#include "report/page.hpp"
#include "results/run_results.hpp"

// The report's section on the modes of wave ports.
namespace oth {

/// Loss is quoted by the centimetre for light, and else by the metre.
struct LossUnit {
  const char* name;
  double metres;
};
LossUnit loss_unit(double hz);

/// Without rows if there is no wave port.
Table port_mode_table(const RunResults& run);

/// For a run of the modes alone: the first ports in the middle of the band.
std::vector<Page::Figure> port_mode_figures(const RunResults& run);

/// For web/modes.js, of under 2 MB.
nlohmann::json port_mode_plot_data(const RunResults& run, const std::vector<ModePicture>& pictures);

}  // namespace oth
