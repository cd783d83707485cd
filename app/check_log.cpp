#include "app/check_log.hpp"

#include "app/progress.hpp"
#include "app/signals.hpp"
#include "results/text.hpp"

namespace oth {

void CheckLog::check_stop() { throw_if_stop_requested(); }

SolveObserver CheckLog::starting(const SolveKey& key) {
  const auto progress =
      std::make_shared<SolveProgress>(console_, "coarser mesh, " + frequency_text(key.hz), tolerance_, 0);
  return {.progress =
              [progress](const Progress& state) {
                progress->update(state);
                return !stop_requested();
              },
          .note = [this](const std::string& note) { console_.detail("  on the coarser mesh: " + note); }};
}

void CheckLog::remark(const std::string& text) { console_.say("Mesh check: " + one_line(text)); }

}  // namespace oth
