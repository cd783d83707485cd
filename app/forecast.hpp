#pragma once

#include <filesystem>

#include "model/model.hpp"
#include "solver/memory_need.hpp"

namespace oth {

/// What a run will need, in bytes, known before anything large is allocated.
struct Forecast {
  /// On the GPU or, without one, in the host's memory as well.
  MemoryNeed solver;
  /// The program, the bodies on the grid and the results.
  double host = 0;
  /// At its highest, which is while fields.h5 is written.
  double disk = 0;
};

SolverOptions solver_options(const deck::SolverSettings& settings, OperatorMode mode);

Forecast forecast(const Model& model, OperatorMode mode, bool saves_fields);

/// These throw OutOfMemory or ResourceError, with the bytes needed and free.
void require_memory(const Forecast& need, const Device& device);
void require_host_memory(double bytes);
void require_disk(double bytes, const std::filesystem::path& folder);

}  // namespace oth
