#include "physics/checks.hpp"

#include <algorithm>
#include <cmath>

#include "deck/conventions.hpp"
#include "mesh/conductors.hpp"
#include "physics/distant_pml.hpp"
#include "raster/mixture.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

constexpr double largest_step_in_width = 20;
constexpr double fewest_cells_per_wavelength = 8;
constexpr double smallest_size_in_wavelengths = 1e-4;
constexpr double largest_size_in_wavelengths = 100;
/// Of the side of a port.
constexpr double same_centre = 0.05;

void check_slivers(const deck::Description& deck, const Mesh& mesh, Messages& messages) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int cell = 0; cell < mesh.cells(axis); ++cell) {
      const double ratio =
          std::max(mesh.width(axis, cell - 1), mesh.width(axis, cell + 1)) / mesh.width(axis, cell);
      if (ratio <= largest_step_in_width) continue;
      messages.warn(
          "slivers", deck.mesh[axis].where,
          "the cell at " + axis_name(axis) + " = " + messages.length(mesh.node(axis, cell)) + " is " +
              number_text(ratio) +
              " times narrower than its neighbour, which slows the solve and costs accuracy. Merge its "
              "lines, or grade the mesh");
    }
  }
}

void check_size(const deck::Description& deck, const Mesh& mesh, Messages& messages, double lowest_hz) {
  const Bounds domain = mesh.bounds();
  const double size = domain.longest();
  const double wavelengths = size * lowest_hz / deck::speed_of_light;
  if (wavelengths > largest_size_in_wavelengths && conventions(deck).has_units && deck.units.metres == 1) {
    messages.warn("size", deck.where,
                  "the mesh is " + messages.length(size) + " across, " + number_text(wavelengths, 4) +
                      " wavelengths at " + frequency_text(lowest_hz) +
                      ". Without 'units', lengths are in metres");
  }
  if (wavelengths >= smallest_size_in_wavelengths) return;
  messages.warn("size", deck.where,
                "the mesh is " + messages.length(size) + " across, only " + number_text(wavelengths) +
                    " wavelengths at " + frequency_text(lowest_hz) +
                    ". Check the units: a bare frequency is in Hz");
}

std::optional<std::string> doubt_of_pml_distance(const deck::Description& deck, const Mesh& mesh, double hz) {
  const std::optional<double> wavelengths = too_near_pml(deck, mesh, hz);
  if (!wavelengths) return {};
  return "the PML is only " + number_text(*wavelengths, 2) + " wavelengths from the ports at " +
         frequency_text(hz) +
         ". So near, it gives a wrong radiation resistance: add growing cells round the model, or raise "
         "pml.cells";
}

std::optional<std::string> doubt_of_pml_profile(const deck::Description& deck) {
  const bool used = std::ranges::any_of(
      deck.boundary, [](const auto& ends) { return std::ranges::count(ends, deck::Boundary::pml) > 0; });
  const deck::Pml& pml = deck.pml;
  if (!used || (pml.cells >= 3 && pml.order >= 1 && pml.order <= 6 && pml.reflection <= 0.01)) return {};
  return "this PML reflects enough to spoil the results. Give it 3 cells or more, an order from 1 to 6 "
         "and a reflection of 0.01 or less";
}

/// Only the solve shows whether a circuit radiates, but a deck that asks for a pattern means it to.
void check_pml(const deck::Description& deck, const Mesh& mesh, Messages& messages) {
  if (const auto doubt = doubt_of_pml_profile(deck)) messages.warn("PML", deck.boundary_where, *doubt);
  const deck::Outputs& outputs = deck.outputs;
  if (!outputs.wants_far_field()) return;
  const double lowest_hz = (outputs.frequencies.empty() ? deck.frequencies : outputs.frequencies).front();
  if (const auto doubt = doubt_of_pml_distance(deck, mesh, lowest_hz))
    messages.warn("size", deck.where, *doubt);
}

/// Whether two ports are parallel, and have much the same centre seen along their axis.
bool in_one_guide(const WavePort& a, const WavePort& b) {
  return a.axis == b.axis && std::ranges::all_of(deck::axes_across(a.axis), [&](int axis) {
           return std::abs(a.bounds.centre()[axis] - b.bounds.centre()[axis]) <
                  same_centre * std::min(a.bounds.size(axis), b.bounds.size(axis));
         });
}

