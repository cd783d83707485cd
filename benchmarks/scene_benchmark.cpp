// Times whole solves for scripts/benchmark. Usage: scene_benchmark cpu|gpu < jobs
// Each line of input is {"deck": path, "set": [overrides], "runs": [names]}, and gets one line of results.
// A run is a preconditioner's name, "textbook", "profile" or "rates". With "end": "highest", the deck is
// taken at that end of its band, and with "once": true a solve is not repeated. With "give_up_after": F, a
// run is stopped when it has taken F times as long as the first.

#include <iostream>
#include <nlohmann/json.hpp>

#include "benchmarks/loaded_deck.hpp"
#include "benchmarks/slab_rates.hpp"
#include "benchmarks/textbook.hpp"
#include "blas/stopwatch.hpp"
#include "session/session.hpp"

namespace oth::benchmarks {
namespace {

using nlohmann::json;

constexpr double no_limit = 1e9;

Preconditioner preconditioner_named(const std::string& name) {
  for (const auto each : {Preconditioner::automatic, Preconditioner::none, Preconditioner::layered,
                          Preconditioner::reduced, Preconditioner::slab}) {
    if (name == name_of(each)) return each;
  }
  throw std::invalid_argument("there is no run named " + name);
}

/// The time covers the solver's set-up, every allocation and the check of the residual.
json solve_once(const Device& device, const LoadedDeck& deck, Preconditioner preconditioner, double limit) {
  device.synchronize();
  device.reset_peak();
  const Stopwatch watch;
  std::vector<std::string> notes;
  const SolveObserver observer{[&](const Progress&) { return watch.seconds() < limit; },
                               [&](const std::string& line) { notes.push_back(line); }};
  Session session(deck.model, device, {.preconditioner = preconditioner});
  session.begin({deck.problem.hz(), 0});
  const SolveReport report = session.solve({}, observer);
  return {{"seconds", watch.seconds()},
          {"setup_seconds", report.setup_seconds},
          {"converged", report.converged()},
          {"iterations", report.iterations},
          {"residual", report.residual},
          {"peak_bytes", device.peak_bytes()},
          {"notes", notes}};
}

/// The first solve of a process also starts CUDA's libraries, so a short one is the median of three.
json solve(const Device& device, const LoadedDeck& deck, Preconditioner preconditioner, double limit) {
  std::vector<json> runs{solve_once(device, deck, preconditioner, limit)};
  const bool repeat = runs[0]["converged"] && runs[0]["seconds"] < 1.5;
  for (int i = 0; repeat && i < 2; ++i) runs.push_back(solve_once(device, deck, preconditioner, limit));
  std::ranges::sort(runs, {}, [](const json& run) { return run["seconds"].get<double>(); });
  return runs[runs.size() / 2];
}

json profile(const Device& device, const LoadedDeck& deck) {
  device.set_profiling(true);
  solve_once(device, deck, Preconditioner::automatic, no_limit);
  device.set_profiling(false);
  json kernels;
  for (const auto& [name, totals] : device.take_profile()) {
    kernels[name] = {{"calls", totals.calls},
                     {"seconds", totals.seconds},
                     {"bytes", totals.bytes},
                     {"flops", totals.flops}};
  }
  return kernels;
}

json baseline(const Device& device, const Problem& problem) {
  constexpr Index max_products = 30000;
  const TextbookResult result = textbook_bicgstab(device, problem.system(), problem.excitation(0),
                                                  SolverOptions{}.tolerance, max_products);
  const double seconds = result.converged ? result.seconds : result.seconds * max_products / result.products;
  return {{"seconds", seconds}, {"converged", result.converged}, {"products", result.products}};
}

json rates(const Device& device, const Problem& problem) {
  const SlabRates rates = slab_rates(device, problem.system());
  return {{"cells", rates.cells},
          {"flops", rates.flops},
          {"unsymmetric_flops", rates.unsymmetric_flops},
          {"factor_seconds", rates.factor_seconds},
          {"factor_bytes", rates.factor_bytes},
          {"apply_seconds", rates.apply_seconds},
          {"copy_bytes_per_second", rates.copy_bytes_per_second}};
}

json run_job(const Device& device, json job) {
  const LoadedDeck deck(job.at("deck"), job.value("set", std::vector<std::string>{}),
                        job.value("end", "") == "highest");
  deck.problem.system().map->on(device);
  job["device"] = device.name();
  for (const Axis& axis : deck.problem.system().grid.axes) job["cells"].push_back(axis.mesh.cells());
  double limit = no_limit;
  for (const std::string& run : job.at("runs").get<std::vector<std::string>>()) {
    job[run] = run == "textbook"          ? baseline(device, deck.problem)
               : run == "profile"         ? profile(device, deck)
               : run == "rates"           ? rates(device, deck.problem)
               : job.value("once", false) ? solve_once(device, deck, preconditioner_named(run), limit)
                                          : solve(device, deck, preconditioner_named(run), limit);
    if (limit == no_limit && job.contains("give_up_after")) {
      limit = job["give_up_after"].get<double>() * job[run]["seconds"].get<double>();
    }
  }
  return job;
}

}  // namespace
}  // namespace oth::benchmarks

int main(int argc, char** argv) try {
  const bool on_cpu = argc > 1 && std::string(argv[1]) == "cpu";
  const oth::Device device = on_cpu ? oth::Device::cpu() : oth::Device::gpu();
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << oth::benchmarks::run_job(device, nlohmann::json::parse(line)) << '\n' << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
