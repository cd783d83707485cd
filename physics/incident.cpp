#include "physics/incident.hpp"

#include <limits>

#include "physics/layered_wave.hpp"
#include "raster/averaging.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

constexpr Phasor imaginary_unit{0, 1};

template <class A, class B>
auto cross_product(const std::array<A, 3>& a, const std::array<B, 3>& b) {
  return std::array{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The flux of a wave on the grid, as a share of that of an exact wave with the same E.
Phasor grid_flux(Phasor normal_wavenumber, double width) {
  return std::sqrt(1.0 - normal_wavenumber * normal_wavenumber * (width * width / 4));
}

}  // namespace

LayerColumn layer_column(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                         const Illumination& wave) {
  Averager averager(deck, scene, mesh);
  std::vector<const Piece*> layers;
  layers.reserve(wave.layers.size());
  for (const Piece& layer : wave.layers) layers.push_back(&layer);
  std::array<Stretch, 3> box;
  for (int axis = 0; axis < 3; ++axis) box[axis] = stretch_at(mesh, axis, 0, false, false);
  const int along = (wave.axis + 1) % 3;
  LayerColumn column;
  for (const bool node : {false, true}) {
    for (int i = mesh.first_site(wave.axis) - 1; i <= mesh.end_site(wave.axis); ++i) {
      const int site = mesh.periodic(wave.axis) ? 0 : i;
      box[wave.axis] = stretch_at(mesh, wave.axis, site, node, deck.smoothing);
      column.edges[node].push_back(
          averager.average(box, node ? along : wave.axis, Scene::background, layers));
      column.faces[node].push_back(
          averager.average(box, node ? wave.axis : along, Scene::background, layers));
    }
  }
  return column;
}

Incident::Incident(const Mesh& mesh, const Illumination& wave, const LayerColumn& column, const Media& media,
                   double wavenumber, bool mesh_only)
    : mesh_(mesh), wave_(wave), k_(wavenumber), arrival_(media[wave.end_substance(wave.entry)]) {
  for (int node = 0; node < 2; ++node) {
    for (const Mixture& mixture : column.edges[node]) eps_[node].emplace_back(media.of(mixture).eps);
    for (const Mixture& mixture : column.faces[node]) mu_[node].emplace_back(media.of(mixture).mu);
  }
  for (int c = 0; c < 3; ++c) e_[c] = h_[c] = std::vector<Complex>(entries());
  fill_factors(mesh_only);
  if (wave.uniform() && !wave.on_grid) {
    fill_uniform();
  } else {
    add_polarisation(false, media);
    add_polarisation(true, media);
  }
}

void Incident::fill_factors(bool mesh_only) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool node : {false, true}) {
      for (int i = mesh_.first_site(axis) - 1; i <= mesh_.end_site(axis); ++i) {
        // The walls behind a PML hold the scattered field at zero.
        const auto margin = [&](int end) {
          return mesh_only ? 0 : std::max(mesh_.axes[axis].pml_cells(end) - node, 0);
        };
        const bool lit =
            mesh_.periodic(axis) || (i >= -margin(0) && i < mesh_.cells(axis) + node + margin(1));
        const double offset = (node ? mesh_.node(axis, i) : mesh_.centre(axis, i)) - wave_.origin[axis];
        const Phasor factor = axis == wave_.axis ? 1 : std::exp(-imaginary_unit * wavevector(axis) * offset);
        factors_[axis][node].emplace_back(lit ? factor : 0);
      }
    }
  }
}

std::array<Phasor3, 2> Incident::arriving_at(const Vec3& point) const {
  Phasor angle;
  for (int axis = 0; axis < 3; ++axis) angle += wavevector(axis) * (point[axis] - wave_.origin[axis]);
  const Phasor phase = std::exp(-imaginary_unit * angle);
  std::array<Phasor3, 2> fields{wave_.polarisation, cross_product(wave_.polarisation, wave_.from)};
  for (Phasor& e : fields[0]) e *= phase;
  for (Phasor& h : fields[1]) h *= phase * arrival_.index() / (arrival_.mu * deck::eta0);
  return fields;
}

