#include "results/diffraction.hpp"

#include <algorithm>
#include <numbers>
#include <stdexcept>

#include "physics/exterior.hpp"
#include "physics/grazing_orders.hpp"
#include "raster/raster.hpp"
#include "results/power.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

/// An order that leaves at less than this cosine to the normal, or that decays as slowly, is reflected by a
/// boundary that was not made for it.
constexpr double grazing_cosine = 0.15;
/// As a share of the incident power.
constexpr double largest_imbalance = 0.02;

/// Of a periodic axis as the solve saw it, which may be a little less than drawn.
double grid_period(const Solution& solution, int axis) {
  double sum = 0;
  for (const Complex width : solution.problem().axis(axis).widths) sum += width.re;
  return sum;
}

/// The scattered tangential E in one end of the cell, as a Fourier series.
class EndPlane {
 public:
  EndPlane(const Solution& solution, int axis, int end)
      : solution_(solution), mesh_(solution.mesh()), across_(deck::axes_across(axis)) {
    Point3 at{};
    at[axis] = end * mesh_.cells(axis);
    for (const int c : across_) {
      for (at[across_[1]] = 0; at[across_[1]] < mesh_.cells(across_[1]); ++at[across_[1]]) {
        for (at[across_[0]] = 0; at[across_[0]] < mesh_.cells(across_[0]); ++at[across_[0]])
          samples_.push_back({false, {c, at}});
      }
    }
    values_ = solution.read(samples_, false);
  }

  /// Of the wave exp(-j lateral . (x - origin)).
  Phasor3 coefficient(const deck::Vec3& lateral, const deck::Vec3& origin) const {
    Phasor3 result{};
    const Phasor* value = values_.data();
    for (const int c : across_) {
      const std::vector<Phasor> along_row = weights(across_[0], c, lateral, origin);
      for (const Phasor& row_weight : weights(across_[1], c, lateral, origin)) {
        Phasor sum;
        for (const Phasor& weight : along_row) sum += weight * *value++;
        result[c] += row_weight * sum;
      }
    }
    return result;
  }

  /// Reads the sum of that coefficient's components, each times its factor.
  Functional functional(const deck::Vec3& lateral, const deck::Vec3& origin, const Phasor3& factors) const {
    Functional result{samples_};
    for (const int c : across_) {
      const std::vector<Phasor> along_row = weights(across_[0], c, lateral, origin);
      for (const Phasor& row_weight : weights(across_[1], c, lateral, origin)) {
        for (const Phasor& weight : along_row) result.weights.push_back(factors[c] * row_weight * weight);
      }
    }
    return result;
  }

 private:
  std::vector<Phasor> weights(int axis, int c, const deck::Vec3& lateral, const deck::Vec3& origin) const {
    const Axis& grid = solution_.problem().axis(axis);
    const bool specular = lateral[axis] == solution_.source().incident()->wavevector(axis).real();
    std::vector<Phasor> result;
    double square = 0;
    for (int i = 0; i < mesh_.cells(axis); ++i) {
      const double width = (axis == c ? grid.widths : grid.dual_widths)[i].re;
      const double position = axis == c ? mesh_.centre(axis, i) : mesh_.node(axis, i);
      // The integral over each cell keeps the specular wave out of other orders on a graded mesh. Near
      // grazing, a trace of it would count for much power.
      const double half_angle = lateral[axis] * mesh_.width(axis, i) / 2;
      const bool integrates = axis == c && !specular && half_angle != 0;
      const double weight = integrates ? 2 * std::sin(half_angle) / lateral[axis] : width;
      square += weight * weight / width;
      result.push_back(weight * std::polar(1.0, lateral[axis] * (position - origin[axis])));
    }
    const double norm = std::sqrt(square * grid_period(solution_, axis));
    for (Phasor& weight : result) weight /= norm;
    return result;
  }

  const Solution& solution_;
  const model::Mesh& mesh_;
  std::array<int, 2> across_;
  std::vector<Sample> samples_;
  std::vector<Phasor> values_;
};

/// The orders that leave through one end.
class EndOrders {
 public:
  EndOrders(const Solution& solution, int end)
      : solution_(solution),
        incident_(*solution.source().incident()),
        wave_(incident_.wave()),
        end_(end),
        across_(deck::axes_across(wave_.axis)),
        medium_(solution.problem().media()[wave_.end_substance(end)]),
        k_(solution.problem().system().wavenumber),
        plane_(solution, wave_.axis, end) {}

