#include "results/layered_far_field.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "physics/in_parallel.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

using State = model::WaveLine::State;

/// Along the layers the arriving and the reflected wave are one, so the limit is taken from just above.
constexpr double least_cosine = 1e-6;
/// Bounds the memory of the profiles, in complex numbers.
constexpr Index most_profile_values = Index{1} << 21;

constexpr State electric_wall{0, 1};
constexpr State magnetic_wall{1, 0};

}  // namespace

HalfSpace::HalfSpace(const Solution& solution, const Surface& surface, int end)
    : solution_(solution),
      stack_(solution.problem().model().exterior()),
      surface_(surface),
      end_(end),
      vacuum_wavenumber_(solution.problem().system().wavenumber),
      medium_(medium_of(stack_.end_substance(end))),
      shape_{stack_.axis, surface.low[stack_.axis],
             surface.high[stack_.axis] - surface.low[stack_.axis] + 1} {
  trace_path();
  find_means();
}

/// The trace of loss that a transparent half space may have is dropped, since the wave comes from afar.
model::Medium HalfSpace::medium_of(int substance) const {
  const model::Medium& medium = solution_.problem().media()[substance];
  return substance == stack_.end_substance(end_) ? model::Medium{medium.eps.real(), medium.mu.real()}
                                                 : medium;
}

void HalfSpace::trace_path() {
  const model::Mesh& mesh = solution_.mesh();
  const model::Media& media = solution_.problem().media();
  const int axis = stack_.axis;
  const int step = end_ == 0 ? 1 : -1;
  const int last = 2 * mesh.cells(axis);
  double position = mesh.node(axis, end_ * mesh.cells(axis));
  const auto go_to = [&](double target) -> Step& {
    std::vector<double> stops{target};
    for (const double face : stack_.interfaces) {
      if ((face - position) * (face - target) < 0) stops.push_back(face);
    }
    std::ranges::sort(stops, {}, [&](double stop) { return step * stop; });
    for (const double stop : stops) {
      path_.push_back({medium_of(stack_.substance_at((position + stop) / 2)), std::abs(stop - position)});
      position = stop;
    }
    return path_.back();
  };
  for (int place = end_ * last; place >= 0 && place <= last && !floor_; place += step) {
    const int i = place / 2;
    const bool in_surface = place >= 2 * surface_.low[axis] && place <= 2 * surface_.high[axis];
    if (place % 2 == 1) {
      if (in_surface) go_to(mesh.centre(axis, i)).place = shape_.cell_place(i);
      continue;
    }
    const bool is_last = place == (1 - end_) * last;
    const std::optional<int> solid = is_last ? std::nullopt : stack_.metal[place + step];
    const std::optional<int> metal = solid ? solid : stack_.metal[place];
    if (!in_surface && !metal && !is_last) continue;
    Step& node = go_to(mesh.node(axis, i));
    if (in_surface) node.place = shape_.node_place(i);
    if (is_last && mesh.reflects(axis, 1 - end_))
      floor_ = mesh.end(axis, 1 - end_) == Boundary::pec ? electric_wall : magnetic_wall;
    if (!metal) continue;
    if (is_mirror(solution_.problem().model().scene(), media, *metal)) {
      floor_ = electric_wall;
    } else {
      node.sheet_admittance = media.sheet_admittance(*metal);
      // Behind the surface of a solid there is no H.
      if (solid) floor_ = magnetic_wall;
    }
  }
}

void HalfSpace::find_means() {
  const model::Mesh& mesh = solution_.mesh();
  const int axis = stack_.axis;
  const auto add_mean = [&](double low, double high, Phasor model::Medium::* property) {
    Phasor sum;
    double from = low;
    for (std::size_t n = 0; n < stack_.substances.size(); ++n) {
      const double to = n < stack_.interfaces.size() ? std::clamp(stack_.interfaces[n], low, high) : high;
      if (to > from) sum += (to - from) / (medium_of(stack_.substances[n]).*property);
      from = to;
    }
    inverse_means_.push_back(sum / (high - low));
  };
  for (int node = surface_.low[axis]; node <= surface_.high[axis]; ++node)
    add_mean(mesh.centre(axis, node - 1), mesh.centre(axis, node), &model::Medium::mu);
  for (int cell = surface_.low[axis]; cell < surface_.high[axis]; ++cell)
    add_mean(mesh.node(axis, cell), mesh.node(axis, cell + 1), &model::Medium::eps);
}

double HalfSpace::cosine_of(const deck::Vec3& direction) const {
  return std::max(std::abs(direction[stack_.axis]), least_cosine);
}

