#pragma once

#include <stdexcept>

namespace oth {

/// From now on SIGTERM, SIGINT, SIGHUP and SIGUSR1 ask the run to stop. A second SIGINT ends the process.
void handle_stop_signals();

/// The signal that asked for it, or 0.
int stop_signal();
inline bool stop_requested() { return stop_signal() != 0; }
/// As if this process had received the signal.
void request_stop(int signal);

/// Unwinds a run that was asked to stop.
class Stopped : public std::runtime_error {
 public:
  Stopped();
};

}  // namespace oth
