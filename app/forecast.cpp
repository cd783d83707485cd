#include "app/forecast.hpp"

#include <cmath>
#include <ranges>
#include <set>

#include "blas/errors.hpp"
#include "eigenmodes/eigenmodes.hpp"
#include "physics/problem.hpp"
#include "raster/scene.hpp"
#include "report/assets.hpp"
#include "results/analysis.hpp"
#include "results/run_results.hpp"
#include "results/text.hpp"
#include "session/drive_fields.hpp"
#include "session/port_slopes.hpp"

namespace oth {
namespace {

/// Whether the faces may need ids, as those beside metal do.
bool weighs_faces(const Model& model) { return model.magnetic() || !model.scene().metal_parts.empty(); }

/// Code and libraries.
constexpr double program_bytes = 30e6;
/// What CUDA takes beside our buffers, as measured on Hopper. It varies with the driver and the card.
constexpr double cuda_device_bytes = 545e6;
constexpr double cuda_host_bytes = 315e6;
/// On the device, and again on the host.
constexpr double cusolver_bytes = 105e6;
/// The accuracy check solves a copy with a third of the cells beside the model.
constexpr double coarser_copy_share = 1.0 / 3;
/// Of a direction, in results.json.
constexpr double sample_text_bytes = 490;
constexpr double bytes_per_node = 2 * sizeof(Phasor3);

std::string exact_bytes(double bytes) { return fmt::format("{:.0f} bytes ({})", bytes, bytes_text(bytes)); }

std::string shortage(std::string_view what, double needed, double available) {
  return fmt::format("not enough {}: {} are needed and {} are free", what, exact_bytes(needed),
                     exact_bytes(available));
}

double raster_bytes(const Model& model, int slabs) {
  const FieldLayout layout = model.layout();
  const double planes = std::ceil(1.0 * layout.box.size(2) / slabs) + 2;
  return (weighs_faces(model) ? 2 : 1) * sizeof(MaterialId) * layout.plane_stride() * planes;
}

}  // namespace

Forecast forecast(const Model& model, const Options& options, int slabs) {
  const deck::Description& description = model.description();
  const deck::Outputs& outputs = description.outputs;
  const FieldLayout layout = model.layout();
  const Box nodes = all_nodes(model);

  const SweepSize size = sweep_size(model);
  const double frequencies = size.frequencies;
  const double sources = model.source_names().size();
  const double solves = sources * frequencies;
  const double field_solves = (outputs.frequencies.empty() ? solves : sources * outputs.frequencies.size()) +
                              (description.eigenmodes ? description.eigenmodes->count : 0);

  double plane_bytes = 0;
  for (const deck::FieldPlane& plane : outputs.planes) {
    if (!plane.window)
      plane_bytes += field_solves * bytes_per_node * nodes.sites() / nodes.size(plane.normal);
  }
  const double samples =
      outputs.far_field ? field_solves * outputs.far_field->theta.size() * outputs.far_field->phi.size() : 0;
  const double pattern_bytes = samples * (sizeof(FarFieldSample) + sample_text_bytes);
  const double volume_bytes = outputs.volume ? field_solves * bytes_per_node * nodes.sites() : 0;
  const double saved_bytes =
      options.saves_fields() ? size.sources * frequencies * sizeof(Complex) * layout.size() : 0;
  const std::size_t field = layout.size() * sizeof(Complex) / slabs;
  MemoryNeed solver =
      options.action == Options::Action::post
          ? MemoryNeed{field, field}
          : memory_need(layout, weighs_faces(model), solver_options(description.solver, options.mode), slabs);
  const std::size_t kept = (DriveFields::count(description) + PortSlopes::count(description) +
                            fields_for_eigenmodes(description)) *
                           field;
  solver.least += kept;
  solver.ample += kept;
  // Planes are in the journal too, and volumes lie apart until they are gathered.
  return {.solver = solver,
          .host = program_bytes + raster_bytes(model, slabs) + plane_bytes + pattern_bytes +
                  sar_host_bytes(model),
          .disk = plotly_script().size() + saved_bytes + pattern_bytes + 2 * (plane_bytes + volume_bytes)};
}

double least_bytes(const Model& model, const Options& options, int slabs, bool on_gpu) {
  const Forecast need = forecast(model, options, slabs);
  const bool solves = options.solves(model.description());
  return (solves ? need.solver.least : 0) + (on_gpu ? 0 : need.host);
}

std::optional<int> fewest_slabs(const Model& model, const Options& options, bool on_gpu, double available) {
  const auto counts = std::views::iota(1, most_slabs(model.layout()) + 1);
  const auto fewest = std::ranges::partition_point(
      counts, [&](int slabs) { return least_bytes(model, options, slabs, on_gpu) > available; });
  return fewest == counts.end() ? std::nullopt : std::optional(*fewest);
}

std::string expected_peaks_text(const Model& model, const Options& options, int slabs, bool checked) {
  const SolverOptions solver = solver_options(model.description().solver, options.mode);
  const std::vector<double> frequencies = model.description().all_frequencies();
  std::size_t on_gpu = 0;
  std::size_t on_cpu = 0;
  double libraries = 0;
  for (const double hz : std::set{frequencies.front(), frequencies.back()}) {
    const Problem problem(model, hz);
    const ExpectedMemory expected = expected_memory(problem.system(), solver, slabs, sweep_size(model));
    on_gpu = std::max(on_gpu, expected.on_gpu);
    on_cpu = std::max(on_cpu, expected.on_cpu);
    if (expected.starts_cusolver) libraries = cusolver_bytes;
  }
  const double host = forecast(model, options, slabs).host;
  const std::size_t search =
      fields_for_eigenmodes(model.description()) * sizeof(Complex) * model.layout().size() / slabs;
  if (checked && slabs == 1) on_gpu += static_cast<std::size_t>(coarser_copy_share * on_gpu);
  on_gpu += search;
  on_cpu += search;
  // Without a GPU there is one copy of the ids.
  return fmt::format("Expected peak with a GPU = {} on it, {} on the host\nExpected peak on the CPU = {}",
                     bytes_text(on_gpu + cuda_device_bytes + libraries),
                     bytes_text(host + cuda_host_bytes + libraries),
                     bytes_text(host + on_cpu - raster_bytes(model, slabs)));
}

void require_memory(const Model& model, const Options& options, int slabs, const Device& device) {
  const double least = least_bytes(model, options, slabs, device.is_gpu());
  require_host_memory(device.is_gpu() ? forecast(model, options, slabs).host : least);
  const double available = device.free_bytes();
  if (!device.is_gpu() || least <= available) return;
  const std::optional<int> gpus = fewest_slabs(model, options, true, available);
  throw OutOfMemory(fmt::format(
      "{}. {} fewer cells, a larger GPU or -cpu", shortage("memory on " + device.name(), least, available),
      gpus ? fmt::format("It would fit on {} such GPUs under oth_cuda_mpi. Or use", *gpus) : "Use"));
}

void require_host_memory(double bytes) {
  if (const double available = Device::cpu().free_bytes(); bytes > available) {
    throw OutOfMemory(shortage("host memory", bytes, available) + ". Use fewer cells or a larger machine");
  }
}

void require_disk(double bytes, const std::filesystem::path& folder) {
  std::error_code unknown;
  const auto space = std::filesystem::space(folder, unknown);
  // Some network file systems report no size at all.
  if (!unknown && space.capacity > 0 && bytes > space.available) {
    throw ResourceError(shortage("disk space in " + folder.string(), bytes, space.available) +
                        ". Make room, name another folder with -dir, or ask for fewer outputs");
  }
}

}  // namespace oth
