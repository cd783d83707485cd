#pragma once

#include "physics/problem.hpp"
#include "session/drive_fields.hpp"
#include "session/group.hpp"
#include "session/port_slopes.hpp"
#include "session/solve_sources.hpp"
#include "solver/sweep_memory.hpp"

namespace oth {

/// Solves one model, as one rank of a group or alone. It owns the model, the device, the field and what one
/// frequency leaves for the next: factors, currents, and the knowledge of what worked.
///
/// Calls are collective, but for `claim_device`, `usage`, `profile` and those on pieces of the field, which
/// must lie in this rank's slab.
class Session final : public Group {
 public:
  /// Gives the device when it is first needed, so that it can start meanwhile. It may throw.
  using DeviceSource = std::function<Device()>;

  /// For a model that is rasterised. The results refer to it, so it is shared.
  Session(std::shared_ptr<const Model> model, const Device& device, const SolverOptions& options);
  /// For one that waits for `rasterise`.
  Session(std::shared_ptr<Model> model, DeviceSource device, const SolverOptions& options, Ranks ranks);
  ~Session() override;

  const Model& model() const { return *model_; }
  /// Of the solve that was last begun.
  const Problem& problem() const { return current_->problem; }
  const Vector& field() const { return field_; }

  /// Solves every source. Each result's report says whether it converged.
  FrequencyResults solve_frequency(double hz) { return solve_sources(*this, *model_, hz); }

  std::string claim_device() override;
  bool step_aside(Index sites_beside) override;
  std::vector<std::string> rasterise() override;
  void anticipate(double hz) override;
  std::future<MeshedGeometry> geometry() override;
  std::vector<int> materials(const Box& nodes) override;

  void begin(const SolveKey& key) override;
  void read_field(std::span<Complex> piece, Index first) override;
  void write_field(std::span<const Complex> piece, Index first) override;
  SolveReport solve(const std::vector<int>& later_sources, const SolveObserver& observer) override;
  SolveResults analyse() override;
  NearField near_field(const Box& nodes) override;
  FieldVariation variation() override;
  EigenmodeResults eigenmodes(const SolveObserver& observer) override;

  std::vector<RankUsage> usage() override;
  std::string profile() override;

  /// The elements of a field on the whole grid that this rank holds, once it has rasterised.
  IndexRange elements() const;

 private:
  /// What lasts for one frequency.
  struct Frequency {
    Frequency(const Model& model, double hz, int spare_threads)
        : problem(model, hz), slopes(problem, spare_threads) {}

    Problem problem;
    PortSlopes slopes;
    std::optional<FieldSolver> solver;
  };

  const Device& device();
  void turn_to(double hz);
  /// What is kept for other frequencies gives way if `work` has no room.
  template <class Work>
  auto with_room(const Work& work);

  Model* unrasterised_ = nullptr;
  std::shared_ptr<const Model> model_;
  DeviceSource device_source_;
  std::optional<Device> device_;
  SolverOptions options_;
  Ranks ranks_;
  SweepMemory memory_;
  std::unique_ptr<Frequency> current_;
  /// The frequency that is being prepared on another thread, if any.
  double next_hz_ = 0;
  std::future<std::unique_ptr<Frequency>> next_;
  int source_ = 0;
  Vector field_;
  DriveFields drive_fields_;
  Vector field_for_slopes_;
  std::vector<Vector> eigenmode_fields_;
  RankUsage usage_;
};

}  // namespace oth
