#include "eigenmodes/shift.hpp"

#include <algorithm>
#include <random>

#include "blas/level1.hpp"
#include "raster/mixture.hpp"
#include "solver/stored_source.hpp"

namespace oth::eigenmodes {
namespace {

/// How far the shift lies from the real axis, as a share of its eigenvalue.
constexpr double shift_loss = 0.01;
/// Over which the slope of a permittivity is taken, as a share of the frequency.
constexpr double slope_step = 1e-3;
/// Below this a mode cannot be told from those of the PML.
constexpr double least_q = 2;
/// Dispersion lifts static fields from zero, though not as far as this share of the frequency.
constexpr double lowest_share = 1.0 / 3;
/// A PML absorbs well within this factor of its frequency.
constexpr double pml_band = 2;

System shifted_system(const Model& model, double hz) {
  System system = Problem(model, hz).system();
  const Problem above(model, hz * (1 + slope_step));
  const double ratio = (1 + slope_step) * (1 + slope_step);
  MaterialTable& table = system.table;
  for (std::size_t id = 0; id < table.permittivity.size(); ++id) {
    const Complex own = table.permittivity[id];
    const Complex slope = own + (above.system().table.permittivity[id] - own) * (ratio / (ratio - 1));
    table.permittivity[id] -= Complex{0, shift_loss} * slope;
    if (id < table.interfaces.size() && own != 0)
      table.interfaces[id].mean_inverse *= own / table.permittivity[id];
  }
  return system;
}

SolverOptions loosened(const Setting& setting) {
  SolverOptions options = setting.options;
  options.tolerance = setting.tolerance();
  return options;
}

std::vector<Complex> through_blocks(const std::vector<Circuit>& circuits,
                                    std::vector<Complex> Circuit::* matrix, double factor,
                                    const std::vector<Complex>& values) {
  std::vector<Complex> result(values.size());
  for (std::size_t first = 0; const Circuit& circuit : circuits) {
    auto entry = (circuit.*matrix).begin();
    for (int row = 0; row < circuit.rows; ++row) {
      Complex sum;
      for (int column = 0; column < circuit.rows; ++column) sum += *entry++ * values[first + column];
      result[first + row] = factor * sum;
    }
    first += circuit.rows;
  }
  return result;
}

}  // namespace

double eigenvalue_at(double hz) { return std::pow(model::vacuum_wavenumber(hz), 2); }

Complex frequency_of(Complex eigenvalue) { return square_root(eigenvalue) / model::vacuum_wavenumber(1); }

bool is_open(const deck::Description& description) {
  return std::ranges::any_of(description.boundary,
                             [](const auto& ends) { return std::ranges::count(ends, Boundary::pml) > 0; });
}

bool Setting::covers(Complex eigenvalue) const {
  const Complex share = frequency_of(eigenvalue) / request().near;
  if (!(share.re >= 2 * least_q * std::abs(share.im))) return false;
  return open() ? share.re > 1 / pml_band && share.re < pml_band : share.re > lowest_share;
}

Shift::Shift(Setting& setting, double hz)
    : setting_(setting),
      hz_(hz),
      system_(shifted_system(setting.model, hz)),
      taps_(setting.device.among(setting.model.slabs().ranks()), system_.map->layout(),
            on_free_edges(system_)),
      solver_(system_, loosened(setting)) {
  const double wavenumber = model::vacuum_wavenumber(setting.request().near);
  for (const Circuit& circuit : system_.circuits) {
    for (const Circuit::Tap& tap : circuit.taps)
      current_scale_ = std::max(current_scale_, wavenumber * magnitude(tap.right));
  }
}

Complex Shift::eigenvalue() const { return eigenvalue_at(hz_) * Complex{1, -shift_loss}; }

State Shift::solve(State source) {
  const auto admitted = [&](const std::vector<Complex>& values) {
    return through_blocks(system_.circuits, &Circuit::admittance, std::pow(current_scale_, -2), values);
  };
  const SolveObserver& observer = setting_.observer;
  if (source.field.device().ranks().any(observer.progress && !observer.progress({setting_.iterations})))
    throw SolveFailed("it was stopped on request");

  add_currents(1, admitted(source.currents), source.field);
  State solution{source.field.like()};
  const SolveReport report = solver_.solve(StoredSource(source.field), solution.field, observer);
  ++setting_.solves;
  setting_.iterations += report.iterations;
  if (!report.converged()) throw SolveFailed(report.explanation);

  std::vector<Complex> across = voltages(solution.field);
  for (std::size_t row = 0; row < across.size(); ++row) across[row] -= source.currents[row];
  solution.currents = admitted(across);
  return solution;
}

State Shift::random_state(int number) const {
  const FieldLayout& layout = system_.map->layout();
  State state{setting_.model.slabs().allocate(setting_.device), std::vector<Complex>(taps_.rows())};
  std::vector<Complex> values(layout.plane_stride());
  for (int plane = layout.box.low[2]; plane < layout.box.high[2]; ++plane) {
    std::seed_seq seed{number, plane};
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> any(-1, 1);
    for (Complex& value : values) value = any(random);
    state.field.upload(values, (plane - layout.box.low[2]) * layout.plane_stride());
  }
  return state;
}

std::vector<Complex> Shift::voltages(const Vector& field) const {
  if (taps_.rows() == 0) return {};
  taps_.read(field.data());
  std::vector<Complex> values = taps_.values().to_host();
  for (Complex& value : values) value *= current_scale_;
  return values;
}

void Shift::add_currents(Complex factor, const std::vector<Complex>& currents, Vector& field) const {
  if (currents.empty()) return;
  taps_.values().upload(currents);
  taps_.spread(factor * current_scale_, field.data());
}

std::vector<Complex> Shift::drops(const std::vector<Circuit>& circuits,
                                  const std::vector<Complex>& currents) const {
  return through_blocks(circuits, &Circuit::impedance, current_scale_ * current_scale_, currents);
}

}  // namespace oth::eigenmodes
