#include "physics/illumination.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "deck/conventions.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

double sine_of(double degrees) {
  return std::remainder(degrees, 180) == 0 ? 0 : std::sin(degrees * deck::radians_per_degree);
}

bool satisfies_wall(const Illumination& wave, const Mesh& mesh, int axis, int end) {
  const double normal_share = std::norm(wave.polarisation[axis]);
  return wave.from[axis] == 0 &&
         (mesh.end(axis, end) == Boundary::pec ? 1 - normal_share : normal_share) < 1e-12;
}

int choose_stack_axis(const Illumination& wave, const Mesh& mesh, int of_layers) {
  if (of_layers >= 0) return of_layers;
  for (int axis = 2; axis >= 0; --axis) {
    for (int end = 0; end < 2; ++end) {
      if (mesh.reflects(axis, end) && !satisfies_wall(wave, mesh, axis, end)) return axis;
    }
  }
  for (int axis = 0; axis < 2; ++axis) {
    if (mesh.periodic((axis + 1) % 3) && mesh.periodic((axis + 2) % 3)) return axis;
  }
  return 2;
}

/// To OpenFDTD's incident field layers are scatterers. That cannot work for one that goes on for ever.
bool has_periodic_half_space(const Scene& scene, const Mesh& mesh) {
  const int axis = layer_axis(scene, mesh);
  return axis >= 0 && mesh.periodic((axis + 1) % 3) && mesh.periodic((axis + 2) % 3) &&
         std::ranges::any_of(scene.pieces, [&](const Piece& piece) {
           const bool at_end = reaches(piece.bounds, axis, 0, mesh) || reaches(piece.bounds, axis, 1, mesh);
           return at_end && !scene.substances[piece.substance].metal && is_layer(piece, axis, mesh);
         });
}

/// The first node on the wave's way that a whole plane of metal touches.
std::optional<int> first_metal_plane(const Illumination& wave, const Scene& scene, const Mesh& mesh) {
  const int axis = wave.axis;
  const std::vector<std::optional<int>> metal = metal_layers(scene, mesh, axis);
  const int last = 2 * mesh.cells(axis);
  for (int travelled = 0; travelled <= last; ++travelled) {
    if (metal[wave.entry == 0 ? travelled : last - travelled]) {
      return wave.entry == 0 ? travelled / 2 : mesh.cells(axis) - travelled / 2;
    }
  }
  return {};
}

std::array<double, 2> occupied_range(const Scene& scene, const Mesh& mesh, int axis) {
  const double low = mesh.lines[axis].front();
  const double high = mesh.lines[axis].back();
  std::array<double, 2> range{high, low};
  for (const Bounds& bounds : scene.body_bounds) {
    for (const double face : {bounds.low[axis], bounds.high[axis]}) {
      if (bounds.empty() || face <= low || face >= high) continue;
      range = {std::min(range[0], face), std::max(range[1], face)};
    }
  }
  return range[0] <= range[1] ? range : std::array{low, high};
}

/// The incident field is that of isotropic layers. Others can scatter it, if they stay clear of the open
/// sides.
void check_anisotropic_layers(const deck::Description& deck, const Scene& scene, const Mesh& mesh, int axis) {
  for (const Piece& piece : scene.pieces) {
    if (!is_anisotropic(deck, scene, piece) || !is_layer(piece, axis, mesh)) continue;
    for (int face = 0; face < 6; ++face) {
      if (!mesh.absorbs(face / 2, face % 2) || !reaches(piece.bounds, face / 2, face % 2, mesh)) continue;
      throw deck::DeckError(deck.bodies[piece.body].where,
                            "the plane wave falls on the anisotropic layer " +
                                quoted_name(deck.bodies[piece.body].name) + ", which goes on for ever at " +
                                face_name(face / 2, face % 2),
                            "End it inside the mesh, or make it a film in a periodic cell");
    }
  }
}

}  // namespace

Spherical spherical(double theta, double phi) {
  const double st = sine_of(theta);
  const double ct = sine_of(theta + 90);
  const double sp = sine_of(phi);
  const double cp = sine_of(phi + 90);
  return {{st * cp, st * sp, ct}, {ct * cp, ct * sp, -st}, {-sp, cp, 0}};
}

