#pragma once

#include <variant>

#include "adjoint/region.hpp"
#include "solver/sweep_memory.hpp"

namespace oth::adjoint {

/// S[out][source].
struct SEntry {
  int out = 0;
  int source = 0;
};

/// An amplitude of a diffraction order of the plane wave.
struct OrderAmplitude {
  int m = 0;
  int n = 0;
  bool reflected = true;
  /// e_phi, and not e_theta.
  bool phi = false;
  /// Scaled so that its squared magnitude is its share of the incident power.
  bool as_power_wave = false;
};

/// Ex, Ey, Ez, Hx, Hy or Hz at a point, in the solve of one source.
struct ProbeValue {
  deck::Vec3 at{};
  int quantity = 0;
  int source = 0;
};

using Output = std::variant<SEntry, OrderAmplitude, ProbeValue>;

/// A deck with a region whose permittivity changes, and the derivatives of its results by that. The mesh, the
/// bodies and the ports' modes are made once. Each solve is done when a result first needs it, and starts
/// from the field of the last permittivity, so the device holds one field for each source and frequency.
///
/// Calls throw DeckError, NotConverged, Stopped, ResourceError, and std::invalid_argument for an output that
/// the deck does not have. Frequencies are indices into the description's `all_frequencies`.
class Design {
 public:
  struct Options {
    /// The mesh is made for it. By default it is the highest of the deck's dielectrics.
    std::optional<double> highest_eps;
    /// Whether derivatives of S may come from the ports' own fields. By default they do where that is exact.
    std::optional<bool> reciprocity;
    SolveObserver observer;
  };

  Design(deck::Description description, const VoxelBox& box, Device device, Options options);
  ~Design();
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  const Model& model() const { return model_; }
  /// The deck that it was given, on the design's mesh.
  deck::Description meshed_deck() const;
  double highest_eps() const { return model_.description().materials.back().eps.real(); }
  /// So far.
  Index solves() const { return solves_; }
  Index iterations() const { return iterations_; }

  /// One value for each voxel. Call it before the rest.
  void set_permittivity(std::span<const Phasor> voxels);
  Phasor value(int frequency, const Output& output);
  /// The derivative of the sum of weights[n] outputs[n] by each voxel's permittivity. It takes one more solve
  /// for each source among the outputs, unless reciprocity gives it.
  std::vector<Phasor> gradient(int frequency, std::span<const Output> outputs,
                               std::span<const Phasor> weights);

 private:
  struct Driven;
  struct Frequency;
  struct Network;

  Frequency& at(int frequency);
  void solve(Frequency& frequency, bool transposed, const Excitation& excitation, Vector& u, int turn);
  const Driven& driven(Frequency& frequency, int source);
  const Network& network(Frequency& frequency);
  int source_of(const Output& output) const;
  analysis::Reading reading(Frequency& frequency, const Output& output);
  /// E in the region for these waves into the ports, and no others.
  std::vector<Phasor> field_of_waves(Frequency& frequency, std::span<const Phasor> waves);
  /// E in the region, of the transposed system's solution for `source`. `slot` names the one to start from.
  std::vector<Phasor> adjoint_field(Frequency& frequency, Vector source, int slot);
  /// The same for the weighted sum of the waves out of the ports.
  std::vector<Phasor> adjoint_of_waves(Frequency& frequency, std::span<const Phasor> weights, int slot);

  Options options_;
  /// The model has only those that a design reads.
  deck::Outputs outputs_;
  Model model_;
  Region region_;
  Device device_;
  Index voxel_count_;
  std::vector<Phasor> voxels_;
  std::vector<std::unique_ptr<Frequency>> frequencies_;
  SweepMemory memory_;
  /// Only the last solver is kept, since its factors may fill the device.
  const System* solver_system_ = nullptr;
  std::optional<FieldSolver> solver_;
  Index solves_ = 0;
  Index iterations_ = 0;
};

}  // namespace oth::adjoint
