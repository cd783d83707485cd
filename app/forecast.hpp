#pragma once

#include <filesystem>
#include <optional>

#include "app/options.hpp"
#include "session/settings.hpp"
#include "solver/memory_need.hpp"

namespace oth {

/// What one rank of a run will need, in bytes, known before anything large is allocated.
struct Forecast {
  /// On the GPU or, without one, in the host's memory as well.
  MemoryNeed solver;
  /// The program, the bodies on the grid and the results.
  double host = 0;
  /// At its highest, which is while fields.h5 is written.
  double disk = 0;
};

/// Up to this need on the host, a model is rasterised to plan its run, and before it is known to fit on the
/// device.
inline constexpr double quick_host_bytes = 600e6;

Forecast forecast(const Model& model, const Options& options, int slabs);

/// The bytes that one of so many ranks cannot do without: on its GPU, or else on its host.
double least_bytes(const Model& model, const Options& options, int slabs, bool on_gpu);
/// The fewest slabs for which that is no more than `available`, if the grid can be cut so thin.
std::optional<int> fewest_slabs(const Model& model, const Options& options, bool on_gpu, double available);

/// Lines with the peaks that one rank is expected to reach on a GPU and on the CPU. It plans the solves at
/// both ends of the band, so the model must be rasterised, on one rank.
std::string expected_peaks_text(const Model& model, const Options& options, int slabs, bool checked);

/// These throw OutOfMemory or ResourceError, with the bytes needed and free.
void require_memory(const Model& model, const Options& options, int slabs, const Device& device);
void require_host_memory(double bytes);
void require_disk(double bytes, const std::filesystem::path& folder);

}  // namespace oth
