#include "session/rational_fit.hpp"

#include <algorithm>
#include <limits>

#include "blas/dense.hpp"

namespace oth {
namespace {

using Column = RationalFit::Values;

/// R of the matrix's QR factors, which has the same right singular vectors. Modified Gram-Schmidt gives it as
/// accurately as reflections would.
HostMatrix triangular_factor(std::vector<Column> columns) {
  const int order = columns.size();
  HostMatrix factor(order, order);
  for (int i = 0; i < order; ++i) {
    Column& unit = columns[i];
    double length = 0;
    for (const auto& value : unit) length += std::norm(value);
    length = std::sqrt(length);
    if (!(length > 0) || !std::isfinite(length)) continue;
    factor(i, i) = length;
    for (auto& value : unit) value /= length;
    for (int j = i + 1; j < order; ++j) {
      std::complex<double> along = 0;
      for (std::size_t row = 0; row < unit.size(); ++row) along += std::conj(unit[row]) * columns[j][row];
      for (std::size_t row = 0; row < unit.size(); ++row) columns[j][row] -= along * unit[row];
      if (is_finite(along)) factor(i, j) = along;
    }
  }
  return factor;
}

}  // namespace

double largest_difference(const RationalFit::Values& a, const RationalFit::Values& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b[i]);
    if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
    largest = std::max(largest, difference);
  }
  return largest;
}

RationalFit::RationalFit(std::vector<Sample> samples, double accuracy, std::size_t independent) {
  // The weights must not outnumber the conditions on them.
  const auto sloped = std::ranges::count_if(samples, [](const Sample& s) { return !s.slopes.empty(); });
  const std::size_t most_support = (independent * samples.size() + sloped + 1) / (independent + 1);
  const auto [first, last] = std::ranges::minmax_element(samples, {}, &Sample::x);
  reach_ = (last->x - first->x) / static_cast<double>(4 * samples.size());
  auto worst = samples.begin();
  for (double error = 0; support_.size() < most_support && (support_.empty() || error > accuracy);) {
    support_.push_back(std::move(*worst));
    samples.erase(worst);
    fit_weights(samples);
    error = -1;
    for (auto sample = samples.begin(); sample != samples.end(); ++sample) {
      if (const double miss = misfit(*sample); miss > error) {
        error = miss;
        worst = sample;
      }
    }
  }
}

void RationalFit::fit_weights(const std::vector<Sample>& others) {
  std::vector<Column> loewner(support_.size());
  for (std::size_t j = 0; j < support_.size(); ++j) {
    const auto secant = [&](const Sample& sample, std::size_t entry) {
      return (sample.values[entry] - support_[j].values[entry]) / (sample.x - support_[j].x);
    };
    for (const Sample& sample : others) {
      for (std::size_t entry = 0; entry < sample.values.size(); ++entry)
        loewner[j].push_back(secant(sample, entry));
      for (const auto& [entry, slope] : sample.slopes)
        loewner[j].push_back((slope - secant(sample, entry)) * reach_ / (sample.x - support_[j].x));
    }
    for (const Sample& sample : support_) {
      for (const auto& [entry, slope] : sample.slopes)
        loewner[j].push_back(&sample == &support_[j] ? slope : secant(sample, entry));
    }
  }
  const HostMatrix right = singular_values(triangular_factor(std::move(loewner))).right;
  weights_.clear();
  for (int j = 0; j < right.columns; ++j) weights_.push_back(to_std(conj(right(right.rows - 1, j))));
}

double RationalFit::misfit(const Sample& sample) const {
  Values fitted = (*this)(sample.x);
  Values wanted = sample.values;
  const double step = 1e-4 * reach_;
  for (const auto& [entry, slope] : sample.slopes) {
    fitted.push_back(((*this)(sample.x + step)[entry] - (*this)(sample.x - step)[entry]) * reach_ /
                     (2 * step));
    wanted.push_back(slope * reach_);
  }
  return largest_difference(fitted, wanted);
}

RationalFit::Values RationalFit::operator()(double x) const {
  Values numerator(support_.front().values.size());
  std::complex<double> denominator = 0;
  for (std::size_t j = 0; j < support_.size(); ++j) {
    if (x == support_[j].x) return support_[j].values;
    const std::complex<double> term = weights_[j] / (x - support_[j].x);
    denominator += term;
    for (std::size_t entry = 0; entry < numerator.size(); ++entry)
      numerator[entry] += term * support_[j].values[entry];
  }
  for (auto& value : numerator) value /= denominator;
  return numerator;
}

}  // namespace oth
