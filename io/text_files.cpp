#include "io/text_files.hpp"

#include <algorithm>

#include "results/polarisation.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

constexpr std::string_view far_columns =
    "E-abs[dB]  E-theta[dB] E-theta[deg]    E-phi[dB]   E-phi[deg]  E-major[dB]  E-minor[dB]   E-RHCP[dB]"
    "   E-LHCP[dB] AxialRatio[dB]\n";

/// A solve at a frequency where fields are wanted.
struct Listed {
  double hz;
  const SolveResults& solve;
  Patterns patterns;
  /// Turns intensity into what the files print: a cross section or a gain.
  double scale;
};

std::vector<Listed> listed_solves(const RunResults& run) {
  const deck::Outputs& outputs = run.description().outputs;
  std::vector<Listed> listed;
  for (const FrequencyResults& frequency : run.frequencies) {
    if (!run.description().wants_fields_at(frequency.hz)) continue;
    for (const SolveResults& solve : frequency.solves) {
      const FarFieldScales& scales = solve.far_field_scales;
      const auto& gain = outputs.matching_loss ? scales.realized_gain : scales.gain;
      // With no power accepted there is no gain, and a number would mislead.
      const double scale = scales.rcs.value_or(gain.value_or(std::nan("")));
      listed.push_back({frequency.hz, solve, patterns_of(solve, outputs), scale});
    }
  }
  return listed;
}

void append_far_columns(std::string& text, const FarFieldSample& sample, double scale) {
  const Polarisation parts = polarisation(sample, scale);
  const auto db = amplitude_decibels;
  for (const double value :
       {db(parts.total), db(std::abs(parts.theta)), phase_degrees(parts.theta), db(std::abs(parts.phi)),
        phase_degrees(parts.phi), db(parts.major), db(parts.minor), db(parts.rhcp), db(parts.lhcp),
        db(parts.major) - db(parts.minor)}) {
    append(text, "{:13.4f}", value);
  }
  text += '\n';
}

std::string far0d_text(const RunResults& /*run*/, const std::vector<Listed>& solves) {
  std::string text;
  int number = 0;
  for (const Listed& listed : solves) {
    for (const FarFieldSample& sample : listed.patterns.direction) {
      if (text.empty()) {
        append(text, "theta={:.3f}[deg] phi={:.3f}[deg]\n  No. frequency[Hz]    {}", sample.theta, sample.phi,
               far_columns);
      }
      append(text, "{:4}{:15.5e}", ++number, listed.hz);
      append_far_columns(text, sample, listed.scale);
    }
  }
  return text;
}

std::string cut_label(const deck::FarFieldCut& cut) {
  using Plane = deck::FarFieldCut::Plane;
  if (cut.plane == Plane::vertical) return fmt::format("V-plane (phi = {:.2f}[deg])", cut.angle);
  if (cut.plane == Plane::horizontal) return fmt::format("H-plane (theta = {:.2f}[deg])", cut.angle);
  return fmt::format("{}-plane", "XYZ"[static_cast<int>(cut.plane)]);
}

std::string far1d_text(const RunResults& run, const std::vector<Listed>& solves) {
  const deck::Outputs& outputs = run.description().outputs;
  std::string text;
  for (std::size_t cut = 0; cut < outputs.cuts.size(); ++cut) {
    for (const Listed& listed : solves) {
      if (listed.patterns.cuts.empty()) continue;
      const auto samples = listed.patterns.cuts[cut];
      const double peak = std::ranges::max(samples, {}, &FarFieldSample::intensity).intensity();
      const double scale = outputs.normalize_cuts && peak > 0 ? 1 / peak : listed.scale;
      append(text, "#{} : {}, frequency[Hz] = {:.5e}\n  No.   deg    {}", cut + 1,
             cut_label(outputs.cuts[cut]), listed.hz, far_columns);
      for (std::size_t i = 0; i < samples.size(); ++i) {
        append(text, "{:4}{:7.1f}", i, 360.0 * i / outputs.cuts[cut].divisions);
        append_far_columns(text, samples[i], scale);
      }
    }
  }
  return text;
}

std::string far2d_text(const RunResults& run, const std::vector<Listed>& solves) {
  std::string text;
  for (const Listed& listed : solves) {
    const auto samples = listed.patterns.grid;
    if (samples.empty()) continue;
    const std::size_t phis = run.description().outputs.far_field->phi.size();
    append(text, "frequency[Hz] = {:.5e}\n No. No. theta[deg] phi[deg]   {}", listed.hz, far_columns);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      append(text, "{:4} {:3} {:9.1f}{:9.1f}", i / phis, i % phis, samples[i].theta, samples[i].phi);
      append_far_columns(text, samples[i], listed.scale);
    }
  }
  return text;
}

