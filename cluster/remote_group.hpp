#pragma once

#include <atomic>
#include <mutex>

#include "cluster/protocol.hpp"

namespace oth::mpi {

/// Ranks that work together. Several groups may be made of them, which then take turns.
struct Team {
  std::vector<int> ranks;
  /// The report is drawn on another thread.
  std::mutex mutex;
  std::optional<Outcome> stranding_failure;
};

/// A group whose ranks, this one perhaps among them, get their orders by post. Their errors come as Failure.
class RemoteGroup final : public Group {
 public:
  /// Sets `stranded` if a rank fails and leaves the others waiting for it. Then only `abort_all` ends them.
  RemoteGroup(Post& post, Team& team, JobOrder order, std::atomic<bool>& stranded);
  ~RemoteGroup() override;

  std::string claim_device() override;
  std::vector<std::string> rasterise() override;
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

 private:
  enum class Work { apart, collective };

  /// Returns the answers in the order of `ranks`.
  std::vector<Letter> call(std::span<const int> ranks, const std::string& order, Work work,
                           const SolveObserver& observer = {});
  /// The first rank's answer to an order for all.
  template <class T>
  T ask(const std::string& order, Work work, const SolveObserver& observer = {});
  void open_once();

  Post& post_;
  Team& team_;
  const std::vector<int>& ranks_;
  JobOrder order_;
  std::atomic<bool>& stranded_;
  bool opened_ = false;
  /// The elements of a field that each rank holds.
  Shares elements_;
};

}  // namespace oth::mpi