void Incident::fill_uniform() {
  const int axis = wave_.axis;
  const auto at = [&](double position) {
    Vec3 point = wave_.origin;
    point[axis] = position;
    return arriving_at(point);
  };
  for (int i = mesh_.first_site(axis) - 1; i <= mesh_.end_site(axis); ++i) {
    const std::array fields{at(mesh_.centre(axis, i)), at(mesh_.node(axis, i))};
    for (int c = 0; c < 3; ++c) {
      e_[c][entry_of(i)] = fields[c != axis][0][c];
      h_[c][entry_of(i)] = fields[c == axis][1][c];
    }
  }
  const int exit = 1 - wave_.entry;
  leaving_[exit] = at(mesh_.node(axis, exit * mesh_.cells(axis)))[0];
  leaving_[exit][axis] = 0;
}

Phasor Incident::grid_lag(double from, double to, Phasor normal_wavenumber) const {
  const int axis = wave_.axis;
  Phasor lag;
  for (int cell = mesh_.first_site(axis); cell < mesh_.end_site(axis); ++cell) {
    const double inside = std::min(std::max(from, to), mesh_.node(axis, cell + 1)) -
                          std::max(std::min(from, to), mesh_.node(axis, cell));
    const double half_angle = normal_wavenumber.real() * mesh_.width(axis, cell) / 2;
    if (inside <= 0 || std::abs(half_angle) >= 1) continue;
    lag += 2 * (std::asin(half_angle) - half_angle) * inside / mesh_.width(axis, cell);
  }
  return lag;
}

Phasor Incident::grid_correction(int end, Phasor normal_wavenumber) const {
  const int axis = wave_.axis;
  const double width = mesh_.width(axis, end * (mesh_.cells(axis) - 1));
  const Phasor lag =
      grid_lag(wave_.occupied[end], mesh_.node(axis, end * mesh_.cells(axis)), normal_wavenumber);
  return std::sqrt(grid_flux(normal_wavenumber, width).real()) * std::exp(imaginary_unit * lag);
}