void append_near_heading(std::string& text, std::size_t request, double hz, const char* numbers,
                         bool magnetic) {
  append(text, "#{} : frequency[Hz] = {:.5e}\n{}     X[m]        Y[m]        Z[m]      ", request + 1, hz,
         numbers);
  append(text, "{0}[{1}/m]     {0}x[{1}/m]   {0}x[deg]   {0}y[{1}/m]   {0}y[deg]   {0}z[{1}/m]   {0}z[deg]\n",
         magnetic ? 'H' : 'E', magnetic ? 'A' : 'V');
}

void append_near_columns(std::string& text, const Model& model, const NearField& field, const Point3& node,
                         bool magnetic) {
  const Phasor3& value = (magnetic ? field.h : field.e)[node_offset(field.nodes, node)];
  for (int axis = 0; axis < 3; ++axis) append(text, "{:12.3e}", model.lines(axis)[node[axis]]);
  append(text, "{:11.3e}", std::sqrt(std::norm(value[0]) + std::norm(value[1]) + std::norm(value[2])));
  for (const Phasor& part : value) append(text, "{:11.3e}{:9.3f}", std::abs(part), phase_degrees(part));
  text += '\n';
}

std::string near1d_text(const RunResults& run, const std::vector<Listed>& solves) {
  const auto& requests = run.description().outputs.lines;
  std::string text;
  for (std::size_t line = 0; line < requests.size(); ++line) {
    const int axis = requests[line].axis;
    const bool magnetic = requests[line].component.magnetic;
    for (const Listed& listed : solves) {
      const NearField& field = listed.solve.lines.at(line);
      append_near_heading(text, line, listed.hz, " No.", magnetic);
      for (Point3 node = field.nodes.low; node[axis] < field.nodes.high[axis]; ++node[axis]) {
        append(text, "{:4}", node[axis]);
        append_near_columns(text, run.model, field, node, magnetic);
      }
    }
  }
  return text;
}

std::string near2d_text(const RunResults& run, const std::vector<Listed>& solves) {
  const auto& requests = run.description().outputs.planes;
  std::string text;
  for (std::size_t plane = 0; plane < requests.size(); ++plane) {
    const auto [slow, fast] = deck::axes_across(requests[plane].normal);
    const bool magnetic = requests[plane].component.magnetic;
    for (const Listed& listed : solves) {
      const NearField& field = listed.solve.planes.at(plane);
      const Box& nodes = field.nodes;
      append_near_heading(text, plane, listed.hz, "  No.  No.", magnetic);
      for (Point3 node = nodes.low; node[slow] < nodes.high[slow]; ++node[slow]) {
        for (node[fast] = nodes.low[fast]; node[fast] < nodes.high[fast]; ++node[fast]) {
          append(text, "{:5}{:5}", node[slow], node[fast]);
          append_near_columns(text, run.model, field, node, magnetic);
        }
      }
    }
  }
  return text;
}

constexpr std::array text_files{std::pair{"far0d.log", &far0d_text}, std::pair{"far1d.log", &far1d_text},
                                std::pair{"far2d.log", &far2d_text}, std::pair{"near1d.log", &near1d_text},
                                std::pair{"near2d.log", &near2d_text}};

}  // namespace

bool is_text_file_name(std::string_view name) {
  return std::ranges::any_of(text_files, [&](const auto& file) { return name == file.first; });
}

std::vector<std::string> text_file_names(const deck::Outputs& outputs) {
  const std::array requested{outputs.far_direction.has_value(), !outputs.cuts.empty(),
                             outputs.far_field.has_value(), !outputs.lines.empty(), !outputs.planes.empty()};
  std::vector<std::string> names;
  for (std::size_t i = 0; outputs.text_files && i < text_files.size(); ++i) {
    if (requested[i]) names.emplace_back(text_files[i].first);
  }
  return names;
}

std::vector<std::string> write_text_files(OwnFiles& files, const RunResults& run) {
  const std::vector<Listed> solves = listed_solves(run);
  std::vector<std::string> written;
  for (const auto& [name, text_of] : text_files) {
    const std::string text = text_of(run, solves);
    if (text.empty()) continue;
    files.write(name, {text});
    written.emplace_back(name);
  }
  return written;
}

}  // namespace oth
