#pragma once

#include "report/page.hpp"
#include "report/quantities.hpp"

// What a reader looks for first. `series` run over the run's frequencies.
namespace oth {

enum class DeviceKind {
  /// Its ports, feeds or currents radiate, or a pattern is asked for.
  antenna,
  /// One port or feed, on a model far smaller than the wavelength.
  component,
  circuit,
  /// It has no port or feed, and no pattern of its own.
  other
};

DeviceKind kind_of(const RunResults& run);

/// Those that matter for its kind, and the estimate of their error.
std::vector<Page::Figure> result_figures(const RunResults& run, const std::vector<Series>& series);
/// The band, the mesh and the time.
std::vector<Page::Figure> size_figures(const RunResults& run);

/// The groups of series that are worth a plot, the most telling first.
std::vector<std::string> plotted_groups(const RunResults& run, const std::vector<Series>& series);

}  // namespace oth