/// What lies behind a port is left out of its S-parameters, which is how a reversed direction shows.
void check_behind_port(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                       const Elements& elements, const WavePort& port, Messages& messages) {
  const int axis = port.axis;
  const auto ends_behind = [&](const Bounds& bounds) {
    const auto overlaps = [&](int across) {
      return bounds.low[across] < port.bounds.high[across] - mesh.tolerance() &&
             bounds.high[across] > port.bounds.low[across] + mesh.tolerance();
    };
    if (bounds.empty() || !std::ranges::all_of(deck::axes_across(axis), overlaps)) return false;
    const auto behind = [&](double at) {
      return port.sign * (port.bounds.low[axis] - at) > mesh.tolerance();
    };
    const int far = port.back_end();
    const std::array ends{bounds.low[axis], bounds.high[axis]};
    return behind(ends[1 - far]) || (behind(ends[far]) && !reaches(bounds, axis, far, mesh));
  };
  const auto warn = [&](const std::string& what) {
    messages.warn("what lies behind ports", port.where,
                  what + " behind port " + quoted_name(port.name) +
                      ", where the guide must run on unchanged. Does its direction point into the device?");
  };
  for (const WavePort& other : elements.waves) {
    const bool other_mode = other.sign == port.sign &&
                            !deck.ports[other.index].wave->asks_same_mode(*deck.ports[port.index].wave);
    if (other_mode || !ends_behind(other.bounds)) continue;
    if (!in_one_guide(port, other)) return warn("port " + quoted_name(other.name) + " lies");
    throw deck::DeckError(port.where,
                          "port " + quoted_name(other.name) + " lies behind port " + quoted_name(port.name) +
                              ", where the guide must run on unchanged",
                          "The direction of each port must point into the device");
  }
  for (std::size_t index = 0; index < deck.bodies.size(); ++index) {
    if (ends_behind(scene.body_bounds[index]))
      return warn("body " + quoted_name(deck.bodies[index].name) + " ends");
  }
}

/// The cells that must resolve a piece: all that it reaches, or in an opaque one those through which the
/// field enters it, along whichever axis has the finest.
struct DecidingCells {
  double clear = 0;
  double opaque = 0;

  void include(const Bounds& bounds, bool box, const Mesh& mesh) {
    const Bounds inside = bounds.clipped(mesh.bounds()).grown(-mesh.tolerance());
    if (inside.empty()) return;
    double widest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // One cell between two walls makes a 2-D model, in which nothing varies along that axis.
      if (mesh.cells(axis) == 1 && mesh.reflects(axis, 0) && mesh.reflects(axis, 1)) continue;
      const int last = mesh.cell_at(axis, inside.high[axis]);
      for (int cell = mesh.cell_at(axis, inside.low[axis]); cell <= last; ++cell)
        widest = std::max(widest, mesh.width(axis, cell));
    }
    double finest = widest;
    for (int axis = 0; axis < 3; ++axis) {
      double at_faces = 0;
      for (int end = 0; end < 2; ++end) {
        const double face = (end == 0 ? inside.low : inside.high)[axis];
        if (!reaches(bounds, axis, end, mesh)) at_faces = std::max(at_faces, mesh.width_at(axis, face));
      }
      if (!box) at_faces = std::max(at_faces, mesh.width_at(axis, inside.centre()[axis]));
      if (at_faces > 0) finest = std::min(finest, at_faces);
    }
    clear = std::max(clear, widest);
    opaque = std::max(opaque, finest);
  }
};

void check_resolution(const deck::Description& deck, const Scene& scene, const Mesh& mesh, Messages& messages,
                      const std::vector<double>& frequencies) {
  std::map<int, DecidingCells> by_material;
  by_material[deck.background].include(mesh.bounds(), true, mesh);
  for (const Piece& piece : scene.pieces) {
    const Substance& substance = scene.substances[piece.substance];
    if (!substance.metal) by_material[substance.material].include(piece.bounds, !piece.solid, mesh);
  }
  for (const auto& [index, cells] : by_material) {
    const deck::Material& material = deck.materials[index];
    if (material.pec || cells.clear == 0) continue;
    // A long sweep is sampled, from its top.
    std::pair<double, double> worst{HUGE_VAL, 0};
    for (auto i = std::ssize(frequencies) - 1; i >= 0; i -= 1 + std::ssize(frequencies) / 32) {
      const double hz = frequencies[i];
      const Phasor n = Medium{material.permittivity(hz), material.permeability(hz)}.index();
      const double cell = is_opaque(n) ? cells.opaque : cells.clear;
      worst = std::min(worst, {deck::speed_of_light / (hz * std::abs(n) * cell), hz});
    }
    if (worst.first >= fewest_cells_per_wavelength) continue;
    messages.warn("coarse meshes", material.where.file.empty() ? deck.where : material.where,
                  "the mesh has " + number_text(worst.first, 2) + " cells per wavelength in " +
                      quoted_name(material.name) + " at " + frequency_text(worst.second) +
                      ". Results need 10 or more: refine the mesh, or check the units");
  }
}

