#include "app/worker.hpp"

#include <sys/resource.h>

#include "app/signals.hpp"
#include "results/analysis.hpp"

namespace oth {

Worker::Worker(Model& model, Ranks ranks, DeviceStart& device, const Options& options, Console& console)
    : model_(model), ranks_(std::move(ranks)), device_(device), options_(options), console_(console) {}

std::string Worker::claim_device() {
  require_memory(model_, options_, ranks_.count(), device());
  device().reset_peak();
  device().set_profiling(options_.verbose);
  device().take_profile();
  return device().name();
}

std::vector<std::string> Worker::rasterise() {
  model_.rasterise(ranks_);
  return model_.warnings();
}

void Worker::anticipate(double hz) {
  assemble(hz);
  solver();
}

std::future<MeshedGeometry> Worker::geometry() {
  // On another thread, unless it is collective or the solver needs the few threads that there are.
  const int spare_threads = !ranks_.several() && cpu_threads() >= 4 ? cpu_threads() / 2 : 0;
  return std::async(spare_threads > 0 ? std::launch::async : std::launch::deferred,
                    [&model = model_, spare_threads] {
                      const TraceRange range("outline the bodies");
                      if (spare_threads > 0) set_cpu_threads(spare_threads);
                      return meshed_geometry(model);
                    });
}

std::vector<int> Worker::materials(const Box& nodes) { return node_materials(model_, nodes); }

void Worker::assemble(double hz) {
  if (problem_ && problem_->hz() == hz) return;
  solver_.reset();
  problem_.emplace(model_, hz);
}

FieldSolver& Worker::solver() {
  return solver_ ? *solver_
                 : solver_.emplace(problem_->system(),
                                   solver_options(model_.description().solver, options_.mode));
}

void Worker::begin(const SolveKey& key) {
  source_ = key.source;
  assemble(key.hz);
  if (field_.empty()) {
    field_ = model_.slabs().allocate(device());
  } else {
    field_.zero();
  }
}

Interval Worker::elements() const {
  const FieldLayout slab = model_.slabs().layout();
  const Index first = (slab.box.low[2] - model_.layout().box.low[2]) * slab.plane_stride();
  return {first, first + slab.size()};
}

void Worker::read_field(std::span<Complex> piece, Index first) {
  field_.download(piece, first - elements().first);
}

void Worker::write_field(std::span<const Complex> piece, Index first) {
  field_.upload(piece, first - elements().first);
}

SolveReport Worker::solve(bool keep_set_up, const SolveObserver& observer) {
  const Traffic before = ranks_.traffic();
  SolveReport report = solver().solve(
      problem_->excitation(source_), field_,
      {.progress = [&](const Progress& state) { return observer.progress(state) && !stop_requested(); },
       .note = observer.note});
  if (!keep_set_up) solver_.reset();

  const Traffic after = ranks_.traffic();
  usage_.solver_traffic.bytes += after.bytes - before.bytes;
  usage_.solver_traffic.exchanges += after.exchanges - before.exchanges;
  usage_.solver_traffic.collectives += after.collectives - before.collectives;
  usage_.iterations += report.iterations;
  ++usage_.solves;
  return report;
}

SolveResults Worker::analyse() { return oth::analyse(*problem_, source_, field_); }

NearField Worker::near_field(const Box& nodes) { return oth::near_field(*problem_, source_, field_, nodes); }

std::vector<RankUsage> Worker::usage() {
  rusage process{};
  getrusage(RUSAGE_SELF, &process);
  usage_.host_bytes = process.ru_maxrss * std::size_t{1024};
  usage_.device_bytes = device().peak_bytes();
  usage_.planes = model_.slabs().layout().box.size(2);
  usage_.traffic = ranks_.traffic();
  return {usage_};
}

std::string Worker::profile() { return format_profile(device().take_profile()); }

}  // namespace oth
