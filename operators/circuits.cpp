#include "operators/circuits.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "blas/dense.hpp"

namespace oth {
namespace {

HostMatrix square_matrix(int order, std::vector<Complex> values) {
  HostMatrix matrix;
  matrix.rows = matrix.columns = order;
  matrix.values = std::move(values);
  return matrix;
}

/// R L.
HostMatrix overlaps_of(const Circuit& circuit) {
  std::map<std::pair<int, Point3>, std::vector<const Circuit::Tap*>> by_edge;
  for (const Circuit::Tap& tap : circuit.taps) by_edge[{tap.component, tap.site}].push_back(&tap);
  HostMatrix overlaps(circuit.rows, circuit.rows);
  for (const auto& [edge, taps] : by_edge) {
    for (const Circuit::Tap* row : taps) {
      for (const Circuit::Tap* column : taps) overlaps(row->row, column->row) += row->right * column->left;
    }
  }
  return overlaps;
}

double largest_row_sum(const std::vector<Complex>& values, int order) {
  std::vector<double> sums(order);
  for (std::size_t i = 0; i < values.size(); ++i) sums[i / order] += magnitude(values[i]);
  return std::ranges::max(sums);
}

double curl_curl_norm_on(const Circuit& circuit, const Grid& grid) {
  double largest = 0;
  for (const Circuit::Tap& tap : circuit.taps) {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      sum += 4 / std::pow(grid.axes[axis].mesh.dual_width(tap.site[axis]), 2);
    largest = std::max(largest, sum);
  }
  return largest;
}

std::vector<SparseMatrix::Entry> tap_entries(const FieldLayout& layout, std::span<const Circuit> circuits,
                                             bool left) {
  std::vector<SparseMatrix::Entry> entries;
  for (Index first = 0; const Circuit& circuit : circuits) {
    for (const Circuit::Tap& tap : circuit.taps) {
      if (!layout.box.contains(tap.site)) continue;
      const Index edge = layout.index(tap.component, tap.site);
      entries.push_back(left ? SparseMatrix::Entry{edge, first + tap.row, tap.left}
                             : SparseMatrix::Entry{first + tap.row, edge, tap.right});
    }
    first += circuit.rows;
  }
  return entries;
}

}  // namespace

Circuit::Circuit(std::vector<Tap> all_taps, std::vector<Complex> impedances)
    : taps(std::move(all_taps)),
      rows(static_cast<int>(std::lround(std::sqrt(impedances.size())))),
      impedance(std::move(impedances)) {
  if (rows == 0 || Index{rows} * rows != std::ssize(impedance))
    throw std::invalid_argument("the impedance of a circuit is not a square matrix");
  admittance = inverse(square_matrix(rows, impedance)).values;
}

int rows_in(std::span<const Circuit> circuits) {
  int rows = 0;
  for (const Circuit& circuit : circuits) rows += circuit.rows;
  return rows;
}

std::vector<Circuit> at_phase_of(std::vector<Circuit> circuits, const Grid& original, const Grid& grid) {
  if (grid.has_phases_of(original)) return circuits;
  for (Circuit& circuit : circuits) {
    for (Circuit::Tap& tap : circuit.taps) std::swap(tap.left, tap.right);
    for (std::vector<Complex>* values : {&circuit.impedance, &circuit.admittance})
      *values = transpose(square_matrix(circuit.rows, std::move(*values))).values;
  }
  return circuits;
}

std::vector<Circuit> on_free_edges(const System& system) {
  std::vector<Circuit> circuits = system.circuits;
  if (circuits.empty()) return circuits;
  const FieldLayout& layout = system.map->layout();
  std::vector<double> fixed;
  for (const Circuit& circuit : circuits) {
    for (const Circuit::Tap& tap : circuit.taps) {
      fixed.push_back(layout.box.contains(tap.site) &&
                      system.map->edges()[layout.index(tap.component, tap.site)] == fixed_edge);
    }
  }
  system.map->slabs().ranks().sum(std::span(fixed));
  for (auto flag = fixed.begin(); Circuit & circuit : circuits) {
    for (const Circuit::Tap& tap : std::exchange(circuit.taps, {})) {
      if (*flag++ == 0) circuit.taps.push_back(tap);
    }
  }
  return circuits;
}

SparseMatrix blocks_of(const Device& device, std::span<const Circuit> circuits,
                       std::vector<Complex> Circuit::* member) {
  std::vector<SparseMatrix::Entry> entries;
  for (Index first = 0; const Circuit& circuit : circuits) {
    for (Index i = 0; const Complex& value : circuit.*member) {
      if (value != 0) entries.push_back({first + i / circuit.rows, first + i % circuit.rows, value});
      ++i;
    }
    first += circuit.rows;
  }
  return {device, std::move(entries)};
}

std::optional<double> cap_admittance(Circuit& circuit, const Grid& grid) {
  const double limit = 2 * curl_curl_norm_on(circuit, grid);
  HostMatrix sum = overlaps_of(circuit);
  if (largest_row_sum(circuit.admittance, circuit.rows) * largest_row_sum(sum.values, circuit.rows) <= limit)
    return std::nullopt;
  // A passive impedance has no part that j could cancel.
  for (std::size_t i = 0; i < sum.values.size(); ++i)
    sum.values[i] = circuit.impedance[i] + sum.values[i] / Complex{0, limit};
  circuit.admittance = inverse(std::move(sum)).values;
  return limit;
}

CircuitTaps::CircuitTaps(const Device& device, const FieldLayout& layout, std::span<const Circuit> circuits)
    : right_(device, tap_entries(layout, circuits, false)),
      left_(device, tap_entries(layout, circuits, true)),
      values_(device, rows_in(circuits)),
      product_(values_.like()) {}

void CircuitTaps::read(const Complex* field) const {
  values_.zero();
  add_reading(1, field);
}

void CircuitTaps::add_reading(Complex factor, const Complex* field, kernels::EdgeMask mask) const {
  if (rows() == 0) return;
  const Device& device = values_.device();
  if (!device.ranks().is_first()) values_.zero();
  right_.add_product(factor, field, values_.data(), mask);
  if (device.ranks().several()) device.sum_over_ranks(values_.data(), 2 * rows());
}

void CircuitTaps::multiply(const SparseMatrix& matrix) const {
  product_.zero();
  matrix.add_product(1, values_.data(), product_.data());
  std::swap(values_, product_);
}

void CircuitTaps::spread(Complex factor, Complex* field) const {
  left_.add_product(factor, values_.data(), field);
}

}  // namespace oth
