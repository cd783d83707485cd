#include "session/session.hpp"

#include <sys/resource.h>

#include <utility>

#include "blas/errors.hpp"
#include "blas/level1.hpp"
#include "eigenmodes/eigenmodes.hpp"
#include "results/analysis.hpp"
#include "session/background_work.hpp"
#include "session/settings.hpp"

namespace oth {
namespace {

/// The factors of a board take up to some 20 kB a site. Those of a mesh with two cells for every three take a
/// fifth of that.
constexpr double most_bytes_per_site = 3e4;
constexpr double share_of_memory_aside = 0.25;

}  // namespace

Session::Session(std::shared_ptr<const Model> model, const Device& device, const SolverOptions& options)
    : model_(std::move(model)),
      device_(device),
      options_(options),
      ranks_(model_->slabs().ranks()),
      memory_{.size = sweep_size(*model_)} {}

Session::Session(std::shared_ptr<Model> model, DeviceSource device, const SolverOptions& options, Ranks ranks)
    : unrasterised_(model.get()),
      model_(std::move(model)),
      device_source_(std::move(device)),
      options_(options),
      ranks_(std::move(ranks)),
      memory_{.size = sweep_size(*model_)} {}

Session::~Session() {
  if (device_) device_->end_loan();
}

const Device& Session::device() { return device_ ? *device_ : device_.emplace(device_source_()); }

std::string Session::claim_device() { return device().name(); }

bool Session::step_aside(Index sites_beside) {
  const Device& shared = device();
  if (!shared.is_gpu() || shared.is_profiling() || spare_threads(!ranks_.several()) == 0 ||
      most_bytes_per_site * static_cast<double>(sites_beside) > static_cast<double>(shared.free_bytes()))
    return false;
  device_ = shared.lend(share_of_memory_aside);
  return true;
}

std::vector<std::string> Session::rasterise() {
  if (unrasterised_ != nullptr) std::exchange(unrasterised_, nullptr)->rasterise(ranks_);
  return model_->warnings();
}

void Session::anticipate(double hz) {
  const auto prepare = [this, hz, spare = spare_threads(!ranks_.several())] {
    auto next = std::make_unique<Frequency>(*model_, hz, spare);
    next->solver.emplace(next->problem.system(), options_, &memory_);
    return next;
  };
  if (!current_) {
    current_ = prepare();
  } else if (const int threads = spare_threads(!ranks_.several());
             hz != next_hz_ && threads > 0 && device().is_gpu()) {
    next_hz_ = hz;
    next_ = std::async(std::launch::async, [prepare, threads] {
      set_cpu_threads(threads);
      return prepare();
    });
  }
}

void Session::turn_to(double hz) {
  if (current_ && current_->problem.hz() == hz) return;
  current_.reset();
  if (hz != next_hz_) {
    current_ = std::make_unique<Frequency>(*model_, hz, spare_threads(!ranks_.several()));
    return;
  }
  next_hz_ = 0;
  current_ = next_.get();
}

std::future<MeshedGeometry> Session::geometry() {
  const int threads = spare_threads(!ranks_.several());
  return std::async(threads > 0 ? std::launch::async : std::launch::deferred, [model = model_, threads] {
    const TraceRange range("outline the bodies");
    if (threads > 0) set_cpu_threads(threads);
    return meshed_geometry(*model);
  });
}

std::vector<int> Session::materials(const Box& nodes) { return node_materials(*model_, nodes); }

void Session::begin(const SolveKey& key) {
  source_ = key.source;
  turn_to(key.hz);
  if (field_.empty()) {
    // Before the solver plans how to use the memory that is left.
    drive_fields_ = DriveFields(*model_, device());
    if (PortSlopes::count(model_->description()) > 0) field_for_slopes_ = model_->slabs().allocate(device());
    field_ = model_->slabs().allocate(device());
  } else {
    field_.zero();
  }
  if (model_->drive(source_) != nullptr) drive_fields_.add_sum(problem(), source_, field_);
  if (const int mode = source_ - model_->first_eigenmode(); mode >= 0)
    zcopy(eigenmode_fields_.at(mode), field_);
}

IndexRange Session::elements() const {
  const FieldLayout slab = model_->slabs().layout();
  const Index first = (slab.box.low[2] - model_->layout().box.low[2]) * slab.plane_stride();
  return {first, first + slab.size()};
}

void Session::read_field(std::span<Complex> piece, Index first) {
  field_.download(piece, first - elements().first);
}

void Session::write_field(std::span<const Complex> piece, Index first) {
  field_.upload(piece, first - elements().first);
}

template <class Work>
auto Session::with_room(const Work& work) {
  try {
    return work();
  } catch (const OutOfMemory&) {
    // The other ranks may have had the room, and gone on.
    if (ranks_.several() || (memory_.bytes() == 0 && !current_->solver)) throw;
  }
  current_->solver.reset();
  memory_.release();
  return work();
}

SolveReport Session::solve(const std::vector<int>& later_sources, const SolveObserver& observer) {
  const Traffic before = ranks_.traffic();
  Turn turn{source_};
  for (const int source : later_sources) turn.later.emplace_back(source, &problem().excitation(source));
  std::optional<FieldSolver>& solver = current_->solver;
  SolveReport report = with_room([&] {
    if (!solver) solver.emplace(problem().system(), options_, &memory_);
    return solver->solve(problem().excitation(source_), field_, observer, turn);
  });
  if (later_sources.empty()) solver.reset();

  const Traffic after = ranks_.traffic();
  usage_.solver_traffic.bytes += after.bytes - before.bytes;
  usage_.solver_traffic.exchanges += after.exchanges - before.exchanges;
  usage_.solver_traffic.collectives += after.collectives - before.collectives;
  usage_.iterations += report.iterations;
  ++usage_.solves;
  return report;
}

SolveResults Session::analyse() {
  drive_fields_.keep(problem(), source_, field_);
  return with_room([&] {
    SolveResults results = oth::analyse(problem(), source_, field_);
    current_->slopes.add_to(results, source_, field_, field_for_slopes_);
    return results;
  });
}

NearField Session::near_field(const Box& nodes) {
  return with_room([&] { return oth::near_field(problem(), source_, field_, nodes); });
}

FieldVariation Session::variation() {
  return with_room([&] { return field_variation(problem(), source_, field_); });
}

EigenmodeResults Session::eigenmodes(const SolveObserver& observer) {
  current_.reset();
  memory_.release();
  auto [results, fields] = find_eigenmodes(*model_, device(), options_, observer);
  eigenmode_fields_ = std::move(fields);
  usage_.solves += results.solves;
  usage_.iterations += results.iterations;
  const deck::Outputs& outputs = model_->description().outputs;
  for (int source = model_->first_eigenmode(); Eigenmode & mode : results.modes) {
    if (outputs.probes.empty() && outputs.planes.empty() && outputs.lines.empty()) break;
    begin({mode.hz, source++});
    mode.field = analyse();
  }
  return std::move(results);
}

std::vector<RankUsage> Session::usage() {
  rusage process{};
  getrusage(RUSAGE_SELF, &process);
  usage_.host_bytes = process.ru_maxrss * std::size_t{1024};
  usage_.device_bytes = device().peak_bytes();
  usage_.planes = model_->slabs().layout().box.size(2);
  usage_.traffic = ranks_.traffic();
  return {usage_};
}

std::string Session::profile() { return format_profile(device().take_profile()); }

}  // namespace oth
