#pragma once

#include "session/sweep_observer.hpp"

namespace oth {

/// From now on SIGTERM, SIGINT, SIGHUP and SIGUSR1 ask the run to stop. A second SIGINT ends the process.
void handle_stop_signals();

/// The signal that asked for it, or 0.
int stop_signal();
inline bool stop_requested() { return stop_signal() != 0; }
/// As if this process had received the signal.
void request_stop(int signal);

/// What unwinds a run that was asked to stop.
Stopped stop_by_signal();
inline void throw_if_stop_requested() {
  if (stop_requested()) throw stop_by_signal();
}

}  // namespace oth
