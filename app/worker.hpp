#pragma once

#include "app/device_start.hpp"
#include "app/forecast.hpp"
#include "app/group.hpp"
#include "model/problem.hpp"

namespace oth {

/// One rank's part in a group. Calls are collective, but for `claim_device`, `usage`, `profile` and those on
/// pieces of the field, which must lie in this rank's slab.
class Worker final : public Group {
 public:
  Worker(Model& model, Ranks ranks, DeviceStart& device, const Options& options, Console& console);

  std::string claim_device() override;
  std::vector<std::string> rasterise() override;
  void anticipate(double hz) override;
  std::future<MeshedGeometry> geometry() override;
  std::vector<int> materials(const Box& nodes) override;

  void begin(const SolveKey& key) override;
  void read_field(std::span<Complex> piece, Index first) override;
  void write_field(std::span<const Complex> piece, Index first) override;
  SolveReport solve(bool keep_set_up, const SolveObserver& observer) override;
  SolveResults analyse() override;
  NearField near_field(const Box& nodes) override;

  std::vector<RankUsage> usage() override;
  std::string profile() override;

  /// The elements of a field on the whole grid that this rank holds, once it has rasterised.
  Interval elements() const;

 private:
  const Device& device() { return device_.get(console_); }
  void assemble(double hz);
  FieldSolver& solver();

  Model& model_;
  Ranks ranks_;
  DeviceStart& device_;
  const Options& options_;
  Console& console_;
  int source_ = 0;
  std::optional<Problem> problem_;
  std::optional<FieldSolver> solver_;
  Vector field_;
  RankUsage usage_;
};

}  // namespace oth