Phasor3 polarisation_of(deck::PlaneWave::Polarization kind, double theta_sign, const Spherical& frame) {
  using Kind = deck::PlaneWave::Polarization;
  Phasor theta = theta_sign;
  Phasor phi = 0;
  if (kind == Kind::phi) std::tie(theta, phi) = std::pair(0, 1);
  if (kind == Kind::rhcp || kind == Kind::lhcp) {
    // The wave runs along -r, about which theta and -phi are a right-handed pair.
    theta = 1 / std::numbers::sqrt2;
    phi = Phasor(0, kind == Kind::rhcp ? 1 : -1) * theta;
  }
  Phasor3 field;
  for (int c = 0; c < 3; ++c) field[c] = theta * frame.theta[c] + phi * frame.phi[c];
  return field;
}

Illumination plan_illumination(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                               bool has_elements, Messages& messages) {
  const deck::Location& where = deck.plane_wave->where;
  const deck::Conventions& rules = conventions(deck);
  const Spherical frame = spherical(deck.plane_wave->theta, deck.plane_wave->phi);
  Illumination wave{{},
                    frame.radial,
                    polarisation_of(deck.plane_wave->polarization, rules.theta_sign, frame),
                    rules.phase_from_centre ? mesh.bounds().centre() : Vec3{}};
  const bool layered = rules.endless_layers || has_periodic_half_space(scene, mesh);
  const int axis = wave.axis = choose_stack_axis(wave, mesh, layered ? layer_axis(scene, mesh) : -1);
  wave.entry = wave.from[axis] >= 0;

  const auto belongs = [&](const Piece& piece) {
    const bool fills = reaches(piece.bounds, axis, 0, mesh) && reaches(piece.bounds, axis, 1, mesh);
    return layered && is_layer(piece, axis, mesh) && (fills || !mesh.periodic(axis)) &&
           !is_anisotropic(deck, scene, piece);
  };
  check_anisotropic_layers(deck, scene, mesh, axis);
  std::ranges::copy_if(scene.pieces, std::back_inserter(wave.layers), belongs);
  wave.find_interfaces(scene, mesh);
  if (!mesh.periodic(axis)) wave.floor = first_metal_plane(wave, scene, mesh);

  for (int a = 0; a < 3; ++a) {
    for (int end = 0; end < 2; ++end) {
      if (!mesh.reflects(a, end)) continue;
      wave.mirrors[a][end] = satisfies_wall(wave, mesh, a, end);
      if (wave.mirrors[a][end]) continue;
      if (a != axis || end == wave.entry || wave.from[axis] == 0) {
        throw deck::DeckError(
            where, "the plane wave does not suit the wall at " + face_name(a, end),
            "It must arrive above a ground plane, and run along any other wall with E normal to "
            "PEC or tangential to PMC");
      }
      if (wave.floor) continue;
      wave.floor = end * mesh.cells(axis);
      wave.magnetic_floor = mesh.end(a, end) == Boundary::pmc;
    }
  }
  if (!wave.uniform() && wave.from[axis] == 0) {
    throw deck::DeckError(where, "the plane wave runs along the layers across " + axis_name(axis),
                          "Let it arrive from above or below them, or make them end inside the mesh");
  }
  if (wave.floor == wave.entry * mesh.cells(axis)) {
    throw deck::DeckError(where,
                          "the plane wave arrives at " + face_name(axis, wave.entry) + ", which metal covers",
                          "'from' is the direction that it comes from");
  }

  const bool bare = !has_elements && wave.layers.size() == scene.pieces.size() &&
                    std::ranges::all_of(scene.metal_steps, belongs, &MetalStep::snapped);
  wave.periodic_cell = mesh.periodic((axis + 1) % 3) && mesh.periodic((axis + 2) % 3) &&
                       !mesh.periodic(axis) && wave.from[axis] != 0;
  wave.on_grid = rules.wave_on_grid && wave.periodic_cell && !bare;
  wave.occupied = occupied_range(scene, mesh, axis);
  const bool mur = mesh.end(axis, 0) == Boundary::mur || mesh.end(axis, 1) == Boundary::mur;
  if (const double cosine = std::abs(wave.from[axis]); wave.periodic_cell && !bare && mur && cosine < 0.98) {
    const std::string fault = "at this angle a Mur boundary sends " +
                              number_text(100 * (1 - cosine) / (1 + cosine), 2) +
                              "% of the scattered field back into the cell";
    if (rules.strict) throw deck::DeckError(where, fault, "Use PML");
    messages.warn("boundaries", where, fault + ". Use PML");
  }
  return wave;
}

}  // namespace oth::model
