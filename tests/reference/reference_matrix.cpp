#include "tests/reference/reference_matrix.hpp"

#include <Eigen/LU>
#include <Eigen/SparseCore>
#include <Eigen/SparseLU>

namespace oth::test {
namespace {

using Number = std::complex<double>;
using Sparse = Eigen::SparseMatrix<Number>;
using Dense = Eigen::VectorXcd;

Dense to_eigen(const std::vector<Complex>& values) {
  Dense dense(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) dense[i] = to_std(values[i]);
  return dense;
}

std::vector<Complex> from_eigen(const Dense& dense) { return {dense.begin(), dense.end()}; }

/// Each face gives the magnetic field nu (circulation of E) / area, and each of its edges feels that field
/// along the face's dual edge, over the edge's own dual area.
std::vector<Eigen::Triplet<Number>> entries_of(const System& system) {
  const FieldLayout layout = system.grid.layout();
  const auto& axes = system.grid.axes;
  const auto width = [&](int axis, const Point3& site) { return to_std(axes[axis].widths[site[axis]]); };
  const auto dual = [&](int axis, const Point3& site) { return to_std(axes[axis].dual_widths[site[axis]]); };
  struct Side {
    Index edge;
    Number length, dual_area, root_volume, phase;
    double sign;
  };
  const auto side = [&](int along, int beside, int step, Point3 site, double sign) {
    Number phase = 1;
    site[beside] += step;
    if (site[beside] == layout.box.size(beside)) {
      site[beside] = 0;
      phase = to_std(axes[beside].phase);
    }
    const int other = 3 - along - beside;
    return Side{layout.index(along, site),
                width(along, site),
                dual(beside, site) * dual(other, site),
                std::sqrt(width(along, site)) * std::sqrt(dual(beside, site)) * std::sqrt(dual(other, site)),
                phase,
                sign};
  };
  std::vector<Eigen::Triplet<Number>> entries;
  const MaterialId* ids = system.map->edges();
  for (Index i = 0; i < layout.size(); ++i) {
    if (ids[i] != fixed_edge) {
      entries.emplace_back(
          i, i, -system.wavenumber * system.wavenumber * to_std(system.table.permittivity[ids[i]]));
    }
    const int normal = layout.component_of(i);
    const int a = (normal + 1) % 3;
    const int b = (normal + 2) % 3;
    const Point3 site = layout.site_of(i);
    if (site[a] == axes[a].mesh.cells() || site[b] == axes[b].mesh.cells()) continue;
    const Number nu =
        system.map->magnetic() ? to_std(system.table.inverse_permeability[system.map->faces()[i]]) : 1;
    const Number field_per_voltage = nu * dual(normal, site) / (width(a, site) * width(b, site));
    const std::array sides{side(a, b, 0, site, 1), side(b, a, 1, site, 1), side(a, b, 1, site, -1),
                           side(b, a, 0, site, -1)};
    for (const Side& row : sides) {
      if (ids[row.edge] == fixed_edge) continue;
      for (const Side& column : sides) {
        const Number on_e = row.sign * column.sign * field_per_voltage * column.length / row.dual_area;
        entries.emplace_back(row.edge, column.edge,
                             on_e * column.phase / row.phase * row.root_volume / column.root_volume);
      }
    }
  }
  return entries;
}

void add_circuits(const System& system, std::vector<Eigen::Triplet<Number>>& entries) {
  const FieldLayout layout = system.grid.layout();
  for (const Circuit& circuit : system.circuits) {
    const Eigen::MatrixXcd admittance =
        to_eigen(circuit.impedance).reshaped<Eigen::RowMajor>(circuit.rows, circuit.rows).inverse();
    for (const Circuit::Tap& row : circuit.taps) {
      if (system.map->edges()[layout.index(row.component, row.site)] == fixed_edge) continue;
      for (const Circuit::Tap& column : circuit.taps) {
        entries.emplace_back(layout.index(row.component, row.site),
                             layout.index(column.component, column.site),
                             to_std(row.left) * admittance(row.row, column.row) * to_std(column.right));
      }
    }
  }
}

/// The energy s V (b . E)^2 of one cell, as docs/method.md gives it.
void add_interface(const System& system, const Point3& cell, std::vector<Eigen::Triplet<Number>>& entries) {
  const FieldLayout layout = system.grid.layout();
  const auto& axes = system.grid.axes;
  struct Crossed {
    Index edge;
    int component;
    Number eps, mean_inverse, excess, root_volume, phase;
  };
  std::vector<Crossed> edges;
  Eigen::Matrix3d directions = Eigen::Matrix3d::Zero();
  Eigen::Vector3d totals = Eigen::Vector3d::Zero();
  for (int n = 0; n < 12; ++n) {
    const int c = n / 4;
    Point3 site = cell;
    site[(c + 1) % 3] += n % 2;
    site[(c + 2) % 3] += n / 2 % 2;
    Number phase = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (site[axis] == layout.box.size(axis)) phase *= to_std(axes[axis].phase);
      site[axis] %= layout.box.size(axis);
    }
    const MaterialId id = system.map->edges()[layout.index(c, site)];
    const Interface& interface = system.table.interfaces[id];
    if (id == fixed_edge || interface.mean_inverse == 0) continue;
    const Number eps = to_std(system.table.permittivity[id]);
    const Number excess = interface.exists() ? eps * to_std(interface.mean_inverse) - 1.0 : 0.0;
    edges.push_back({layout.index(c, site), c, eps, to_std(interface.mean_inverse), excess,
                     to_std(system.grid.edge_scale(c, site)), phase});
    const Eigen::Vector3d own(interface.normal.data());
    directions += std::abs(excess) * own * own.transpose();
    totals[c] += std::abs(excess);
  }
  if (totals.sum() == 0) return;
  for (int squaring = 0; squaring < 3; ++squaring) directions *= directions;
  Index largest = 0;
  directions.diagonal().maxCoeff(&largest);
  const Eigen::Vector3d normal = directions.col(largest).normalized();
  const auto b = [&](const Crossed& e) {
    if (totals[e.component] > 0) return normal[e.component] * std::abs(e.excess) / totals[e.component];
    return std::ranges::count(edges, e.component, &Crossed::component) == 4 ? normal[e.component] / 4 : 0;
  };
  Number surplus;
  Number across;
  double seen = 0;
  double demand = 0;
  for (const Crossed& e : edges) {
    surplus += std::pow(normal[e.component], 2) * e.mean_inverse * e.excess / 4.0;
    across += b(e) * normal[e.component] * e.mean_inverse;
    seen += b(e) * normal[e.component];
    demand += 4 * b(e) * b(e) / std::abs(e.eps);
  }
  if (seen == 0) return;
  Number strength = surplus * std::pow(seen / across, 2);
  strength *= std::min(1.0, 0.98 / (std::abs(strength) * demand));
  for (int axis = 0; axis < 3; ++axis) strength *= to_std(axes[axis].widths[cell[axis]]);
  for (const Crossed& row : edges) {
    for (const Crossed& column : edges) {
      entries.emplace_back(row.edge, column.edge,
                           std::pow(system.wavenumber, 2) * strength * b(row) * b(column) * column.phase /
                               (row.phase * row.root_volume * column.root_volume));
    }
  }
}

}  // namespace

