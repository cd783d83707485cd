#include "deck/yaml/write.hpp"

#include <utility>

#include "deck/conventions.hpp"
#include "deck/deck.hpp"
#include "deck/yaml/names.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

class DeckWriter {
 public:
  explicit DeckWriter(const Description& deck) : deck_(deck), lengths_(*find_unit(deck.units.name)) {}

  std::string write() && {
    line("format", std::to_string(format_version));
    line("title", text_scalar(deck_.title));
    line("units", deck_.units.name);
    line("rules", names::of(deck_.rules, names::rules));
    section("parameters", !deck_.parameters.empty(), &DeckWriter::parameters);
    line("frequency", flow_range(deck_.frequencies));
    line("sweep", deck_.adaptive_sweep ? FlowMap().add("adaptive", *deck_.adaptive_sweep).text() : "direct");
    section("mesh", true, &DeckWriter::mesh);
    boundary();
    section("materials", deck_.materials.size() > pec + 1 && !deck_.materials[pec + 1].from_voxels,
            &DeckWriter::materials);
    line("background", text_scalar(deck_.materials[deck_.background].name));
    list("geometry", deck_.bodies);
    sources();
    solver();
    section("outputs", true, &DeckWriter::outputs);
    return std::move(text_);
  }

 private:
  void line(std::string_view key, std::string_view value) {
    text_.append(indent_).append(key).append(value.empty() ? ":" : ": ").append(value).append("\n");
  }

  void section(std::string_view key, bool wanted, void (DeckWriter::*contents)()) {
    if (!wanted) return;
    line(key, "");
    indent_ = "  ";
    (this->*contents)();
    indent_ = "";
  }

  template <class Item>
  void items(const std::vector<Item>& values) {
    for (const Item& value : values) text_.append(indent_).append("  - ").append(item(value)).append("\n");
  }

  template <class Item>
  void list(std::string_view key, const std::vector<Item>& values) {
    if (!values.empty()) line(key, "");
    items(values);
  }

  void parameters() {
    for (const Parameter& parameter : deck_.parameters) {
      std::string value = complex_scalar({parameter.value, parameter.imaginary});
      if (!parameter.unit.empty()) {
        if (parameter.imaginary != 0) value.insert(0, 1, '(').push_back(')');
        value.append(" ").append(parameter.unit);
      }
      line(text_scalar(parameter.name), value);
    }
  }

  void mesh() {
    for (int axis = 0; axis < 3; ++axis) {
      const MeshAxis& mesh = deck_.mesh[axis];
      if (mesh.automatic()) continue;
      line(names::axes[axis], FlowMap()
                                  .add("lines", lengths_(mesh.lines))
                                  .add("cells", flow_list(mesh.cells, exact_text))
                                  .text());
    }
    if (deck_.has_automatic_axis()) {
      const AutomaticMesh& guide = deck_.automatic_mesh;
      line("cells_per_wavelength", exact_text(guide.cells_per_wavelength));
      line("max_ratio", exact_text(guide.max_ratio));
      if (guide.min_cell) line("min_cell", lengths_(*guide.min_cell));
      if (guide.region)
        line(
            "region",
            FlowMap().add("from", lengths_(guide.region->from)).add("to", lengths_(guide.region->to)).text());
    }
    if (conventions(deck_).averages_dielectrics) line("smoothing", boolean_scalar(deck_.smoothing));
  }

