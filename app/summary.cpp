#include "app/summary.hpp"

#include <array>
#include <ctime>

#include "results/text.hpp"

namespace oth {
namespace {

constexpr int log_format = 1;

std::string date_text() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  return ctime_r(&now, text.data());
}

std::string source_text(const deck::Description& description) {
  std::vector<std::string> kinds;
  if (!description.feeds.empty()) kinds.emplace_back("feed");
  if (!description.ports.empty()) kinds.emplace_back("port");
  if (description.plane_wave) kinds.emplace_back("plane wave");
  if (!description.point_currents.empty() || !description.sheet_currents.empty())
    kinds.emplace_back("current");
  if (description.beam) kinds.emplace_back("beam");
  if (description.eigenmodes) kinds.emplace_back("eigenmodes");
  return joined(kinds, ", ");
}

std::string size_text(const Model& model) {
  const Point3 cells = model.cells();
  return fmt::format("Cells = {} x {} x {} = {}\nUnknowns = {}\n", cells[0], cells[1], cells[2],
                     Index{cells[0]} * cells[1] * cells[2], model.layout().size());
}

}  // namespace

std::string opening_text(const Model& model, const Forecast& need, int slabs) {
  const deck::Description& description = model.description();
  const SolverOptions solver = solver_options(description.solver, {});
  std::string text =
      fmt::format("<<< oth_cuda {}, log format {} >>>\n{}", program_version(), log_format, date_text());
  append(text, "Deck = {}\n", one_line(description.where.file));
  if (!description.title.empty()) append(text, "Title = {}\n", one_line(description.title));
  append(text, "Source = {}\n", source_text(description));
  text += size_text(model);
  for (const auto& [name, count] : {std::pair{"Materials", description.materials.size()},
                                    {"Geometries", description.bodies.size()},
                                    {"Feeds", description.feeds.size()},
                                    {"Ports", description.ports.size()},
                                    {"Points", description.outputs.points.size()},
                                    {"Frequencies", description.all_frequencies().size()}}) {
    if (count > 0) append(text, "No. of {:<11} = {}\n", name, count);
  }
  text += "Time factor = exp(+jwt)\n";
  append(text, "Boundary = {}\n", boundary_text(description));
  append(text, "Iterations = {}, Convergence = {:.3e}\n", solver.max_iterations, solver.tolerance);
  if (slabs > 1) append(text, "Slabs = {}, each with this memory:\n", slabs);
  append(text, "Device memory = {} at least, {} for any method without factors\n",
         bytes_text(need.solver.least), bytes_text(need.solver.ample));
  append(text, "Host memory = {}, and the device memory too without a GPU\n", bytes_text(need.host));
  append(text, "Disk space = {}\n", bytes_text(need.disk));
  for (const std::string& note : description.notes) append(text, "Note = {}\n", one_line(note));
  return text;
}

std::string pass_text(const Model& model, int pass) {
  return fmt::format("=== pass {} ===\n{}", pass, size_text(model));
}

std::string accuracy_text(const MeshAccuracy& accuracy) {
  return fmt::format("Estimated error = {}, which {} the target of {:g} after {} pass{}",
                     accuracy.estimate_text(), accuracy.met() ? "meets" : "MISSES", accuracy.target,
                     accuracy.passes, accuracy.passes == 1 ? "" : "es");
}

std::string solve_heading() {
  return "=== iteration start ===\n  frequency[Hz] iterations  residual   seconds  method    preconditioner  "
         "source";
}

std::string solve_row(double hz, const SolveResults& solve, std::string_view remark) {
  const SolveReport& report = solve.report;
  return fmt::format("  {:13.5e} {:10} {:9.2e} {:9.3f}  {:<9} {:<15} {}{}{}", hz, report.iterations,
                     report.residual, report.seconds, name_of(report.method), name_of(report.preconditioner),
                     one_line(solve.source), remark, report.converged() ? "" : "  NOT CONVERGED");
}

std::string verdict_text(const RunResults& run) {
  if (!run.solves_converged()) return "    --- max steps ---";
  return run.has_faults() ? "    --- solved, but the results cannot be right ---" : "    --- converged ---";
}

std::string faults_text(const RunResults& run) {
  const std::vector<std::string> faults = run.faults();
  std::string text = "the results cannot be right: " + faults.front();
  if (faults.size() > 1) append(text, " (results.json lists all {} faults)", faults.size());
  return text;
}

std::string ranks_text(const RunResults& run) {
  std::string text =
      "=== ranks: peak memory, and what the solver sent for each iteration ===\n"
      "  group  rank planes solves     device       host       sent exchanges collectives\n";
  for (std::size_t group = 0; group < run.groups.size(); ++group) {
    for (const RankUsage& rank : run.groups[group]) {
      const double iterations = std::max<Index>(rank.iterations, 1);
      const Traffic& sent = rank.solver_traffic;
      append(text, "  {:5} {:5} {:6} {:6} {:>10} {:>10} {:>10} {:9.1f} {:11.1f}\n", group, rank.rank,
             rank.planes, rank.solves, bytes_text(rank.device_bytes), bytes_text(rank.host_bytes),
             bytes_text(sent.bytes / iterations), sent.exchanges / iterations, sent.collectives / iterations);
    }
  }
  return text;
}

std::string phases_text(const RunSeconds& seconds) {
  std::string text = "=== phases [sec] ===\n";
  for (const auto& [name, spent] : seconds.phases) append(text, "  {:<10}{:10.3f}\n", name, spent);
  return text;
}

std::string closing_text(const RunResults& run, const std::filesystem::path& folder,
                         const std::vector<std::string>& files) {
  std::string text = "=== output files ===\n";
  if (folder != ".") append(text, "in {}: ", one_line(folder.string()));
  append(text, "{}\n=== cpu time [sec] ===\n", one_line(joined(files, ", ")));
  const RunSeconds& seconds = run.seconds;
  append(text, "  part-1 : {:11.3f}  solving\n  part-2 : {:11.3f}  set-up\n  part-3 : {:11.3f}  results\n",
         seconds.solve, seconds.setup, seconds.total - seconds.solve - seconds.setup);
  append(text, "  --------------------\n  total  : {:11.3f}\n", seconds.total);
  const char* end = !run.met_tolerances() ? "end, not converged"
                    : run.has_faults()    ? "end, with faults"
                                          : "normal end";
  return fmt::format("{}=== {} ===\n{}", text, end, date_text());
}

}  // namespace oth
