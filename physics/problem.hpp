#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "physics/model.hpp"
#include "solver/field_solver.hpp"

namespace oth {

namespace model {
struct Branch;
struct Edge;
struct EdgeCurrent;
class Incident;
class Media;
struct PortWave;
class Source;
class WireCircuit;
}  // namespace model

/// A model at one frequency: the system and what drives it. Making one needs no device and no
/// other rank.
class Problem {
 public:
  /// `model` must be rasterised, and must outlive the problem without being moved.
  /// Throws DeckError if a material or the plane wave cannot be had at this frequency.
  Problem(const Model& model, double hz);
  ~Problem();
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  const Model& model() const { return *model_; }
  double hz() const { return hz_; }
  const System& system() const { return system_; }
  /// `index` counts as in `Model::source_names`. A plane wave on bare layers scatters nothing, so its
  /// right-hand side is zero.
  const Excitation& excitation(int index) const;
  const model::Source& source(int index) const {
    return *sources_.at(std::min(index, model_->first_eigenmode()));
  }

  const model::Media& media() const { return *media_; }
  /// Null without a plane wave.
  const model::Incident* incident() const { return incident_.get(); }
  /// The currents that launch the beam, if there is one.
  const std::vector<model::EdgeCurrent>& beam() const { return beam_; }
  /// The mode of each wave port.
  const model::PortWave& wave(int guide) const;
  /// One for each of the model's clusters of thin wires.
  const std::vector<model::WireCircuit>& wires() const { return wires_; }
  /// The refractive index for which an absorbing face is made.
  Complex boundary_index(int axis, int end) const { return boundary_indices_[axis][end]; }
  /// Whether this end of a periodic cell was made for an order near its cut-off.
  bool absorbs_grazing_orders(int end) const { return absorbs_grazing_orders_[end]; }
  /// By edge id. Their product is the system's permittivity.
  const std::vector<Complex>& true_permittivity() const { return true_permittivity_; }
  const std::vector<Complex>& mur_factors() const { return mur_factors_; }
  /// One of the user's axes.
  const Axis& axis(int axis) const;
  /// u / E on a stored edge.
  Complex edge_scale(const model::Edge& edge) const;
  /// The weight of a branch's voltage in its element's, with any Floquet phase. The conjugate is its share of
  /// the current.
  Complex voltage_share(const model::Branch& branch) const;

 private:
  void build_grid();
  void build_table();
  void add_elements();
  void solve_modes();

  const Model* model_;
  double hz_;
  System system_;
  std::unique_ptr<model::Media> media_;
  std::unique_ptr<model::Incident> incident_;
  std::array<std::array<Complex, 2>, 3> boundary_indices_{};
  std::array<bool, 2> absorbs_grazing_orders_{};
  std::vector<Complex> true_permittivity_;
  std::vector<Complex> mur_factors_;
  std::vector<model::EdgeCurrent> beam_;
  std::vector<model::PortWave> waves_;
  std::vector<model::WireCircuit> wires_;
  std::vector<std::unique_ptr<model::Source>> sources_;
};

}  // namespace oth