  void boundary() {
    const auto name = [](Boundary kind) { return names::of(kind, names::boundaries); };
    FlowMap faces;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [low, high] = deck_.boundary[axis];
      const std::string key(names::axes[axis]);
      if (low == high) {
        faces.add(key, name(low));
      } else {
        faces.add(key + "min", name(low)).add(key + "max", name(high));
      }
    }
    const Boundary first = deck_.boundary[0][0];
    const std::array ends{first, first};
    const bool uniform = first != Boundary::periodic && deck_.boundary == std::array{ends, ends, ends};
    // One word where possible, so that `-set boundary.all=...` is not outranked by the axes' own keys.
    line("boundary", uniform ? std::string(name(first)) : faces.text());
    const Pml& pml = deck_.pml;
    line("pml",
         FlowMap().add("cells", pml.cells).add("order", pml.order).add("reflection", pml.reflection).text());
  }

  void materials() {
    for (const Material& material : std::span(deck_.materials).subspan(pec + 1)) {
      if (!material.from_voxels) line(text_scalar(material.name), write_material(material, lengths_));
    }
  }

  void sources() {
    list("ports", deck_.ports);
    list("loads", deck_.loads);
    if (const auto& wave = deck_.plane_wave) {
      FlowMap map;
      map.add("from", angles({wave->theta, wave->phi}));
      line("plane_wave", map.add("polarization", names::of(wave->polarization, names::polarizations)).text());
    }
    if (!deck_.point_currents.empty() || !deck_.sheet_currents.empty()) line("currents", "");
    items(deck_.point_currents);
    items(deck_.sheet_currents);
    list("feeds", deck_.feeds);
    if (!deck_.feeds.empty()) line("feed_resistance", exact_text(deck_.feed_resistance));
    list("edge_loads", deck_.edge_loads);
  }

  void solver() {
    const SolverSettings& solver = deck_.solver;
    FlowMap map;
    map.add("method", names::of(solver.method, names::methods));
    map.add("preconditioner", names::of(solver.preconditioner, names::preconditioners));
    map.add("tolerance", solver.tolerance);
    if (solver.max_iterations) map.add("max_iterations", std::to_string(*solver.max_iterations));
    line("solver", map.text());
  }

  void outputs() {
    const Outputs& outputs = deck_.outputs;
    if (!outputs.frequencies.empty()) line("frequencies", flow_range(outputs.frequencies));
    if (const auto& grid = outputs.far_field) {
      line("far_field",
           FlowMap().add("theta", flow_range(grid->theta)).add("phi", flow_range(grid->phi)).text());
    }
    list("cuts", outputs.cuts);
    if (outputs.far_direction) line("far_direction", angles(*outputs.far_direction));
    list("probes", outputs.probes);
    list("lines", outputs.lines);
    list("planes", outputs.planes);
    line("volume", boolean_scalar(outputs.volume));
    if (outputs.orders)
      line("orders", FlowMap().add("reference", lengths_(outputs.orders->reference)).text());
    list("points", outputs.points);
    if (!outputs.points.empty()) line("propagation", direction_scalar(outputs.propagation));
    line("text_files", boolean_scalar(outputs.text_files));
    if (outputs.text_files || outputs.matching_loss)
      line("matching_loss", boolean_scalar(outputs.matching_loss));
    if (outputs.text_files || outputs.normalize_cuts)
      line("normalize_cuts", boolean_scalar(outputs.normalize_cuts));
    if (outputs.geometry_only) line("geometry_only", "true");
  }

  static std::string angles(const Angles& direction) {
    return FlowMap().add("theta", direction.theta).add("phi", direction.phi).text();
  }

  FlowMap placed(const std::string& name, Gap gap) const {
    if (gap.direction.sign < 0) std::swap(gap.from[gap.direction.axis], gap.to[gap.direction.axis]);
    FlowMap map;
    map.add("name", text_scalar(name)).add("from", lengths_(gap.from)).add("to", lengths_(gap.to));
    return map.add("direction", direction_scalar(gap.direction));
  }

  FlowMap placed(const EdgeSite& edge) const {
    return FlowMap().add("axis", names::axes[edge.axis]).add("at", lengths_(edge.at));
  }

  static FlowMap& field(FlowMap& map, const FieldComponent& component, bool incident) {
    return map.add("component", names::components[component.number()])
        .add("incident", boolean_scalar(incident));
  }

  std::string item(const Body& body) const { return write_body(body, deck_, lengths_); }

  std::string item(const Port& port) const {
    FlowMap map = placed(port.name, port.gap);
    if (port.wave)
      map.add("type", "wave").add("mode", port.wave->mode).add("deembed", lengths_(port.wave->deembed));
    if (port.wave && port.wave->target_index) map.add("target_index", *port.wave->target_index);
    if (!port.wave || port.wave->renormalize) map.add("impedance", port.impedance);
    return map.text();
  }

  std::string item(const Load& load) const {
    FlowMap map = placed(load.name, load.gap);
    if (load.r) map.add("r", *load.r);
    if (load.l) map.add("l", *load.l);
    if (load.c) map.add("c", *load.c);
    return map.add("circuit", names::of(load.circuit, names::circuits)).text();
  }

  std::string item(const PointCurrent& current) const {
    return FlowMap()
        .add("at", lengths_(current.at))
        .add("moment", flow_list(current.moment, complex_scalar))
        .text();
  }

  std::string item(const SheetCurrent& current) const {
    FlowMap map;
    map.add("from", lengths_(current.sheet.from)).add("to", lengths_(current.sheet.to));
    return map.add("density", flow_list(current.density, complex_scalar)).text();
  }

  std::string item(const Feed& feed) const {
    FlowMap map = placed(feed.edge);
    map.add("voltage", feed.voltage).add("phase", feed.phase).add("delay", feed.delay);
    return map.add("impedance", feed.impedance).text();
  }

  std::string item(const EdgeLoad& load) const {
    return placed(load.edge).add(names::of(load.kind, names::edge_load_kinds), load.value).text();
  }

  static std::string item(const FarFieldCut& cut) {
    FlowMap map;
    map.add("plane", names::of(cut.plane, names::cut_planes)).add("divisions", cut.divisions);
    if (cut.has_angle()) map.add("angle", cut.angle);
    return map.text();
  }

  std::string item(const Probe& probe) const { return lengths_(probe.at); }

  std::string item(const FieldLine& request) const {
    FlowMap map;
    map.add("axis", names::axes[request.axis]).add("at", lengths_(request.position));
    return field(map, request.component, request.incident).text();
  }

  std::string item(const FieldPlane& plane) const {
    FlowMap map;
    field(map.add(names::axes[plane.normal], lengths_(plane.position)), plane.component, plane.incident);
    if (plane.window) map.add("window", lengths_(*plane.window));
    return map.text();
  }

  std::string item(const VoltagePoint& point) const { return placed(point.edge).text(); }

  const Description& deck_;
  Lengths lengths_;
  std::string text_;
  std::string_view indent_;
};

}  // namespace
}  // namespace oth::deck::yaml

std::string oth::deck::to_yaml(const Description& deck) { return yaml::DeckWriter(deck).write(); }
