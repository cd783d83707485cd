#pragma once

#include <optional>

#include "deck/conventions.hpp"
#include "physics/source.hpp"
#include "results/functional.hpp"

namespace oth::analysis {

/// Interpolates Ex, Ey, Ez, Hx, Hy or Hz to a point.
Functional probe_functional(const model::Mesh& mesh, const deck::Vec3& at, int quantity);

/// A solved field, read where it lies. The constructor and all that return values of the field are
/// collective.
class Solution {
 public:
  Solution(const Problem& problem, int source, const Vector& u);

  const Problem& problem() const { return problem_; }
  const model::Source& source() const { return source_; }
  const deck::Description& deck() const { return problem_.model().description(); }
  const model::Mesh& mesh() const { return problem_.model().mesh(); }
  const model::Slab& slab() const;
  /// Its sums are those of this rank alone.
  const Device& device() const { return device_; }
  const deck::Conventions& conventions() const { return deck::conventions(deck()); }

  /// Without `total` a plane wave's incident field is left out.
  FieldView view(bool total) const;
  std::vector<Phasor> read(const std::vector<Sample>& samples, bool total = true) const;
  NearField at_nodes(const Box& nodes, bool total) const;
  ProbeResult probe(const deck::Vec3& at) const;

  /// -E times the length.
  std::vector<Phasor> voltages(const std::vector<model::Edge>& edges) const;
  /// The circulation of H round each edge.
  std::vector<Phasor> currents(const std::vector<model::Edge>& edges) const;

  /// In amperes: the unknowns of each of the problem's wires.
  const std::vector<std::vector<Phasor>>& wire_currents() const { return wire_currents_; }

 private:
  void find_wire_currents();
  void upload_shares();

  const Problem& problem_;
  const model::Source& source_;
  Device device_;
  model::DeviceGrid grid_;
  Vector inverse_permeability_;
  std::optional<model::Incident::OnDevice> incident_;
  Buffer<CellShare> shares_;
  FieldView view_{};
  std::vector<std::vector<Phasor>> wire_currents_;
};

}  // namespace oth::analysis
