#pragma once

#include "session/check_observer.hpp"
#include "session/error_map.hpp"
#include "session/group.hpp"
#include "session/mesh_error.hpp"

namespace oth {

/// The deck as it is solved on a coarse partner's mesh.
deck::Description partner_description(deck::Description unmeshed, deck::Refinement refinement);

/// A coarser mesh of the same deck, whose results tell the error of a finer one. What fails on it throws
/// std::runtime_error.
class CoarsePartner {
 public:
  /// Does what needs no device. `model` is made from the `partner_description` with this refinement. The
  /// references must outlive it.
  CoarsePartner(const deck::Description& unmeshed, const Gauge& gauge, const Model& fine,
                std::shared_ptr<Model> model, deck::Refinement refinement, Crew& crew,
                CheckObserver& observer);

  /// Returns whether its survey may run on another thread, beside a sweep on the fine mesh.
  bool step_aside(const Model& fine) { return group().step_aside(fine.layout().box.sites()); }
  /// Finds its response over the band.
  void survey();
  /// Gives the device's memory back, until it next solves.
  void rest() { group_.reset(); }
  const Model& model() const { return *model_; }
  const Response& response() const { return response_; }

  /// An error that is above the target is first confirmed with more solves.
  MeshError error_of(const std::vector<ReadingsAt>& fine);
  /// Adds the limits that should bring this error under the target.
  void refine(const std::vector<ReadingsAt>& fine, const MeshError& error, deck::Refinement& refinement);

 private:
  Group& group();
  FrequencyResults solve(double hz);
  /// A frequency whose solve may lower this error.
  std::optional<double> doubt_about(const MeshError& error, double slide) const;
  /// An axis that has no bearing on any reading that misses the target, or -1.
  int idle_axis(std::vector<ReadingsAt> fine, const MeshError& error) const;

  double target_;
  std::shared_ptr<Model> model_;
  deck::Refinement refinement_;
  Crew& crew_;
  CheckObserver& observer_;
  std::vector<double> opening_;
  Response response_;
  ErrorMap map_;
  /// The frequency whose fields go into the map next, and those that have.
  double to_map_ = 0;
  std::vector<double> mapped_;
  double error_ratio_ = 1;
  /// Frequencies beside the band that could not be solved.
  std::vector<double> refused_;
  std::unique_ptr<Group> group_;
};

}  // namespace oth
