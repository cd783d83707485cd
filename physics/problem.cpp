#include "physics/problem.hpp"

#include <bit>

#include "deck/conventions.hpp"
#include "physics/beam.hpp"
#include "physics/distant_pml.hpp"
#include "physics/grazing_orders.hpp"
#include "physics/guide_pml.hpp"
#include "physics/in_parallel.hpp"
#include "physics/source.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/raster.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

/// Keeps a boundary finite where a permittivity passes through zero.
Complex nonzero_index(const model::Medium& medium) {
  return std::abs(medium.index()) < 1e-3 ? Complex{1e-3} : medium.index();
}

/// A Mur face is made for the medium that covers most of it. A PML is made for the fastest that covers a
/// fair part, and absorbs the others more strongly.
Complex absorbed_index(const model::Raster& raster, const model::Media& media, Boundary boundary, int axis,
                       int end) {
  const std::vector<model::Raster::Patch>& patches = raster.patches[axis][end];
  if (patches.empty()) return 1;
  const auto index = [&](const auto& patch) {
    return nonzero_index(media.at_boundary(raster.edges[patch.id]));
  };
  if (boundary == Boundary::mur) return index(patches[0]);
  double least = magnitude(index(patches[0]));
  for (const auto& patch : patches) {
    if (patch.area > 0.1 * patches[0].area) least = std::min(least, magnitude(index(patch)));
  }
  return std::max(least, 0.1);
}

/// OpenFDTD's Mur condition is not symmetric where two media share a face. In the static limit it ends a
/// strip line in the admittance <eps> / <n>, and the symmetric form in <n>, with means over the line's field.
/// This is the factor on the substrate's admittance that makes up the difference.
Complex strip_line_correction(Complex substrate, Complex cover) {
  constexpr double filling = 0.8;  // Any microstrip has from 0.5 to 1 of its field in the substrate.
  const Complex step = substrate - cover;
  return 1 + (1 - filling) * step * step / (substrate * (cover + filling * step));
}

/// A Mur face's dual width is made for one index. This factor on an edge's permittivity gives it that of its
/// own. Where two faces meet, each accounts for half of the edge's curl.
Complex mur_factor(const Problem& problem, const model::Mixture& mixture) {
  const model::Mesh& mesh = problem.model().mesh();
  const Complex reach{0, -1 / problem.system().wavenumber};
  Complex excess;
  for (int face = 0; face < 6; ++face) {
    if (!(mixture.mur_faces >> face & 1)) continue;
    const Complex made_for = problem.boundary_index(face / 2, face % 2);
    Complex own = nonzero_index(problem.media().at_boundary(mixture));
    if (own == made_for) continue;
    if (problem.model().raster().ends_openfdtd_strip[face] && own.re > made_for.re) {
      own = own / strip_line_correction(own, made_for);
    }
    const double half = mesh.width(face / 2, face % 2 * (mesh.cells(face / 2) - 1)) / 2;
    excess += (half + reach / own) / (half + reach / made_for) - 1;
  }
  return 1 + excess / std::max(std::popcount(mixture.mur_faces), 1);
}

/// A PML absorbs by the cosine of a wave's angle, so that of a periodic cell is made for the specular order.
double specular_cosine(const model::Incident& incident, double index) {
  const double normal = incident.wave().from[incident.wave().axis];
  const double sine_square = std::norm(incident.arrival_medium().index() / index) * (1 - normal * normal);
  return sine_square < 1 ? std::max(std::sqrt(1 - sine_square), 0.1) : 1;
}

void require_finite_media(const Model& model, const model::Media& media, double hz) {
  for (int index = 0; const model::Substance& substance : model.scene().substances) {
    const model::Medium& medium = media[index++];
    if (is_finite(medium.eps) && is_finite(1 / Complex(medium.mu))) continue;
    const deck::Material& material = model.description().materials[substance.material];
    throw deck::DeckError(
        material.where,
        "material " + model::quoted_name(material.name) + " is singular at " + model::frequency_text(hz),
        "Give its pole some damping");
  }
}

}  // namespace

Problem::Problem(const Model& model, double hz)
    : model_(&model),
      hz_(hz),
      media_(std::make_unique<model::Media>(model.description(), model.scene().substances, hz)) {
  require_finite_media(model, *media_, hz);
  system_.wavenumber = model::vacuum_wavenumber(hz);
  system_.map = &model.raster().map;
  if (model.illumination()) {
    incident_ = std::make_unique<model::Incident>(model.mesh(), *model.illumination(), model.column(),
                                                  *media_, system_.wavenumber,
                                                  !conventions(model.description()).wave_lights_pml);
  }
  solve_modes();
  build_grid();
  model::move_pml_away(model.description(), model.mesh(), hz, system_.grid);
  model::fit_pml_to_guides(*this, system_.grid);
  build_table();
  for (const model::wires::Cluster& cluster : model.wires()) wires_.emplace_back(*this, cluster, system_);
  const deck::Description& deck = model.description();
  if (deck.beam) beam_ = beam_currents(deck, model.scene(), model.mesh(), model.exterior(), hz);
  for (int index = 0; index < model.first_eigenmode() + deck.eigenmodes.has_value(); ++index) {
    sources_.push_back(std::make_unique<model::Source>(*this, index));
  }
}

Problem::~Problem() = default;

const Excitation& Problem::excitation(int index) const { return source(index); }