  /// Returns their power. Those that leave at a real angle are appended to `results`, if it wants them.
  double add_to(SolveResults& results) {
    const double reach = 1.2 * k_ * medium_.index().real();
    const auto range = [&](int axis) {
      const double centre = -incident_.wavevector(axis).real();
      const int most = std::max((solution_.mesh().cells(axis) - 1) / 2, 0);
      return std::array{std::clamp(static_cast<int>(std::ceil((centre - reach) / grating(axis))), -most, 0),
                        std::clamp(static_cast<int>(std::floor((centre + reach) / grating(axis))), 0, most)};
    };
    double power = 0;
    for (int n = range(across_[1])[0]; n <= range(across_[1])[1]; ++n) {
      for (int m = range(across_[0])[0]; m <= range(across_[0])[1]; ++m)
        power += add_order(m, n, plane_.coefficient(lateral_of(m, n), wave_.origin), results);
    }
    if (!grazing_.empty()) {
      const std::string others =
          grazing_.size() > 1 ? " and " + std::to_string(grazing_.size() - 1) + " more graze " : " grazes ";
      results.faults.push_back(
          "order " + grazing_[0] + others + model::face_name(wave_.axis, end_) + " at " +
          model::frequency_text(solution_.problem().hz()) +
          ". This boundary reflects it, so reflectance and transmittance cannot be right. Use 'pml' "
          "under the native rules");
    }
    return power;
  }

  Reading read(int m, int n, bool phi, bool as_power_wave) {
    const auto order_for = [&](const Phasor3& coefficient) {
      SolveResults own;
      add_order(m, n, coefficient, own);
      if (!own.orders.empty()) return own.orders[0];
      throw std::invalid_argument("order (" + std::to_string(m) + ", " + std::to_string(n) +
                                  ") is cut off at " + model::frequency_text(solution_.problem().hz()));
    };
    const auto amplitude = [&](const DiffractionOrder& order) { return phi ? order.e_phi : order.e_theta; };
    const Phasor value = amplitude(order_for(plane_.coefficient(lateral_of(m, n), wave_.origin)));
    if (!grazing_.empty())
      throw std::invalid_argument("order " + grazing_[0] + " grazes a boundary that reflects it");
    // The amplitude is linear in the coefficient, but for what the layers themselves send out.
    Phasor3 factors{};
    double power = 0, intensity = 0;
    for (const int c : across_) {
      Phasor3 unit{};
      unit[c] = 1;
      const DiffractionOrder order = order_for(unit);
      factors[c] = amplitude(order) - amplitude(order_for({}));
      power += order.power;
      intensity += std::norm(order.e_theta) + std::norm(order.e_phi);
    }
    const double scale = as_power_wave ? std::sqrt(power / intensity) : 1;
    for (Phasor& factor : factors) factor *= scale;
    return {scale * value, plane_.functional(lateral_of(m, n), wave_.origin, factors)};
  }

 private:
  double grating(int axis) const { return 2 * std::numbers::pi / solution_.mesh().bounds().size(axis); }

  deck::Vec3 lateral_of(int m, int n) const {
    const auto [u, v] = across_;
    deck::Vec3 lateral{};
    lateral[u] = incident_.wavevector(u).real() + m * grating(u);
    lateral[v] = incident_.wavevector(v).real() + n * grating(v);
    return lateral;
  }

  /// `e` is the order's coefficient in the end plane.
  double add_order(int m, int n, Phasor3 e, SolveResults& results) {
    const int axis = wave_.axis;
    const auto [u, v] = across_;
    deck::Vec3 lateral = lateral_of(m, n);
    const double along = std::hypot(lateral[u], lateral[v]);
    const Phasor wavenumber = k_ * medium_.index();
    const Phasor normal = model::decaying_root(wavenumber * wavenumber - along * along);

    const double cosine = std::abs(normal / wavenumber);
    const bool absorbed = solution_.problem().absorbs_grazing_orders(end_);
    if (!absorbed && cosine < grazing_cosine &&
        grazing_cosine * (std::norm(e[u]) + std::norm(e[v])) > largest_imbalance / 2) {
      grazing_.push_back("(" + std::to_string(m) + ", " + std::to_string(n) + ")");
    }
    const bool specular = m == 0 && n == 0;
    const bool travels = along < wavenumber.real() && cosine >= model::least_order_cosine;
    if (!travels && !specular) return 0;
    const Phasor correction = incident_.grid_correction(end_, normal);
    for (const int c : across_) {
      const Phasor of_layers = specular ? incident_.leaving(end_)[c] : 0;
      e[c] = wave_.on_grid ? correction * (e[c] + of_layers) : correction * e[c] + of_layers;
    }

    const Phasor longitudinal = lateral[u] * e[u] + lateral[v] * e[v];
    const double outward = end_ == 0 ? -1 : 1;
    e[axis] = normal == 0.0 ? 0 : -outward * longitudinal / normal;
    const Phasor flux =
        (normal * (std::norm(e[u]) + std::norm(e[v])) - outward * e[axis] * std::conj(longitudinal)) /
        (k_ * medium_.mu);
    const model::Medium& arrival = incident_.arrival_medium();
    const double power =
        std::max(flux.real(), 0.0) / ((arrival.index() / arrival.mu).real() * std::abs(wave_.from[axis]));
    if (travels && solution_.deck().outputs.orders) {
      lateral[axis] = outward * normal.real();
      results.orders.push_back(described(m, n, lateral, normal, e, power));
    }
    return power;
  }

