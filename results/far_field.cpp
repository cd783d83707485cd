#include "results/far_field.hpp"

#include <algorithm>
#include <numbers>

#include "blas/quadrature.hpp"
#include "results/layered_far_field.hpp"
#include "text/constants.hpp"

namespace oth::analysis {
namespace {

/// Between the bodies and a surface that is drawn round them.
constexpr int margin_cells = 2;
/// The wavenumber times the diagonal of that surface.
constexpr double largest_tiny_size = 0.5;
constexpr double largest_small_size = 1.5;

Phasor projected(const Phasor3& field, const deck::Vec3& unit) {
  return field[0] * unit[0] + field[1] * unit[1] + field[2] * unit[2];
}

}  // namespace

FarField::FarField(const Solution& solution)
    : solution_(solution),
      exterior_(solution.problem().model().exterior()),
      surface_(solution.mesh()),
      reference_end_(solution.source().incident() ? solution.source().incident()->wave().entry
                                                  : lets_out(1)) {
  const Model& model = solution.problem().model();
  obstacles_ = far_field_obstacles(exterior_, solution.deck(), model.scene(), model.mesh(),
                                   model.illumination(), solution.problem().media());
  find_walls();
  if (!solution.conventions().far_field_from_boundary) shrink_surface();
}

bool FarField::lets_out(int end) const {
  return exterior_.lets_out(end, solution_.mesh(), solution_.problem().media());
}

const model::Medium& FarField::medium_in(int end) const {
  return solution_.problem().media()[exterior_.end_substance(end)];
}

double FarField::wavenumber_in(int end) const {
  return solution_.problem().system().wavenumber * medium_in(end).index().real();
}

double FarField::impedance_in(int end) const {
  return deck::eta0 * std::abs(medium_in(end).mu / medium_in(end).index());
}

bool FarField::carries_all_power() const {
  const model::Mesh& mesh = solution_.mesh();
  const auto transparent = [&](int substance) {
    return is_transparent(solution_.problem().media()[substance]);
  };
  // Any two of these may guide a wave between them.
  auto faces =
      std::ssize(exterior_.interfaces) + mesh.reflects(exterior_.axis, 0) + mesh.reflects(exterior_.axis, 1);
  for (int place = 0, last = -3; place < std::ssize(exterior_.metal); ++place) {
    if (exterior_.metal[place]) faces += place - std::exchange(last, place) > 2;
  }
  const auto absorbs = [&](const std::optional<int>& metal) {
    return metal && !is_mirror(solution_.problem().model().scene(), solution_.problem().media(), *metal);
  };
  return obstacles_.empty() && faces <= 1 && std::ranges::none_of(exterior_.metal, absorbs) &&
         std::ranges::all_of(exterior_.substances, transparent) &&
         !(mesh.periodic(0) || mesh.periodic(1) || mesh.periodic(2));
}

double FarField::electrical_size() const {
  const model::Bounds box{solution_.mesh().position(surface_.low), solution_.mesh().position(surface_.high)};
  return wavenumber() * std::hypot(box.size(0), box.size(1), box.size(2));
}

bool FarField::tiny() const { return electrical_size() < largest_tiny_size; }
bool FarField::small() const { return electrical_size() < largest_small_size; }

int FarField::copies() const { return 1 << std::ranges::count(walls_, true, &Wall::symmetry); }

void FarField::find_walls() {
  const model::Mesh& mesh = solution_.mesh();
  const model::Incident* incident = solution_.source().incident();
  for (int axis = 0; axis < 3; ++axis) {
    if (mesh.reflects(axis, 0) == mesh.reflects(axis, 1)) continue;
    if (exterior_.layered() && axis == exterior_.axis) continue;
    const int end = mesh.reflects(axis, 1);
    walls_.push_back({axis, end, mesh.node(axis, end * mesh.cells(axis)),
                      mesh.end(axis, end) == Boundary::pec, incident && incident->wave().mirrors[axis][end]});
  }
}

/// The grid's phase error grows with distance, so the surface stays close to what radiates.
void FarField::shrink_surface() {
  const model::Mesh& mesh = solution_.mesh();
  const model::Bounds& all = exterior_.radiators;
  for (int axis = 0; axis < 3 && !all.empty(); ++axis) {
    // A face on a mesh line belongs to the cell inside it, at either end.
    const int first = mesh.cell_at(axis, all.low[axis] + mesh.tolerance());
    const int last = mesh.cell_at(axis, all.high[axis] - mesh.tolerance());
    if (surface_.open[axis][0]) surface_.low[axis] = std::max(first - margin_cells, 0);
    if (surface_.open[axis][1]) surface_.high[axis] = std::min(last + 1 + margin_cells, mesh.cells(axis));
  }
}

std::vector<Phasor3> FarField::in_one_medium(const std::vector<deck::Vec3>& directions) const {
  const double k = wavenumber();
  const double eta = impedance();
  std::vector<deck::Vec3> wavevectors;
  wavevectors.reserve(directions.size());
  for (const deck::Vec3& radial : directions)
    wavevectors.push_back({k * radial[0], k * radial[1], k * radial[2]});
  const std::vector<CurrentIntegrals> integrals = radiation_integrals(solution_, surface_, wavevectors);
  std::vector<Phasor3> fields(directions.size());
  for (std::size_t i = 0; i < directions.size(); ++i) {
    const auto& [electric, magnetic] = integrals[i];
    const deck::Vec3& radial = directions[i];
    const Phasor outwards = projected(electric, radial);
    for (int c = 0; c < 3; ++c) {
      const int a = (c + 1) % 3;
      const int b = (c + 2) % 3;
      const Phasor sum =
          eta * (electric[c] - outwards * radial[c]) + magnetic[a] * radial[b] - magnetic[b] * radial[a];
      fields[i][c] = k / (4 * std::numbers::pi) * Phasor(sum.imag(), -sum.real());
    }
  }
  return fields;
}

std::vector<Phasor3> FarField::with_images(const std::vector<deck::Vec3>& directions, int end) const {
  std::vector<Phasor3> fields(directions.size());
  if (exterior_.layered() && !lets_out(end)) return fields;
  const std::size_t images = std::size_t{1} << walls_.size();
  std::vector<std::size_t> visible;
  std::vector<deck::Vec3> mirrored;
  for (std::size_t i = 0; i < directions.size(); ++i) {
    const auto hides = [&](const Wall& wall) {
      return !wall.symmetry && directions[i][wall.axis] * (wall.end - 0.5) > 0;
    };
    if (std::ranges::any_of(walls_, hides)) continue;
    visible.push_back(i);
    // An image radiates as the model does in the mirrored direction.
    for (std::size_t image = 0; image < images; ++image) {
      deck::Vec3& direction = mirrored.emplace_back(directions[i]);
      for (std::size_t n = 0; n < walls_.size(); ++n) direction[walls_[n].axis] *= image >> n & 1 ? -1 : 1;
    }
  }
  const std::vector<Phasor3> direct =
      exterior_.layered() ? HalfSpace(solution_, surface_, end).far_field(mirrored) : in_one_medium(mirrored);
  const double k = wavenumber_in(end);
  for (auto next = direct.begin(); const std::size_t i : visible) {
    for (std::size_t image = 0; image < images; ++image) {
      Phasor3 field = *next++;
      for (std::size_t n = 0; n < walls_.size(); ++n) {
        if (!(image >> n & 1)) continue;
        const Wall& wall = walls_[n];
        const Phasor shift = std::polar(1.0, 2 * k * directions[i][wall.axis] * wall.position);
        for (int c = 0; c < 3; ++c) field[c] *= (c == wall.axis) == wall.electric ? shift : -shift;
      }
      for (int c = 0; c < 3; ++c) fields[i][c] += field[c];
    }
  }
  return fields;
}

std::vector<FarFieldSample> FarField::at(const std::vector<deck::Angles>& directions) const {
  std::vector<FarFieldSample> samples;
  std::vector<model::Spherical> frames;
  samples.reserve(directions.size());
  frames.reserve(directions.size());
  for (const auto& [theta, phi] : directions) {
    samples.push_back({theta, phi});
    frames.push_back(model::spherical(theta, phi));
  }
  const bool layered = exterior_.layered();
  for (int end = layered ? 0 : 1; end < 2; ++end) {
    std::vector<std::size_t> chosen;
    std::vector<deck::Vec3> radials;
    for (std::size_t i = 0; i < frames.size(); ++i) {
      if (layered && frames[i].radial[exterior_.axis] * (end - 0.5) < 0) continue;
      chosen.push_back(i);
      radials.push_back(frames[i].radial);
    }
    const std::vector<Phasor3> fields = with_images(radials, end);
    const double admittance_ratio = layered && lets_out(end) ? impedance() / impedance_in(end) : 1;
    for (auto field = fields.begin(); const std::size_t i : chosen) {
      const FarFieldSample sample{samples[i].theta, samples[i].phi, projected(*field, frames[i].theta),
                                  projected(*field, frames[i].phi), admittance_ratio};
      // The horizon belongs to both half spaces, and has the field of the stronger.
      if (!(sample.intensity() < samples[i].intensity())) samples[i] = sample;
      ++field;
    }
  }
  return samples;
}

deck::Vec3 FarField::extent() const {
  const model::Bounds box{solution_.mesh().position(surface_.low), solution_.mesh().position(surface_.high)};
  deck::Vec3 sizes{box.size(0), box.size(1), box.size(2)};
  for (const Wall& wall : walls_) sizes[wall.axis] *= 2;
  // Layers make images too.
  if (exterior_.layered()) sizes[exterior_.axis] = 2 * solution_.mesh().bounds().size(exterior_.axis);
  return sizes;
}

bool FarField::has_images(int axis) const {
  const model::Mesh& mesh = solution_.mesh();
  return mesh.reflects(axis, 0) || mesh.reflects(axis, 1) || (exterior_.layered() && axis == exterior_.axis);
}

deck::Vec3 FarField::aperture() const {
  const double k = lets_out(1 - reference_end_) ? std::max(wavenumber_in(0), wavenumber_in(1)) : wavenumber();
  deck::Vec3 phases = extent();
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_images(axis) && !exterior_.radiators.empty())
      phases[axis] = std::min(phases[axis], exterior_.radiators.size(axis));
    phases[axis] *= k;
  }
  return phases;
}

