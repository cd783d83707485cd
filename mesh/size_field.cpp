#include "mesh/size_field.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>

namespace oth::model::automatic {
namespace {

/// The tightest limit at a position, and the tightest from there to the next step.
struct WidthStep {
  double x = 0;
  double at = 0;
  double after = 0;
};

/// There is a step only where the tightest limit changes, so those that others cover cost nothing later.
std::vector<WidthStep> tightest_limits(const Limit& whole, const std::vector<Limit>& limits, double slope) {
  std::vector<Limit> inside{whole};
  for (const Limit& limit : limits) {
    const double distance = std::max({0.0, whole.low - limit.high, limit.low - whole.high});
    const double width = limit.width + slope * distance;
    if (width >= whole.width) continue;
    inside.push_back(
        {std::clamp(limit.low, whole.low, whole.high), std::clamp(limit.high, whole.low, whole.high), width});
  }
  std::ranges::sort(inside, {}, &Limit::low);

  using WidthAndEnd = std::pair<double, double>;
  std::priority_queue<WidthAndEnd, std::vector<WidthAndEnd>, std::greater<>> begun;
  std::vector<WidthStep> steps;
  auto next = inside.begin();
  for (double x = whole.low;;
       x = std::min(next != inside.end() ? next->low : whole.high, begun.top().second)) {
    for (; next != inside.end() && next->low <= x; ++next) {
      if (begun.empty() || next->width < begun.top().first || next->high > begun.top().second)
        begun.emplace(next->width, next->high);
    }
    const double at = begun.top().first;
    while (!begun.empty() && begun.top().second <= x) begun.pop();
    const double after = begun.empty() ? whole.width : begun.top().first;
    if (steps.empty() || begun.empty() || at != steps.back().after || at != after)
      steps.push_back({x, at, after});
    if (begun.empty()) return steps;
  }
}

/// log(1 + x) / x and (exp(x) - 1) / x.
double log_ratio(double x) { return x == 0 ? 1 : std::log1p(x) / x; }
double exp_ratio(double x) { return x == 0 ? 1 : std::expm1(x) / x; }

}  // namespace

SizeField::SizeField(const Limit& whole, const std::vector<Limit>& limits, double ratio) {
  // Cells that each take an equal share of the integral of 1/width then grow by exactly `ratio`.
  const double slope = std::log(ratio);
  std::vector<WidthStep> steps = tightest_limits(whole, limits, slope);
  const auto spread = [&](const WidthStep& from, WidthStep& to) {
    to.at = std::min(to.at, from.at + slope * std::abs(to.x - from.x));
  };
  for (std::size_t i = 1; i < steps.size(); ++i) spread(steps[i - 1], steps[i]);
  for (std::size_t i = steps.size() - 1; i > 0; --i) spread(steps[i], steps[i - 1]);

  add_knot(steps[0].x, steps[0].at);
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    const WidthStep &left = steps[i], &right = steps[i + 1];
    const double peak = std::min(left.after, (left.at + right.at + slope * (right.x - left.x)) / 2);
    for (const double x : {left.x + (peak - left.at) / slope, right.x - (peak - right.at) / slope}) {
      if (x > knots_.back().x && x < right.x) add_knot(x, peak);
    }
    add_knot(right.x, right.at);
    limits_.push_back({left.x, right.x, left.after});
  }
  for (const WidthStep& step : steps) limits_.push_back({step.x, step.x, step.at});
}

void SizeField::add_knot(double x, double width) {
  double cells = 0;
  if (!knots_.empty()) {
    const Knot& last = knots_.back();
    cells = last.cells + (x - last.x) / last.width * log_ratio(width / last.width - 1);
  }
  knots_.push_back({x, width, cells});
}

std::size_t SizeField::segment_at(double value, double Knot::* measure) const {
  return std::ranges::upper_bound(knots_.begin() + 1, knots_.end() - 1, value, {}, measure) - knots_.begin() -
         1;
}

double SizeField::slope_of(std::size_t segment) const {
  return (knots_[segment + 1].width - knots_[segment].width) / (knots_[segment + 1].x - knots_[segment].x);
}

double SizeField::width_at(double x) const {
  x = std::clamp(x, knots_.front().x, knots_.back().x);
  const std::size_t segment = segment_at(x, &Knot::x);
  return knots_[segment].width + slope_of(segment) * (x - knots_[segment].x);
}

double SizeField::cells_before(double x) const {
  const std::size_t segment = segment_at(x, &Knot::x);
  const Knot& start = knots_[segment];
  const double uniform = (x - start.x) / start.width;
  return start.cells + uniform * log_ratio(slope_of(segment) * uniform);
}

double SizeField::position_after(double cells) const {
  const std::size_t segment = segment_at(cells, &Knot::cells);
  const Knot& start = knots_[segment];
  const double more = cells - start.cells;
  return start.x + more * start.width * exp_ratio(slope_of(segment) * more);
}

}  // namespace oth::model::automatic
