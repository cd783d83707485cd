#include "physics/model.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "blas/profile.hpp"
#include "guides/arc.hpp"
#include "mesh/automatic.hpp"
#include "physics/beam.hpp"
#include "physics/checks.hpp"
#include "physics/exterior.hpp"
#include "physics/incident.hpp"
#include "physics/requests.hpp"
#include "physics/wave_port.hpp"
#include "raster/rasteriser.hpp"
#include "wires/wiring.hpp"

namespace oth {
namespace {

/// The fast solver wants the layers along its z, that axis not periodic, and the structure thin along it.
int outermost_axis(const model::Scene& scene, const model::Mesh& mesh) {
  if (const int axis = layer_axis(scene, mesh); axis >= 0) return axis;
  // The modes of the other two axes take the cube of their length to find.
  constexpr int many_cells = 500;
  for (int axis = 0; axis < 3; ++axis) {
    const int others = std::max(mesh.cells((axis + 1) % 3), mesh.cells((axis + 2) % 3));
    if (!mesh.periodic(axis) && mesh.cells(axis) > std::max(many_cells, 2 * others)) return axis;
  }
  model::Bounds structure = model::Bounds::nowhere();
  for (const model::Bounds& bounds : scene.body_bounds) structure = structure.joined(bounds);
  const auto planes = [&](int axis) {
    return mesh.nearest_node(axis, structure.high[axis]) - mesh.nearest_node(axis, structure.low[axis]) + 1;
  };
  int best = 2;
  for (int axis = 1; axis >= 0; --axis) {
    const bool much_thinner = !structure.empty() && 2 * planes(axis) < planes(best);
    if (!mesh.periodic(axis) && (mesh.periodic(best) || much_thinner)) best = axis;
  }
  return best;
}

}  // namespace

struct Model::Stages {
  model::Messages messages;
  model::Mesh mesh;
  model::Scene scene;
  model::Elements elements;
  std::optional<model::Illumination> illumination;
  model::Exterior exterior;
  std::optional<model::Raster> raster;
  model::LayerColumn column;
  std::vector<model::Guide> guides;
  std::vector<model::wires::Cluster> wires;

  /// `deck` has its mesh lines, and `parts` are those that the mesher has found, if it ran.
  Stages(const deck::Description& deck, std::optional<model::Parts> parts, model::Messages so_far)
      : messages(std::move(so_far)),
        mesh(deck),
        scene(model::rasteriser_of(deck).place_bodies(deck, mesh, std::move(parts), messages)),
        elements(place_elements(deck, scene, mesh, messages)) {
    mesh.outermost = outermost_axis(scene, mesh);
    if (deck.plane_wave)
      illumination =
          plan_illumination(deck, scene, mesh, !elements.lumped.empty() || !elements.waves.empty(), messages);
    check_model(deck, scene, mesh, elements, messages);
    check_requests(deck, scene, mesh);
    exterior = survey_exterior(deck, scene, mesh, elements, illumination ? &*illumination : nullptr);
    if (!deck.beam) return;
    // It is widest at one end of the band.
    const std::vector<double> band = deck.all_frequencies();
    for (const double hz : std::set{band.front(), band.back()})
      beam_currents(deck, scene, mesh, exterior, hz);
  }

  void find_guides(const deck::Description& deck) {
    for (const model::WavePort& port : elements.waves)
      require_arc(deck.ports[port.index], scene, mesh, port, messages);
    guides = model::find_guides(deck, scene, mesh, *raster, elements, messages);
    for (const model::Guide& guide : guides) {
      guide.require_little_radiation();
      check_requests(deck, guide);
    }
    for (const model::Guide& guide : guides) guide.shield_line(raster->map.edges());
    if (!guides.empty()) raster->map.close_boundaries();
  }
};

Model::Model(deck::Description description) : description_(std::move(description)) {
  model::Messages messages(description_.units);
  std::optional<model::Parts> parts = model::mesh_automatic_axes(description_, messages);
  stages_ = std::make_unique<Stages>(description_, std::move(parts), std::move(messages));
  warnings_ = stages_->messages.warnings();
  for (const deck::Port& port : description_.ports) source_names_.push_back(port.name);
  const bool currents = !elements().currents.empty();
  if (description_.plane_wave) {
    source_names_.emplace_back(currents ? "plane wave and currents" : "plane wave");
  } else if (currents || !description_.feeds.empty()) {
    source_names_.emplace_back(currents ? "currents" : "feeds");
  }
  if (description_.beam) {
    if (std::ranges::count(source_names_, "beam") > 0)
      throw deck::DeckError(description_.beam->where, "a port has the name of the beam", "Rename the port");
    source_names_.emplace_back("beam");
  }
  for (const deck::Drive& drive : description_.drives) {
    if (std::ranges::count(source_names_, drive.name) > 0) {
      throw deck::DeckError(drive.where,
                            "the drive " + model::quoted_name(drive.name) + " has the name of another source",
                            "Choose another");
    }
    source_names_.push_back(drive.name);
  }
}

Model::~Model() = default;
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;

std::string Model::source_name(int source) const {
  return source < first_eigenmode() ? source_names_.at(source)
                                    : "mode " + std::to_string(source - first_eigenmode() + 1);
}

const std::vector<double>& Model::lines(int axis) const { return mesh().lines.at(axis); }
Point3 Model::cells() const { return {mesh().cells(0), mesh().cells(1), mesh().cells(2)}; }
FieldLayout Model::layout() const { return layout_of(mesh().solver_axes()); }

bool Model::magnetic() const {
  return std::ranges::any_of(scene().substances, [&](const model::Substance& substance) {
    return description_.materials[substance.material].magnetic();
  });
}

void Model::rasterise(const Ranks& ranks) {
  if (stages_->raster) return;
  const TraceRange range("rasterise");
  stages_->raster.emplace(description_, mesh(), scene(), elements(), magnetic(), ranks, stages_->messages);
  if (illumination()) stages_->column = layer_column(description_, scene(), mesh(), *illumination());
  stages_->find_guides(description_);
  stages_->wires =
      model::wires::wire_up(description_, scene(), mesh(), elements(), raster(), stages_->messages);
  warnings_ = stages_->messages.warnings();
}

const Slabs& Model::slabs() const { return raster().map.slabs(); }
const model::Mesh& Model::mesh() const { return stages_->mesh; }
const model::Scene& Model::scene() const { return stages_->scene; }
const model::Elements& Model::elements() const { return stages_->elements; }
const model::Exterior& Model::exterior() const { return stages_->exterior; }

const model::LayerColumn& Model::column() const { return stages_->column; }
const std::vector<model::Guide>& Model::guides() const { return stages_->guides; }
const std::vector<model::wires::Cluster>& Model::wires() const { return stages_->wires; }

const model::Illumination* Model::illumination() const {
  return stages_->illumination ? &*stages_->illumination : nullptr;
}

const model::Raster& Model::raster() const {
  if (!stages_->raster) throw std::logic_error("the model is not rasterised");
  return *stages_->raster;
}

}  // namespace oth