std::vector<double> FarField::ring_integrals(const std::vector<double>& angles, int end) const {
  const int axis = exterior_.axis;
  const auto [u, v] = deck::axes_across(axis);
  const double width = wavenumber_in(end) * std::hypot(extent()[u], extent()[v]);
  // The midpoint rule is exact for fewer harmonics than points. Whole quarters keep it so between walls.
  const auto points_at = [&](double angle) {
    return 4 * (3 + static_cast<int>(0.3 * width * std::sin(angle)));
  };
  std::vector<deck::Vec3> directions;
  for (const double angle : angles) {
    const int points = points_at(angle);
    for (int n = 0; n < points; ++n) {
      deck::Vec3& direction = directions.emplace_back();
      direction[axis] = end == 0 ? -std::cos(angle) : std::cos(angle);
      direction[u] = std::sin(angle) * std::cos(2 * std::numbers::pi * (n + 0.5) / points);
      direction[v] = std::sin(angle) * std::sin(2 * std::numbers::pi * (n + 0.5) / points);
    }
  }
  const std::vector<Phasor3> fields = with_images(directions, end);
  std::vector<double> rings;
  rings.reserve(angles.size());
  for (auto field = fields.begin(); const double angle : angles) {
    const int points = points_at(angle);
    double sum = 0;
    for (int n = 0; n < points; ++n, ++field) {
      for (const Phasor& component : *field) sum += std::norm(component);
    }
    rings.push_back(sum * 2 * std::numbers::pi * std::sin(angle) / points);
  }
  return rings;
}

double FarField::integrated_intensity() const {
  const deck::Vec3 sizes = extent();
  double sum = 0;
  for (int end = 0; end < 2; ++end) {
    if (!lets_out(end)) continue;
    // One panel for each lobe that the pattern can have.
    const int panels =
        4 + static_cast<int>(wavenumber_in(end) * std::hypot(sizes[0], sizes[1], sizes[2]) / 4);
    const auto rings = [&](const std::vector<double>& angles) { return ring_integrals(angles, end); };
    sum += impedance() / impedance_in(end) * integrate(rings, std::numbers::pi / 2 - 1e-9, panels);
  }
  return sum;
}

}  // namespace oth::analysis
