#include "io/touchstone.hpp"

#include <algorithm>
#include <map>

#include "results/text.hpp"

namespace oth {
namespace {

/// The format allows ASCII only.
void append_comment(std::string& text, std::string_view comment) {
  text += "! ";
  for (const unsigned char byte : one_line(comment)) {
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (!continues_character) text += byte < 0x80 ? char(byte) : '?';
  }
  text += '\n';
}

/// Two ports go on one line, by columns. More go by rows, each on new lines of up to four entries.
void append_matrix(std::string& text, const std::vector<std::vector<Phasor>>& s) {
  const bool two_port = s.size() == 2;
  for (std::size_t i = 0; i < s.size(); ++i) {
    for (std::size_t j = 0; j < s.size(); ++j) {
      if (!two_port && j % 4 == 0 && i + j > 0) append(text, "\n{:18}", "");
      const Phasor value = two_port ? s[j][i] : s[i][j];
      append(text, " {: .12e} {: .12e}", value.real(), value.imag());
    }
  }
}

}  // namespace

std::string touchstone_text(const std::vector<std::string>& comments,
                            const std::vector<TouchstonePort>& ports,
                            std::span<const FrequencyResults> frequencies) {
  std::string text;
  for (const std::string& comment : comments) append_comment(text, comment);
  for (std::size_t i = 0; i < ports.size(); ++i) {
    append_comment(text, fmt::format("Port[{}] = {}", i + 1, ports[i].name));
  }

  const double first = ports.front().reference;
  const bool version_2 =
      std::ranges::any_of(ports, [&](const auto& port) { return port.reference != first; });
  if (version_2) text += "[Version] 2.0\n";
  append(text, "# Hz S RI R {}\n", first);
  if (version_2) {
    append(text, "[Number of Ports] {}\n", ports.size());
    if (ports.size() == 2) text += "[Two-Port Data Order] 21_12\n";
    append(text, "[Number of Frequencies] {}\n[Reference]", frequencies.size());
    for (const TouchstonePort& port : ports) append(text, " {}", port.reference);
    text += "\n[Network Data]\n";
  }
  for (const FrequencyResults& frequency : frequencies) {
    append(text, "{:.12e}", frequency.hz);
    append_matrix(text, frequency.s);
    text += '\n';
  }
  if (version_2) text += "[End]\n";
  return text;
}

std::string touchstone_text(const RunResults& run) {
  const deck::Description& description = run.description();
  std::vector<std::string> comments{fmt::format("Written by oth_cuda {}, format 1", program_version()),
                                    "Title: " + run.heading(), "Power waves, time factor exp(+jwt)"};
  if (!run.complete) comments.emplace_back("INCOMPLETE: the sweep had not ended");
  if (!run.solves_converged() || (run.fit && !run.fit->converged) || run.misses_accuracy()) {
    comments.emplace_back("NOT CONVERGED: see the warnings in results.json");
  }
  if (const auto faults = run.faults(); !faults.empty()) {
    comments.emplace_back("CANNOT BE RIGHT: see the faults in results.json");
    comments.push_back("First fault: " + faults.front());
  }
  if (run.fit) comments.emplace_back("Adaptive sweep: results.json marks the points that are interpolated");
  std::vector<TouchstonePort> ports;
  ports.reserve(description.ports.size());
  for (const deck::Port& port : description.ports) {
    ports.push_back({port.name, port.impedance});
    if (!normalised_to_mode(port)) continue;
    comments.push_back(fmt::format("S is normalised to the mode of wave port {}; its {} ohm below is nominal",
                                   ports.size(), port.impedance));
  }
  std::map<int, double> cutoffs;
  for (const FrequencyResults& frequency : run.frequencies) {
    for (const PortMode& mode : frequency.modes) {
      if (mode.cut_off) cutoffs[mode.port] = mode.cutoff_hz;
    }
  }
  for (const auto& [port, hz] : cutoffs)
    comments.push_back(fmt::format("Wave port {} is cut off below {}", port + 1, frequency_text(hz)));
  return touchstone_text(comments, ports, run.frequencies);
}

}  // namespace oth