/// The guide of a wave port is meant to go on.
bool crosses_port_at(const Bounds& body, int axis, int end, const Elements& elements) {
  return std::ranges::any_of(elements.waves, [&](const WavePort& port) {
    return port.axis == axis && port.back_end() == end && !body.clipped(port.bounds).empty();
  });
}

void check_ends_in_pml(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                       const Elements& elements, Messages& messages) {
  for (std::size_t index = 0; index < deck.bodies.size(); ++index) {
    const deck::Body& body = deck.bodies[index];
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int end = face % 2;
      if (mesh.end(axis, end) != Boundary::pml || !reaches(scene.body_bounds[index], axis, end, mesh))
        continue;
      const Bounds drawn = scene.drawn_bounds[index];
      const double beyond =
          end == 0 ? mesh.lines[axis].front() - drawn.low[axis] : drawn.high[axis] - mesh.lines[axis].back();
      const double cells = beyond / mesh.width(axis, end * (mesh.cells(axis) - 1));
      if (cells < 0.01 || cells > deck.pml.cells - 0.01 ||
          crosses_port_at(drawn.grown(mesh.tolerance()), axis, end, elements))
        continue;
      messages.warn("bodies that end in the PML", body.where,
                    "body " + quoted_name(body.name) + " ends " + messages.length(beyond) +
                        " into the PML at " + face_name(axis, end) +
                        ". It is continued through the PML; widen the mesh if it should end");
    }
  }
}

void check_periodic_crossings(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                              Messages& messages) {
  for (std::size_t index = 0; index < deck.bodies.size(); ++index) {
    const Bounds& drawn = scene.drawn_bounds[index];
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int end = face % 2;
      if (!mesh.periodic(axis) || !reaches(drawn.grown(-mesh.width(axis, 0) / 100), axis, end, mesh) ||
          reaches(drawn, axis, 1 - end, mesh)) {
        continue;
      }
      messages.warn(
          "clipped bodies", deck.bodies[index].where,
          "body " + quoted_name(deck.bodies[index].name) + " is cut off at the periodic face " +
              face_name(axis, end) +
              ". The rest does not come back at the other side unless it is drawn there, as with 'repeat'");
    }
  }
}

void check_output_position(const deck::Description& deck, const Mesh& mesh, Messages& messages,
                           const deck::Location& where, int axis, double position) {
  const double slack = mesh.width_at(axis, position) / 100;
  if (position >= mesh.lines[axis].front() - slack && position <= mesh.lines[axis].back() + slack) return;
  const std::string fault =
      "the field at " + axis_name(axis) + " = " + messages.length(position) + " is outside the mesh";
  if (conventions(deck).strict) throw deck::DeckError(where, fault, "Move it, or widen the mesh");
  messages.warn("outputs", where, fault + ", and is taken at its end");
}

}  // namespace

std::optional<std::string> doubt_of_pml(const deck::Description& deck, const Mesh& mesh, double hz) {
  if (const auto doubt = doubt_of_pml_profile(deck)) return deck::located(deck.boundary_where, *doubt);
  if (const auto doubt = doubt_of_pml_distance(deck, mesh, hz)) return deck::located(deck.where, *doubt);
  return {};
}

std::vector<std::string> resolution_warnings(const deck::Description& deck, const Scene& scene,
                                             const Mesh& mesh, double hz) {
  Messages messages(deck.units);
  check_resolution(deck, scene, mesh, messages, {hz});
  return messages.warnings();
}

void check_model(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                 const Elements& elements, Messages& messages) {
  const std::vector<double> frequencies = deck.all_frequencies();
  check_slivers(deck, mesh, messages);
  check_size(deck, mesh, messages, frequencies.front());
  check_pml(deck, mesh, messages);
  for (const WavePort& port : elements.waves) check_behind_port(deck, scene, mesh, elements, port, messages);
  check_resolution(deck, scene, mesh, messages, frequencies);
  check_ends_in_pml(deck, scene, mesh, elements, messages);
  check_periodic_crossings(deck, scene, mesh, messages);
  for (const deck::FieldPlane& plane : deck.outputs.planes) {
    check_output_position(deck, mesh, messages, plane.where, plane.normal, plane.position);
  }
  for (const deck::FieldLine& line : deck.outputs.lines) {
    for (int i = 0; i < 2; ++i) {
      check_output_position(deck, mesh, messages, line.where, deck::axes_across(line.axis)[i],
                            line.position[i]);
    }
  }
}

}  // namespace oth::model
