#pragma once

#include <atomic>
#include <future>

#include "results/mesh_accuracy.hpp"
#include "session/background_work.hpp"
#include "session/mesh_error.hpp"
#include "session/sweep.hpp"

namespace oth {

class CoarsePartner;

/// The most meshes on which a deck is solved, beside their coarser copies.
inline constexpr int most_passes = 4;

/// Solves a deck on finer and finer automatic meshes until the estimated error meets its `accuracy`.
///
/// Each pass is an ordinary sweep, which the check watches. Before it starts, or on a GPU beside its first
/// solves, a coarser copy of the mesh is surveyed. As soon as the sweep's own solves show that the mesh will
/// not do, it is ended by an exception, and the next pass begins.
class AccuracyCheck final : public SweepJudge {
 public:
  /// `unmeshed` has an accuracy. `earlier` is where a run that is resumed had come to. The observer hears of
  /// the check's own work. The references must outlive this.
  AccuracyCheck(deck::Description unmeshed, const std::optional<MeshAccuracy>& earlier, Crew& crew,
                CheckObserver& observer, Phases& phases);
  ~AccuracyCheck() override;

  /// Calls `pass` until it returns. It makes a model with the refinement of `state()`, calls `start`,
  /// `prepare` and `survey` in turn, and sweeps with this as its judge. If a finer mesh fails, as for lack of
  /// memory, the pass before it is made again.
  void run(const std::function<void()>& pass);
  const MeshAccuracy& state() const { return state_; }

  /// Begins to mesh the coarser copy, on another thread if there are some to spare.
  void start(std::shared_ptr<const Model> fine);
  /// The rest of what needs no device.
  void prepare();
  void survey();

  std::vector<double> first_frequencies() override;
  bool lets_go_on(const Progress& progress) override;
  void solve_ended(const SolveReport& report) override;
  void judge(RunResults& run, bool whole) override;
  void take_rough_fit(RoughFit fit) override { rough_fit_ = std::move(fit); }

 private:
  /// A mesh that was solved, and found wanting.
  struct Rejected {
    deck::Refinement refinement;
    Index most_iterations = 0;
  };

  /// The partner is dropped if the work fails.
  void with_partner(const std::function<void()>& work);
  void hire_partner(std::shared_ptr<Model> model, const deck::Refinement& refinement);
  /// Waits for one that runs in the background.
  void end_survey();
  void tell_of_survey();
  /// Empty if a finer mesh may be tried.
  std::string obstacle_to_refining(const RunResults& run) const;
  /// Takes the lines' impedances out of the points, once finer cells have shown that they will do.
  MeshError error_of(std::vector<ReadingsAt>& points, const RunResults& run);
  MeshError estimate(std::vector<ReadingsAt>& points, const RunResults& run);
  /// Magnitudes at a lone frequency may agree a whole fringe apart. Ends the pass if the mesh is that coarse.
  void distrust_chance_agreement(const std::vector<ReadingsAt>& points);
  /// Ends the pass, unless there is no finer mesh.
  void reject(const std::vector<ReadingsAt>& points, const MeshError& error);
  bool adds_cells(const deck::Refinement& finer) const;
  [[noreturn]] void leave_for(deck::Refinement finer, const std::string& reason);

  deck::Description unmeshed_;
  Crew& crew_;
  CheckObserver& observer_;
  Phases& phases_;
  std::optional<Gauge> gauge_;
  MeshAccuracy state_;
  std::optional<Rejected> rejected_;
  /// Why no finer mesh is to be tried, once that is known.
  std::string obstacle_;

  // Of the pass in hand.
  std::shared_ptr<const Model> fine_;
  std::future<std::shared_ptr<Model>> thinned_;
  std::unique_ptr<CoarsePartner> partner_;
  /// Why there is none.
  std::string partner_fault_;
  std::optional<MeshError> line_error_;
  RoughFit rough_fit_;
  std::atomic<Index> most_iterations_ = 0;
  std::atomic<bool> gave_up_ = false;
  /// It comes last, since its work uses the partner.
  BackgroundWork background_;
};

}  // namespace oth
