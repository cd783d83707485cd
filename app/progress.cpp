#include "app/progress.hpp"

#include <cmath>

#include "results/text.hpp"

namespace oth {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

SolveProgress::SolveProgress(Console& console, std::string label, double tolerance, double seconds_after)
    : console_(console), label_(std::move(label)), tolerance_(tolerance), seconds_after_(seconds_after) {}

void SolveProgress::update(const Progress& progress) {
  const double seconds = watch_.seconds();
  if (!first_) {
    first_ = progress;
    first_seconds_ = seconds;
    best_residual_ = progress.residual;
    return;
  }
  best_residual_ = std::min(best_residual_, progress.residual);
  if (console_.interactive() && seconds >= next_status_) {
    console_.show_status(describe(progress, seconds));
    next_status_ = seconds + 0.1;
  } else if (!console_.interactive() && seconds >= next_line_) {
    console_.say("  " + describe(progress, seconds));
    next_line_ = seconds + std::min(seconds, 60.0);
  }
}

std::string SolveProgress::describe(const Progress& progress, double seconds) const {
  const double spent = seconds - first_seconds_;
  const double rate = (progress.iteration - first_->iteration) / spent;
  std::string text = fmt::format("{}: iteration {}, residual {:.1e}, {:.{}f} it/s", label_,
                                 progress.iteration, progress.residual, rate, rate < 10 ? 2 : 0);
  // The residual falls by about the same factor each second.
  const double fallen = std::log(first_->residual / best_residual_);
  const double to_fall = std::max(std::log(best_residual_ / tolerance_), 0.0);
  if (fallen > 0.5) append(text, ", about {} left", duration_text(spent * to_fall / fallen + seconds_after_));
  return text;
}

}  // namespace oth
