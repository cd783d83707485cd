#pragma once

#include <algorithm>
#include <array>

namespace oth {

enum class ExitStatus {
  success = 0,
  bad_input = 1,
  not_converged = 2,
  lacking_resource = 3,
  /// A fault of the program's own: EX_SOFTWARE.
  internal_error = 70,
  /// EX_TEMPFAIL, on which a batch system may queue the job again.
  stopped = 75,
  /// Every solve converged, but a result cannot be right. It has no number of its own: see `as_reported`.
  faulty = -2,
};

/// As the caller of the program gets it.
inline ExitStatus as_reported(ExitStatus status) {
  return status == ExitStatus::faulty ? ExitStatus::not_converged : status;
}

/// The one that speaks for several runs.
inline ExitStatus graver(ExitStatus a, ExitStatus b) {
  using enum ExitStatus;
  static constexpr std::array rising{success,          faulty,         not_converged, bad_input,
                                     lacking_resource, internal_error, stopped};
  return std::ranges::find(rising, a) < std::ranges::find(rising, b) ? b : a;
}

}  // namespace oth
