#pragma once

#include <functional>

#include "app/console.hpp"
#include "app/exit_status.hpp"
#include "session/group.hpp"
#include "session/phases.hpp"

namespace oth {

/// A deck or one case of its study, as another rank needs it to read the same description.
struct JobOrder {
  std::string deck;
  std::vector<deck::Parameter> study_point;
  std::string folder;
  /// Read once, so that the file may be edited for the next job while this one runs.
  std::string text;
  /// Unless it is 0, the `deck_digest` to expect. It covers the files that the deck names.
  std::size_t digest = 0;
  /// As `recall_mesh` found it before the job began to change its folder.
  std::vector<deck::MeshAxis> stored_mesh;
  /// Whether its bare wires had the automatic radius, or lay on edges as in version 0.1.0.
  bool stored_radii = false;
  /// What the saved solves tell of the check of their mesh.
  std::optional<MeshAccuracy> stored_accuracy;
  /// Of the pass in hand or, for a `partner`, of the mesh that it is compared with.
  deck::Refinement refinement;
  bool partner = false;
  /// From `band_for_eigenmodes`, after the first pass.
  std::vector<double> eigenmode_band;
};

/// One description, checked, drawn or solved as the options say.
struct Job {
  JobOrder order;
  deck::Description description;
  Phases phases;
  /// Sees the results once they are written. Their near fields may be missing.
  std::function<void(const RunResults&)> on_results;

  /// What its Touchstone file is called.
  std::string name() const { return std::filesystem::path(order.deck).stem().string(); }
};

std::size_t deck_digest(const deck::Description& description);

/// Throws DeckError.
Job read_job(JobOrder order, const Options& options);

/// On the stored mesh, if any, and without the outputs that the options leave for later. Throws DeckError or
/// UsageError.
Model job_model(const Job& job, const Options& options);

ExitStatus run_job(Job& job, Crew& crew, const Options& options, Console& console);

}  // namespace oth
