#pragma once

#include <filesystem>
#include <functional>

#include "io/own_files.hpp"
#include "results/run_results.hpp"
#include "results/solve_key.hpp"

namespace oth {

/// fields.h5 and fields.xdmf. HDF5 files do not survive a kill while they grow, so they are written whole.
/// Planes and lines come from memory. A solve's volume goes into a file of its own until the run is over.
class FieldsFile {
 public:
  using FieldInBox = std::function<NearField(const Box& nodes)>;
  /// As `node_materials`.
  using MaterialsInBox = std::function<std::vector<int>(const Box& nodes)>;

  FieldsFile(OwnFiles& files, const Model& model);

  bool wants_volume(double hz) const;
  void save_volume(const SolveKey& key, const FieldInBox& field_in) const;
  /// Whether an earlier run left it, apart or in fields.h5.
  bool has_volume(const SolveKey& key) const;
  /// Removes the volumes that lie apart.
  static void discard_volumes(const std::filesystem::path& folder);

  /// The volume of each solve of the run must have been saved.
  void write(const RunResults& run, const MaterialsInBox& materials_in) const;

  /// "frequency_3.source_1", for the names of files that hold one solve.
  std::string solve_label(const SolveKey& key) const;

 private:
  std::filesystem::path volume_file(const SolveKey& key) const;
  std::string solve_path(const SolveKey& key) const;

  OwnFiles& files_;
  const Model& model_;
  std::vector<double> frequencies_;
};

}  // namespace oth