void Incident::add_polarisation(bool transverse_magnetic, const Media& media) {
  const int axis = wave_.axis;
  const int step = wave_.entry == 0 ? 1 : -1;
  const auto [u, v] = deck::axes_across(axis);
  const double sine = std::hypot(wave_.from[u], wave_.from[v]);
  // A right-handed frame: along the layers in the plane of incidence, across that plane, and forwards.
  Vec3 forward{};
  Vec3 lateral{};
  forward[axis] = step;
  lateral[u] = sine > 0 ? -wave_.from[u] / sine : 1;
  lateral[v] = sine > 0 ? -wave_.from[v] / sine : 0;
  const Vec3 e_unit = transverse_magnetic ? lateral : cross_product(forward, lateral);
  const Vec3 h_unit = cross_product(forward, e_unit);
  const Phasor lateral_wavenumber = k_ * arrival_.index() * sine;
  WaveLine line(transverse_magnetic, k_, lateral_wavenumber);

  const std::array ends{mesh_.first_site(axis), mesh_.end_site(axis) - 1};
  const int exit = 1 - wave_.entry;
  const int first = ends[wave_.entry];
  const int last = wave_.floor.value_or(ends[exit]);
  const auto value = [&](const std::vector<Complex>& table, int i) { return to_std(table[entry_of(i)]); };
  const auto add_exact = [&](double from, double to) {
    std::vector<double> stops{from, to};
    for (const double face : wave_.interfaces) {
      if ((face - from) * (face - to) < 0) stops.push_back(face);
    }
    std::ranges::sort(stops, {}, [&](double position) { return step * position; });
    for (std::size_t i = 0; i + 1 < stops.size(); ++i) {
      line.add_exact(media[wave_.substance_at((stops[i] + stops[i + 1]) / 2)],
                     std::abs(stops[i + 1] - stops[i]));
    }
  };
  // The taps alternate: node, cell, node.
  line.add_tap();
  for (int node = first; node != last; node += step) {
    const int cell = std::min(node, node + step);
    if (wave_.on_grid) {
      const double half = mesh_.width(axis, cell) / 2;
      line.add_shunt(half * line.shunt(value(eps_[1], node), value(mu_[1], node)));
      line.add_tap();
      line.add_series(2 * half * line.series(value(mu_[0], cell), value(eps_[0], cell)));
      line.add_shunt(half * line.shunt(value(eps_[1], node + step), value(mu_[1], node + step)));
    } else {
      add_exact(mesh_.node(axis, node), mesh_.centre(axis, cell));
      line.add_tap();
      add_exact(mesh_.centre(axis, cell), mesh_.node(axis, node + step));
    }
    line.add_tap();
  }

  const auto end_wave = [&](int end) {
    const Medium& medium = media[wave_.end_substance(end)];
    WaveLine::State state = line.forward_wave(medium);
    const double width = mesh_.width(axis, end * (mesh_.cells(axis) - 1));
    if (wave_.on_grid) state.current *= grid_flux(line.normal_wavenumber(medium), width);
    return state;
  };
  const WaveLine::State wall = wave_.magnetic_floor ? WaveLine::State{1, 0} : WaveLine::State{0, 1};
  const std::vector<WaveLine::State> states =
      line.solve(end_wave(wave_.entry), wave_.floor ? wall : end_wave(exit));

  // On the grid the arriving wave is given its exact phase and power where it meets the first body.
  const Phasor normal = line.normal_wavenumber(arrival_);
  const auto arriving = [&](int node) {
    const double position = mesh_.node(axis, node);
    Phasor amplitude = std::exp(-imaginary_unit * wavevector(axis) * (position - wave_.origin[axis]));
    if (wave_.on_grid) {
      amplitude *= std::exp(imaginary_unit * grid_lag(position, wave_.occupied[wave_.entry], normal)) /
                   std::sqrt(grid_flux(normal, mesh_.width(axis, wave_.entry * (mesh_.cells(axis) - 1))));
    }
    return amplitude * (wave_.polarisation[u] * e_unit[u] + wave_.polarisation[v] * e_unit[v]);
  };
  const Phasor feed = arriving(first);
  for (int tap = 0; tap < std::ssize(states); ++tap) {
    const int node = first + step * (tap / 2);
    const int cell = std::min(node, node + step);
    const Phasor voltage = feed * states[tap].voltage;
    const Phasor current = feed * states[tap].current;
    if (tap % 2 == 1) {
      for (const int c : {u, v}) h_[c][entry_of(cell)] += current * h_unit[c] / deck::eta0;
      if (!transverse_magnetic || sine == 0) continue;
      e_[axis][entry_of(cell)] += -forward[axis] * lateral_wavenumber * current / (k_ * value(eps_[0], cell));
      continue;
    }
    for (const int c : {u, v}) e_[c][entry_of(node)] += voltage * e_unit[c];
    if (!transverse_magnetic) {
      h_[axis][entry_of(node)] +=
          forward[axis] * lateral_wavenumber * voltage / (k_ * value(mu_[1], node) * deck::eta0);
    }
    for (int end = 0; end < 2; ++end) {
      if (node != end * mesh_.cells(axis)) continue;
      for (const int c : {u, v})
        leaving_[end][c] += (voltage - (end == wave_.entry ? arriving(node) : 0)) * e_unit[c];
    }
  }
  if (!wave_.floor || wave_.magnetic_floor) return;
  const double dual_width = mesh_.axes[axis].dual_width(last - mesh_.first_site(axis));
  const Phasor sheet_current = feed * states[states.size() - 2].current / deck::eta0;
  for (const int c : {u, v}) floor_curl_[c] += sheet_current * e_unit[c] / dual_width;
}

Incident::OnDevice Incident::on(const Device& device) const {
  TablePack pack;
  IncidentView view{.axis = wave_.axis,
                    .floor = wave_.floor.value_or(std::numeric_limits<int>::min()),
                    .floor_curl = floor_curl_};
  std::vector<std::pair<const Complex**, Index>> places;
  const auto add = [&](const Complex*& pointer, const std::vector<Complex>& table, int axis) {
    places.emplace_back(&pointer, pack.add(table, 1 - mesh_.first_site(axis)));
  };
  for (int c = 0; c < 3; ++c) {
    for (int node = 0; node < 2; ++node) add(view.factors[c][node], factors_[c][node], c);
    add(view.e_profile[c], e_[c], wave_.axis);
    add(view.h_profile[c], h_[c], wave_.axis);
  }
  for (int node = 0; node < 2; ++node) {
    add(view.eps_profile[node], eps_[node], wave_.axis);
    add(view.mu_profile[node], mu_[node], wave_.axis);
  }
  Vector storage = pack.upload(device);
  for (const auto& [pointer, start] : places) *pointer = storage.data() + start;
  return {std::move(storage), view};
}

}  // namespace oth::model
