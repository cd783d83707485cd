#include "io/far_field_json.hpp"

#include <spdlog/fmt/compile.h>

#include <cmath>

#include "results/polarisation.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

class FlatObject {
 public:
  void add(std::string_view key, double value) {
    start(key);
    number(value);
  }

  void add(std::string_view key, Phasor value) {
    start(key);
    text_.push_back('[');
    number(value.real());
    text_.push_back(',');
    number(value.imag());
    text_.push_back(']');
  }

  std::string finish() {
    text_.push_back('}');
    return fmt::to_string(text_);
  }

 private:
  void start(std::string_view key) {
    fmt::format_to(std::back_inserter(text_), FMT_COMPILE("{}\"{}\":"), text_.size() == 0 ? '{' : ',', key);
  }

  /// A whole number keeps its point, so that readers give every value one type.
  void number(double value) {
    if (!std::isfinite(value)) {
      text_.append(std::string_view("null"));
      return;
    }
    fmt::format_to(std::back_inserter(text_), FMT_COMPILE("{}"), value);
    if (value == std::trunc(value) && std::abs(value) < 1e16) text_.append(std::string_view(".0"));
  }

  fmt::memory_buffer text_;
};

std::string sample_text(const FarFieldSample& sample, const FarFieldScales& scales) {
  FlatObject object;
  object.add("theta", sample.theta);
  object.add("phi", sample.phi);
  object.add("e_theta", sample.e_theta);
  object.add("e_phi", sample.e_phi);
  const double intensity = sample.intensity();
  if (scales.directivity) object.add("directivity_dbi", power_decibels(*scales.directivity * intensity));
  if (scales.gain) object.add("gain_dbi", power_decibels(*scales.gain * intensity));
  if (scales.realized_gain)
    object.add("realized_gain_dbi", power_decibels(*scales.realized_gain * intensity));
  if (scales.rcs) object.add("rcs", *scales.rcs * intensity);
  const auto [right, left] = circular_parts(sample);
  const auto [x, y] = ludwig_parts(sample);
  object.add("e_rhcp", right);
  object.add("e_lhcp", left);
  object.add("e_ludwig_x", x);
  object.add("e_ludwig_y", y);
  object.add("axial_ratio_db", axial_ratio_decibels(sample));
  return object.finish();
}

}  // namespace

std::vector<std::string> far_field_lines(const SolveResults& solve) {
  std::vector<FarFieldSample> samples;
  for (const auto& pattern : solve.far_fields) samples.insert(samples.end(), pattern.begin(), pattern.end());
  std::vector<std::string> lines(samples.size());
#pragma omp parallel for schedule(static) if (samples.size() > 1000)
  for (std::size_t i = 0; i < samples.size(); ++i) lines[i] = sample_text(samples[i], solve.far_field_scales);
  return lines;
}

}  // namespace oth
