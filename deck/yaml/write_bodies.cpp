#include <algorithm>
#include <cmath>

#include "deck/yaml/names.hpp"
#include "deck/yaml/write.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

/// Adds the shape's key to a body's map.
struct ShapeWriter {
  FlowMap& body;
  const Description& deck;
  const Lengths& lengths;

  void operator()(const Box& box) const {
    const auto infinite = [](double limit) { return std::isinf(limit); };
    if (std::ranges::none_of(box.from, infinite) && std::ranges::none_of(box.to, infinite)) {
      body.add("box", FlowMap().add("from", lengths(box.from)).add("to", lengths(box.to)).text());
      return;
    }
    FlowMap layer;
    bool bounded = false;
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_limit = !infinite(box.from[axis]) || !infinite(box.to[axis]);
      bounded |= has_limit;
      if (has_limit || (axis == 2 && !bounded)) {
        layer.add(names::axes[axis], lengths(Interval{box.from[axis], box.to[axis]}));
      }
    }
    body.add("layer", layer.text());
  }

  void operator()(const Wire& wire) const {
    body.add("wire", FlowMap().add("points", lengths(wire.points)).text());
  }

  void operator()(const Ellipsoid& sphere) const {
    body.add("sphere",
             FlowMap().add("center", lengths(sphere.center)).add("radius", radii(sphere.radii)).text());
  }

  void operator()(const Cone& cone) const {
    FlowMap map;
    map.add("from", lengths(cone.from)).add("to", lengths(cone.to)).add("radius", radii(cone.radii));
    body.add("cylinder", map.text());
  }

  void operator()(const Prism& prism) const {
    FlowMap map;
    map.add("axis", names::axes[prism.axis]).add("range", lengths(prism.range));
    body.add("prism", map.add("polygon", lengths(prism.polygon)).text());
  }

  void operator()(const Frustum& frustum) const {
    FlowMap map;
    map.add("section", names::of(frustum.section, names::sections)).add("axis", names::axes[frustum.axis]);
    map.add("range", lengths(frustum.range)).add("center", lengths(frustum.center));
    body.add("frustum", map.add("widths", lengths(frustum.widths)).text());
  }

  void operator()(const Polyhedron& shape) const {
    body.add("stl", FlowMap().add("file", text_scalar(shape.file)).add("units", shape.units).text());
  }

  void operator()(const Voxels& voxels) const {
    FlowMap map;
    map.add("file", text_scalar(voxels.file)).add("dataset", text_scalar(voxels.dataset));
    map.add("from", lengths(voxels.box.from)).add("to", lengths(voxels.box.to));
    const auto name = [&](int material) {
      return material == transparent ? "null" : text_scalar(deck.materials[material].name);
    };
    if (!voxels.listed.empty()) map.add("materials", flow_list(voxels.listed, name));
    body.add("voxels", map.text());
  }

  template <std::size_t count>
  std::string radii(const std::array<double, count>& values) const {
    return std::ranges::count(values, values[0]) == count ? lengths(values[0]) : lengths(values);
  }
};

void write_poles(const Material& material, FlowMap& map) {
  const auto add = [&](std::string_view key, const auto& poles, auto write) {
    if (!poles.empty()) map.add(key, flow_list(poles, write));
  };
  add("debye", material.debye,
      [](const DebyePole& pole) { return FlowMap().add("delta", pole.delta).add("tau", pole.tau).text(); });
  add("drude", material.drude, [](const DrudePole& pole) {
    return FlowMap().add("plasma", pole.plasma).add("damping", pole.damping).text();
  });
  add("lorentz", material.lorentz, [](const LorentzPole& pole) {
    return FlowMap()
        .add("delta", pole.delta)
        .add("resonance", pole.resonance)
        .add("damping", pole.damping)
        .text();
  });
  if (const auto& terms = material.dispersion) {
    map.add("dispersion", FlowMap().add("a", terms->a).add("b", terms->b).add("c", terms->c).text());
  }
}

}  // namespace

std::string write_material(const Material& material, const Lengths& lengths) {
  FlowMap map;
  if (material.table.empty()) {
    map.add("eps", complex_scalar(material.eps));
  } else {
    const auto row = [&](const IndexSample& sample) {
      return "[" + lengths(sample.wavelength) + ", " + exact_text(sample.n) + ", " + exact_text(sample.k) +
             "]";
    };
    map.add("table", FlowMap().add("rows", flow_list(material.table, row)).text());
  }
  map.add("tan_delta", material.tan_delta).add("sigma", material.sigma);
  if (material.thickness) map.add("thickness", lengths(*material.thickness));
  map.add("mu", complex_scalar(material.mu)).add("sigma_m", material.sigma_m);
  write_poles(material, map);
  return map.text();
}

std::string write_body(const Body& body, const Description& deck, const Lengths& lengths) {
  FlowMap map;
  map.add("name", text_scalar(body.name));
  if (!std::holds_alternative<Voxels>(body.shape))
    map.add("material", text_scalar(deck.materials[body.material].name));
  std::visit(ShapeWriter{map, deck, lengths}, body.shape);
  if (body.max_cell) map.add("max_cell", lengths(*body.max_cell));
  if (body.repeat != Repeat()) {
    map.add("repeat", FlowMap()
                          .add("count", flow_list(body.repeat.count, exact_text))
                          .add("step", lengths(body.repeat.step))
                          .text());
  }
  return map.text();
}

}  // namespace oth::deck::yaml