  DiffractionOrder described(int m, int n, const deck::Vec3& wavevector, Phasor normal, const Phasor3& e,
                             double power) const {
    const model::Mesh& mesh = solution_.mesh();
    const int axis = wave_.axis;
    const double sideways = std::hypot(wavevector[0], wavevector[1]);
    const double theta = std::atan2(sideways, wavevector[2]) / deck::radians_per_degree;
    // Along the axis, phi is that of the incident wave, so that its polarisations keep their names.
    const double phi = sideways > 1e-9 * k_
                           ? std::atan2(wavevector[1], wavevector[0]) / deck::radians_per_degree
                           : solution_.deck().plane_wave->phi;
    const double beyond =
        (solution_.deck().outputs.orders->reference[end_] - mesh.node(axis, end_ * mesh.cells(axis))) *
        (end_ == 0 ? -1 : 1);
    double to_origin = 0;
    for (const int c : across_) to_origin += wavevector[c] * wave_.origin[c];
    const Phasor shift = std::exp(Phasor(0, 1) * (to_origin - normal * beyond));
    const model::Spherical frame = model::spherical(theta, phi);
    DiffractionOrder order{m, n, end_ == wave_.entry, theta, phi < 0 ? phi + 360 : phi + 0.0, {}, {}, power};
    for (int c = 0; c < 3; ++c) {
      order.e_theta += shift * e[c] * frame.theta[c];
      order.e_phi += shift * e[c] * frame.phi[c];
    }
    return order;
  }

  const Solution& solution_;
  const model::Incident& incident_;
  const model::Illumination& wave_;
  int end_;
  std::array<int, 2> across_;
  model::Medium medium_;
  double k_;
  EndPlane plane_;
  std::vector<std::string> grazing_;
};

void check_balance(const Solution& solution, SolveResults& results) {
  const model::Incident& incident = *solution.source().incident();
  const model::Illumination& wave = incident.wave();
  const model::Medium& arrival = incident.arrival_medium();
  // A wave that decays as it arrives has no one power to compare with.
  if (!is_transparent(arrival)) return;
  double arriving = (arrival.index() / arrival.mu).real() * std::abs(wave.from[wave.axis]) / (2 * deck::eta0);
  for (const int axis : deck::axes_across(wave.axis)) arriving *= grid_period(solution, axis);
  double sum = *results.reflectance + *results.transmittance;
  for (const auto& entry : lost_power(solution)) sum += entry.second / arriving;
  // The heat in layers counts only if they were solved on the grid, and end in a transparent medium.
  const bool counts_layers =
      wave.on_grid && is_transparent(solution.problem().media()[wave.end_substance(1 - wave.entry)]);
  if (counts_layers) sum += heat_in_layers(solution, true) / arriving;
  const bool complete = counts_layers || std::ranges::all_of(wave.substances, [&](int substance) {
                          return solution.problem().model().scene().substances[substance].owner.empty();
                        });
  if (sum < 1 + largest_imbalance && (sum > 1 - largest_imbalance || !complete)) return;
  results.faults.push_back("reflectance, transmittance and absorption add up to " + model::number_text(sum) +
                           " at " + model::frequency_text(solution.problem().hz()) +
                           ". Refine the mesh, or use a thicker PML further away");
}

/// Whether an absorbing end of the cell lies wholly in the medium that the incident field has there.
bool is_clear(const Solution& solution, int end) {
  const Problem& problem = solution.problem();
  const model::Illumination& wave = solution.source().incident()->wave();
  const model::Raster& raster = problem.model().raster();
  return std::ranges::all_of(raster.patches[wave.axis][end], [&](const model::Raster::Patch& patch) {
    return problem.media().of(raster.edges[patch.id]) == problem.media()[wave.end_substance(end)];
  });
}

}  // namespace

Reading read_order(const Solution& solution, const DiffractionOrder& wanted, bool phi, bool as_power_wave) {
  const model::Illumination& wave = solution.source().incident()->wave();
  const int end = wanted.reflected ? wave.entry : 1 - wave.entry;
  if (solution.problem().model().raster().patches[wave.axis][end].empty() || !is_clear(solution, end)) {
    throw std::invalid_argument("no order leaves through " + model::face_name(wave.axis, end) +
                                ", which is closed or cut by a body");
  }
  return EndOrders(solution, end).read(wanted.m, wanted.n, phi, as_power_wave);
}

void add_diffraction(const Solution& solution, SolveResults& results) {
  const model::Illumination& wave = solution.source().incident()->wave();
  for (int end = 0; end < 2; ++end) {
    if (is_clear(solution, end)) continue;
    results.faults.push_back(
        "reflectance and transmittance are left out, and the fields cannot be right, because a body "
        "reaches " +
        model::face_name(wave.axis, end) + ". Make it a layer, or leave some cells of one medium there");
    return;
  }
  const auto power = [&](int end) {
    const bool closed = solution.problem().model().raster().patches[wave.axis][end].empty();
    return closed ? 0 : EndOrders(solution, end).add_to(results);
  };
  results.reflectance = power(wave.entry);
  results.transmittance = power(1 - wave.entry);
  check_balance(solution, results);
}

}  // namespace oth::analysis
