#include "eigenmodes/pencil.hpp"

#include <algorithm>
#include <utility>

#include "operators/curl_curl.hpp"

namespace oth::eigenmodes {
namespace {

/// Between the nodes, as shares of the eigenvalue. Closer ones would lose the slope in rounding.
constexpr double least_node_step = 2e-3;
constexpr double largest_node_step = 0.5;
constexpr double pml_change = 1e-3;
/// The change of an eigenvalue with the logarithm of the PML's strength, over its imaginary part. It is at
/// least 1 for a standing wave between the faces, and about the PML's reflection for a true mode.
constexpr double largest_pml_sensitivity = 0.3;
/// Of the square of a field. With less than this, a mode is bound, and only its tail reaches the PML.
constexpr double least_share_of_pml_mode = 0.01;

}  // namespace

Pencil::Pencil(const Setting& setting, const Shift& shift, Complex eigenvalue)
    : setting_(setting),
      shift_(shift),
      centre_(eigenvalue.re),
      step_(std::clamp(std::abs(eigenvalue.im), least_node_step * centre_, largest_node_step * centre_)) {
  for (int node = 0; node < nodes; ++node) {
    System& system = systems_[node];
    system = Problem(setting.model, frequency_of(node_at(node)).re).system();
    system.grid = shift.grid();
    circuits_[node] = std::exchange(system.circuits, {});
    matrices_[node] = make_matrix_free_operator(setting.device.among(setting.model.slabs().ranks()), system);
  }
}

bool Pencil::holds_at(Complex eigenvalue) const { return magnitude(eigenvalue - centre_) < 1.5 * step_; }

Pencil::Weights Pencil::value_at(Complex eigenvalue) const {
  const Complex t = (eigenvalue - centre_) / step_;
  Weights weights{t * (t - 1) / 2, 1 - t * t, t * (t + 1) / 2};
  for (int node = 0; node < nodes; ++node) weights[node] *= node_at(node) / eigenvalue;
  return weights;
}

Pencil::Weights Pencil::mass_at(Complex eigenvalue) const {
  const Complex t = (eigenvalue - centre_) / step_;
  const Weights slopes{t - 0.5, -2 * t, t + 0.5};
  Weights weights = value_at(eigenvalue);
  for (int node = 0; node < nodes; ++node)
    weights[node] = (weights[node] - slopes[node] * node_at(node) / step_) / eigenvalue;
  return weights;
}

State Pencil::apply(const Weights& weights, const State& state) const {
  const Complex whole = weights[0] + weights[1] + weights[2];
  State result{state.field.like(), shift_.voltages(state.field)};
  for (Complex& voltage : result.currents) voltage *= whole;
  shift_.add_currents(whole, state.currents, result.field);
  Vector term = state.field.like();
  for (int node = 0; node < nodes; ++node) {
    if (weights[node] == 0) continue;
    matrices_[node]->apply(state.field, term);
    zaxpy(weights[node], term, result.field);
    const std::vector<Complex> drops = shift_.drops(circuits_[node], state.currents);
    for (std::size_t row = 0; row < drops.size(); ++row) result.currents[row] -= weights[node] * drops[row];
  }
  return result;
}

bool Pencil::feels_pml(const Mode& mode) const {
  if (!setting_.open()) return false;
  System stronger = systems_[1];
  for (Axis& axis : stronger.grid.axes) {
    for (std::vector<Complex>* widths : {&axis.widths, &axis.dual_widths}) {
      for (Complex& width : *widths) width.im *= 1 + pml_change;
    }
  }
  const Vector& field = mode.state.field;
  Vector changed = field.like();
  Vector unchanged = field.like();
  make_matrix_free_operator(field.device(), stronger)->apply(field, changed);
  matrices_[1]->apply(field, unchanged);
  zaxpy(-1, unchanged, changed);
  const Complex mass = product(mode.state, apply(mass_at(centre_), mode.state));
  const double sensitivity = magnitude(zdotu(field, changed) / mass) / pml_change;
  return sensitivity > std::max(largest_pml_sensitivity * mode.eigenvalue.im, least_decay * centre_);
}

bool Pencil::belongs_to_pml(const Mode& mode) const {
  return feels_pml(mode) && share_in_pml(mode.state.field) > least_share_of_pml_mode;
}

double Pencil::share_in_pml(const Vector& field) const {
  const FieldLayout& layout = systems_[1].map->layout();
  Box mesh;
  for (int axis = 0; axis < 3; ++axis) {
    const AxisMesh& lines = shift_.grid().axes[axis].mesh;
    mesh.low[axis] = lines.pml_cells(0);
    mesh.high[axis] = lines.sites() - lines.pml_cells(1);
  }
  double outside = 0;
  std::vector<Complex> plane(layout.plane_stride());
  for (Index first = 0; first < layout.size(); first += layout.plane_stride()) {
    field.download(plane, first);
    for (Index i = 0; i < layout.plane_stride(); ++i)
      outside += mesh.contains(layout.site_of(first + i)) ? 0 : abs2(plane[i]);
  }
  return field.device().ranks().sum(outside) / std::pow(norm(field), 2);
}

}  // namespace oth::eigenmodes