struct ReferenceMatrix::Matrices {
  /// With the columns of the fixed edges.
  Sparse whole;
  std::vector<bool> free;

  Sparse among_free_edges() const {
    Sparse matrix = whole;
    matrix.prune([&](Index, Index column, const Number&) { return free[column]; });
    return matrix;
  }
};

ReferenceMatrix::ReferenceMatrix(const System& system) : matrices_(std::make_unique<Matrices>()) {
  const Index size = system.grid.layout().size();
  std::vector<Eigen::Triplet<Number>> entries = entries_of(system);
  add_circuits(system, entries);
  const FieldLayout cells{{{}, system.grid.cells()}};
  for (Index i = 0; i < cells.size() && !system.table.interfaces.empty(); ++i) {
    if (cells.component_of(i) == 0) add_interface(system, cells.site_of(i), entries);
  }
  matrices_->whole.resize(size, size);
  matrices_->whole.setFromTriplets(entries.begin(), entries.end());
  for (Index i = 0; i < size; ++i) matrices_->free.push_back(system.map->edges()[i] != fixed_edge);
}

ReferenceMatrix::~ReferenceMatrix() = default;

std::vector<Complex> ReferenceMatrix::times(const std::vector<Complex>& u) const {
  return from_eigen(matrices_->whole * to_eigen(u));
}

std::vector<Complex> ReferenceMatrix::transposed_times(const std::vector<Complex>& u) const {
  return from_eigen(matrices_->among_free_edges().transpose() * to_eigen(u));
}

std::vector<Complex> ReferenceMatrix::solve(const std::vector<Complex>& b) const {
  std::vector<Eigen::Triplet<Number>> ones;
  Dense source = to_eigen(b);
  for (Index i = 0; i < source.size(); ++i) {
    if (matrices_->free[i]) continue;
    ones.emplace_back(i, i, 1);
    source[i] = 0;
  }
  Sparse matrix(source.size(), source.size());
  matrix.setFromTriplets(ones.begin(), ones.end());
  matrix += matrices_->among_free_edges();
  return from_eigen(Eigen::SparseLU<Sparse>(matrix).solve(source));
}

}  // namespace oth::test
