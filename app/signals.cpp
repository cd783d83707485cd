#include "app/signals.hpp"

#include <atomic>
#include <csignal>
#include <cstring>
#include <string>

namespace oth {
namespace {

std::atomic<int> received_signal = 0;
static_assert(decltype(received_signal)::is_always_lock_free);

/// Another rank may have had it, and word of it be on its way.
std::string signal_text() {
  return stop_requested() ? std::string(" (") + strsignal(stop_signal()) + ")" : "";
}

}  // namespace

void handle_stop_signals() {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGUSR1}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Under nohup.
    action.sa_handler = request_stop;
    action.sa_flags = signal == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
  // A limit on file size becomes an error with a message, and a closed pipe loses no results.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

int stop_signal() { return received_signal; }
void request_stop(int signal) { received_signal = signal; }

Stopped stop_by_signal() {
  return Stopped("stopped by a signal" + signal_text() +
                 ". Finished work is saved, and -resume goes on from there");
}

}  // namespace oth