/// The wave has 1 V/m and zero phase at the origin. Its H is times eta0, and what lies along the axis counts
/// in the direction in which the wave goes.
void HalfSpace::fill_profiles(double cosine, Complex* rows) const {
  const model::Mesh& mesh = solution_.mesh();
  const double index = medium_.index().real();
  const double lateral_index = index * std::sqrt(1 - cosine * cosine);
  const double start = mesh.node(stack_.axis, end_ * mesh.cells(stack_.axis)) * (end_ == 0 ? -1 : 1);
  for (const bool transverse_magnetic : {false, true}) {
    model::WaveLine line(transverse_magnetic, vacuum_wavenumber_, vacuum_wavenumber_ * lateral_index);
    for (const Step& step : path_) {
      line.add_exact(step.medium, step.length);
      if (step.sheet_admittance != 0.0) line.add_shunt(Phasor(0, -1) * step.sheet_admittance);
      if (step.place) line.add_tap();
    }
    const std::vector<State> states =
        line.solve(line.forward_wave(medium_),
                   floor_.value_or(line.forward_wave(medium_of(stack_.end_substance(1 - end_)))));
    // The line's own wavenumber has the rounding of the line, which matters next to the horizon.
    const double normal = line.normal_wavenumber(medium_).real();
    const Phasor feed =
        std::polar(transverse_magnetic ? normal / (vacuum_wavenumber_ * index) : 1, normal * start);
    Complex* h = rows + (transverse_magnetic ? 2 * shape_.row_length() : 0);
    Complex* e = h + shape_.row_length();
    for (auto state = states.begin(); const Step& step : path_) {
      if (!step.place) continue;
      const int place = *step.place;
      const auto [voltage, current] = *state++;
      if (place < shape_.nodes) {
        e[place] = feed * voltage;
        if (!transverse_magnetic) h[place] = feed * voltage * lateral_index * inverse_means_[place];
      } else {
        h[place] = feed * current;
        if (transverse_magnetic) e[place] = -feed * current * lateral_index * inverse_means_[place];
      }
    }
  }
}

Phasor3 HalfSpace::combine(const deck::Vec3& direction,
                           const std::array<CurrentIntegrals, 2>& integrals) const {
  const int axis = stack_.axis;
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  const double sine = std::hypot(direction[u], direction[v]);
  // A right-handed frame of the arriving wave: along the layers, across its plane of incidence, and forwards.
  const double forwards = end_ == 0 ? 1 : -1;
  const deck::Vec2 along =
      sine > 0 ? deck::Vec2{-direction[u] / sine, -direction[v] / sine} : deck::Vec2{1, 0};
  const deck::Vec2 across{-forwards * along[1], forwards * along[0]};
  const auto part = [&](const Phasor3& current, const deck::Vec2& unit) {
    return current[u] * unit[0] + current[v] * unit[1];
  };
  const auto& [te, tm] = integrals;
  const Phasor scale{0, -vacuum_wavenumber_ * medium_.mu.real() / (4 * std::numbers::pi)};
  const Phasor of_te = scale * (deck::eta0 * part(te.electric, across) + part(te.magnetic, along) -
                                forwards * te.magnetic[axis]);
  const Phasor of_tm = scale * (deck::eta0 * (part(tm.electric, along) + forwards * tm.electric[axis]) -
                                part(tm.magnetic, across));
  const double cosine = std::abs(direction[axis]);
  Phasor3 field;
  field[u] = of_te * across[0] + of_tm * cosine * along[0];
  field[v] = of_te * across[1] + of_tm * cosine * along[1];
  field[axis] = -of_tm * sine * forwards;
  return field;
}

std::vector<Phasor3> HalfSpace::far_field(const std::vector<deck::Vec3>& directions) const {
  std::vector<std::size_t> order(directions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return cosine_of(directions[i]); });
  const double k = vacuum_wavenumber_ * medium_.index().real();
  const Index values_per_wave = Index{4} * shape_.row_length();
  std::vector<Phasor3> fields(directions.size());
  for (std::size_t first = 0; first < order.size();) {
    // Directions at one angle to the layers share a wave.
    std::vector<double> cosines;
    std::vector<int> waves;
    std::vector<deck::Vec3> wavevectors;
    for (std::size_t n = first; n < order.size(); ++n) {
      const deck::Vec3& direction = directions[order[n]];
      if (cosines.empty() || cosine_of(direction) - cosines.back() > 1e-14) {
        if (std::ssize(cosines) * values_per_wave > most_profile_values) break;
        cosines.push_back(cosine_of(direction));
      }
      waves.push_back(static_cast<int>(cosines.size()) - 1);
      wavevectors.push_back({k * direction[0], k * direction[1], k * direction[2]});
    }
    WaveProfiles profiles = shape_;
    profiles.values.resize(cosines.size() * values_per_wave);
    model::in_parallel(cosines.size(), [&](std::size_t wave) {
      fill_profiles(cosines[wave], profiles.values.data() + wave * values_per_wave);
    });
    for (const auto& integrals : radiation_integrals(solution_, surface_, wavevectors, waves, profiles)) {
      const std::size_t i = order[first++];
      fields[i] = combine(directions[i], integrals);
    }
  }
  return fields;
}

}  // namespace oth::analysis