const Axis& Problem::axis(int axis) const { return system_.grid.axes[model_->mesh().solver_axis(axis)]; }

Complex Problem::edge_scale(const model::Edge& edge) const {
  const model::Mesh& mesh = model_->mesh();
  return system_.grid.edge_scale(mesh.solver_axis(edge.axis), mesh.solver_site(edge.at));
}

Complex Problem::voltage_share(const model::Branch& branch) const {
  Complex share = branch.width_share;
  for (int a = 0; a < 3; ++a) share *= 1 + branch.wrapped[a] * (axis(a).phase - 1);
  return share;
}

const model::PortWave& Problem::wave(int guide) const { return waves_.at(guide); }

void Problem::solve_modes() {
  const std::vector<model::Guide>& guides = model_->guides();
  if (guides.empty()) return;
  waves_.resize(guides.size());
  const model::Dispersion dispersion(model_->description(), model_->scene().substances, hz_);
  model::in_parallel(guides.size(),
                     [&](std::size_t n) { waves_[n] = guides[n].wave(*media_, dispersion, hz_); });
}

void Problem::build_grid() {
  const model::Mesh& mesh = model_->mesh();
  for (int rank = 0; rank < 3; ++rank) {
    const int axis = mesh.user_axis(rank);
    std::array<Complex, 2> wavenumbers;
    for (int end = 0; end < 2; ++end) {
      boundary_indices_[axis][end] =
          absorbed_index(model_->raster(), *media_, mesh.end(axis, end), axis, end);
      wavenumbers[end] = system_.wavenumber * boundary_indices_[axis][end];
      if (mesh.end(axis, end) == Boundary::pml && incident_ && incident_->wave().periodic_cell) {
        wavenumbers[end] *= specular_cosine(*incident_, boundary_indices_[axis][end].re);
      }
    }
    const model::Phasor angle =
        incident_ && mesh.periodic(axis) ? incident_->wavevector(axis) * mesh.bounds().size(axis) : 0;
    if (std::abs(angle.imag()) > 1e-9) {
      throw deck::DeckError(
          model_->description().plane_wave->where,
          "the plane wave arrives in a lossy medium, so it decays along the periodic axis " +
              model::axis_name(axis),
          "Use normal incidence, or a lossless medium");
    }
    system_.grid.axes[rank] = make_axis(mesh.axes[axis], wavenumbers, std::polar(1.0, -angle.real()));
  }
  absorbs_grazing_orders_ = model::fit_to_grazing_orders(*this, system_.grid);
}

/// On one edge an element is a permittivity. Spread over several in that way, it would heat itself wherever
/// its voltage is uneven.
void Problem::add_elements() {
  const deck::Description& deck = model_->description();
  const model::Mesh& mesh = model_->mesh();
  const double k = system_.wavenumber;
  for (const model::Raster::Lumped& lumped : model_->raster().lumped) {
    const model::Element& element = model_->elements().lumped[lumped.element];
    const model::Branch& branch = element.branches[lumped.branch];
    const Complex strength = Complex{0, k * deck::eta0} * element.admittance(deck, hz_);
    const Complex length = mesh.length(branch.edge) / edge_scale(branch.edge);
    Complex& permittivity = true_permittivity_.emplace_back();
    mur_factors_.emplace_back(1);
    if (element.branches.size() == 1) {
      const bool keeps_vacuum = element.kind == model::Element::Kind::edge_load &&
                                deck.edge_loads[element.index].kind != deck::EdgeLoad::Kind::capacitor;
      permittivity = (keeps_vacuum ? 1 : 0) - strength * length * length / (k * k);
      continue;
    }
    if (strength == 0) continue;
    if (lumped.branch == 0) system_.circuits.push_back(Circuit({}, {1 / strength}));
    const Complex share = voltage_share(branch);
    system_.circuits.back().taps.push_back({0, mesh.solver_axis(branch.edge.axis),
                                            mesh.solver_site(branch.edge.at), conj(share) * length,
                                            share * length});
  }
}

void Problem::build_table() {
  const model::Raster& raster = model_->raster();
  bool has_tensors = false;
  for (MaterialId id = 0; id < raster.edges.size(); ++id) {
    const model::Mixture& mixture = raster.edges[id];
    true_permittivity_.emplace_back(media_->on_edge(mixture));
    mur_factors_.push_back(mur_factor(*this, mixture));
    if (const std::optional<CellTerm::Edge> tensor = media_->tensor_of(mixture)) {
      true_permittivity_.back() = tensor->mean;
      has_tensors = true;
    }
  }
  for (MaterialId id = 0; has_tensors && id < raster.edges.size(); ++id) {
    const Interface own = media_->in_cell_term(raster.edges[id]).interface;
    Interface& turned = system_.table.interfaces.emplace_back(own);
    for (int rank = 0; rank < 3; ++rank) turned.normal[rank] = own.normal[model_->mesh().user_axis(rank)];
  }
  add_elements();
  MaterialTable& table = system_.table;
  for (std::size_t id = 0; id < true_permittivity_.size(); ++id) {
    table.permittivity.push_back(true_permittivity_[id] * mur_factors_[id]);
    table.lumped.push_back(id >= raster.edges.size());
  }
  for (MaterialId id = 0; raster.map.magnetic() && id < raster.faces.size(); ++id) {
    table.inverse_permeability.push_back(1 / Complex(media_->on_face(raster.faces[id])));
  }
}

}  // namespace oth
