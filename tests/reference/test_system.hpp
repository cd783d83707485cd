#pragma once

#include <functional>
#include <random>

#include "operators/materials.hpp"
#include "solver/field_solver.hpp"

namespace oth::test {

using HostField = std::vector<Complex>;
using Ends = std::array<Boundary, 2>;

HostField random_values(Index count, std::mt19937& random);
double relative_difference(const HostField& value, const HostField& expected);

/// Cells of 0.5 to 1.5 times `width`, with a thin PML.
AxisMesh random_axis(int cells, Ends ends, std::mt19937& random, double width = 1);
AxisMesh uniform_axis(int cells, Ends ends, double width = 1);

/// A system built edge by edge. It starts as vacuum.
class TestSystem {
 public:
  TestSystem(const std::array<AxisMesh, 3>& meshes, double wavenumber, bool magnetic = false,
             const std::array<Complex, 3>& phases = {1, 1, 1}, const Ranks& ranks = {});
  TestSystem(const TestSystem&) = delete;

  MaterialId add_material(Complex permittivity, bool lumped = false);
  /// Paints the edges that have both ends in the box of nodes from `low` to `high`, both included.
  void paint(const Point3& low, const Point3& high, MaterialId id);
  void paint_edges(const std::function<MaterialId(int component, const Point3& site)>& id_of);
  void paint_faces(const std::function<Complex(int component, const Point3& site)>& permeability_of);

  /// Of this rank's slab.
  const FieldLayout& layout() const { return map_.layout(); }
  bool is_free(Index edge) const { return map_.edges()[edge] != fixed_edge; }
  HostField random_field(std::mt19937& random) const;
  Vector upload(const Device& device, const HostField& field) const;

 private:
  MaterialMap map_;

 public:
  System system;
};

class GivenSource final : public Excitation {
 public:
  explicit GivenSource(HostField source, HostField held = {})
      : source_(std::move(source)), held_(std::move(held)) {}
  /// A unit source on one edge.
  GivenSource(const FieldLayout& layout, int component, const Point3& site);

  void add_source(Vector& b) const override;
  void set_fixed_edges(Vector& u) const override;
  const HostField& values() const { return source_; }

 private:
  HostField source_;
  HostField held_;
};

struct Solved {
  SolveReport report;
  /// Of all slabs.
  HostField field;
  /// The observer's lines, joined.
  std::string notes;
};

Solved solve(const Device& device, const TestSystem& model, const Excitation& source,
             const SolverOptions& options);

}  // namespace oth::test
