#include "raster/elements.hpp"

#include <algorithm>
#include <map>

#include "raster/interpolation.hpp"
#include "raster/rasteriser.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

std::complex<double> load_admittance(const deck::Load& load, double w) {
  using Value = std::complex<double>;
  if (load.circuit == deck::Load::Circuit::parallel) {
    return {load.r ? 1 / *load.r : 0, w * load.c.value_or(0) - (load.l ? 1 / (w * *load.l) : 0)};
  }
  const Value impedance{load.r.value_or(0), w * load.l.value_or(0) - (load.c ? 1 / (w * *load.c) : 0)};
  // A lossless series circuit may be exactly at resonance.
  constexpr double least_ohms = 1e-6;
  return std::abs(impedance) < least_ohms ? Value{0, 1 / least_ohms} : 1.0 / impedance;
}

/// How much of an interval each node, or each cell, stands for.
std::vector<Weight> overlaps(const Mesh& mesh, int axis, double from, double to, bool nodes) {
  std::vector<Weight> weights;
  for (int i = mesh.cell_at(axis, from); i <= mesh.cell_at(axis, to) + nodes; ++i) {
    const double low = nodes ? mesh.centre(axis, i - 1) : mesh.node(axis, i);
    const double high = nodes ? mesh.centre(axis, i) : mesh.node(axis, i + 1);
    const double length = std::min(high, to) - std::max(low, from);
    if (length > mesh.tolerance()) weights.push_back({i, length});
  }
  return weights;
}

class ElementPlacer {
 public:
  ElementPlacer(const deck::Description& deck, const Scene& scene, const Mesh& mesh, Messages& messages)
      : deck_(deck), scene_(scene), mesh_(mesh), messages_(messages) {}

  Elements place() {
    for (int i = 0; const deck::Port& port : deck_.ports) {
      port.wave ? place_wave_port(i, port)
                : place_gap({Element::Kind::port, i, port.name, port.where}, port.gap);
      ++i;
    }
    place_feeds();
    for (int i = 0; const deck::Load& load : deck_.loads) {
      place_gap({Element::Kind::load, i++, load.name, load.where}, load.gap);
    }
    place_edge_loads();
    for (const deck::PointCurrent& current : deck_.point_currents) place_point_current(current);
    for (const deck::SheetCurrent& current : deck_.sheet_currents) place_sheet_current(current);
    place_points();
    for (const deck::Probe& probe : deck_.outputs.probes)
      require_inside({probe.at, probe.at}, probe.where, "a probe");
    return std::move(elements_);
  }

 private:
  std::string outside_text(const Bounds& bounds, const std::string& what) const {
    return what + " at " +
           (bounds.flat_axes() == 3 ? messages_.point(bounds.low) : messages_.bounds(bounds)) +
           " is not inside the mesh, which spans " + messages_.bounds(mesh_.bounds());
  }

  bool inside(const Bounds& bounds) const {
    return mesh_.bounds().grown(1e3 * mesh_.tolerance()).contains(bounds);
  }

  void require_inside(const Bounds& bounds, const deck::Location& where, const std::string& what) const {
    if (!inside(bounds))
      throw deck::DeckError(where, outside_text(bounds, what), "Move it, or widen the mesh");
  }

  void add(Element element) {
    for (const Branch& branch : element.branches) {
      if (mesh_.in_pec_wall(branch.edge)) {
        throw deck::DeckError(element.where, element.subject() + " lies in a PEC wall, which shorts it",
                              "Move it a cell or more inwards");
      }
      const auto [entry, added] = owners_.try_emplace(branch.edge, element.subject());
      if (!added) {
        throw deck::DeckError(element.where, element.subject() + " shares a mesh edge with " + entry->second,
                              "Move them apart, or refine the mesh there");
      }
    }
    elements_.lumped.push_back(std::move(element));
  }

  void require_no_wire_along(const Element& element, const Rod& axis) const {
    for (const ThinWire& wire : scene_.wires) {
      const auto holds = [&](double place) { return wire.holds(axis.at(place), 0); };
      if (!std::ranges::all_of(std::array{0.01, 0.5, 0.99}, holds)) continue;
      throw deck::DeckError(element.where,
                            element.subject() + " is shorted by the wire " +
                                quoted_name(deck_.bodies[scene_.parts[wire.part].body].name),
                            "Make it a port or a load that is a line along the wire, or leave a gap for it");
    }
  }

  void place_gap(Element element, const deck::Gap& gap) {
    require_inside({gap.from, gap.to}, element.where, element.subject());
    element.line = gap_as_wire(gap, scene_.wires, scene_.parts);
    if (element.line) {
      element.bounds = element.line->bounds();
      return add(std::move(element));
    }
    require_no_wire_along(element, {gap.ends()});
    const int axis = gap.direction.axis;
    Snapper snapper(mesh_);
    Point3 from = snapper.node(gap.from);
    Point3 to = snapper.node(gap.to);
    if (from[axis] == to[axis]) {
      from[axis] = mesh_.cell_at(axis, (gap.from[axis] + gap.to[axis]) / 2);
      to[axis] = from[axis] + 1;
      snapper.record(axis, gap.from[axis], from[axis]);
      snapper.record(axis, gap.to[axis], to[axis]);
    }
    snapper.report(messages_, element.where, element.subject());
    element.sign = gap.direction.sign;
    element.bounds = {mesh_.position(from), mesh_.position(to)};

    std::array<std::vector<Weight>, 3> shares;
    for (int a = 0; a < 3; ++a) {
      shares[a] = {{from[a], 1}};
      if (from[a] == to[a]) continue;
      shares[a] = overlaps(mesh_, a, element.bounds.low[a], element.bounds.high[a], a != axis);
      for (Weight& share : shares[a]) share.weight /= element.bounds.size(a);
    }
    // On a periodic axis the first and the last column may be the same edges.
    std::map<Edge, Branch> branches;
    for_each_product(shares, [&](const Point3& at, const Vec3& share) {
      const Edge edge = mesh_.wrapped({axis, at});
      Branch& branch = branches.try_emplace(edge, Branch{edge, share[axis], 0}).first->second;
      const double width = share[(axis + 1) % 3] * share[(axis + 2) % 3];
      branch.width_share += width;
      for (int a = 0; a < 3; ++a) branch.wrapped[a] += edge.at[a] == at[a] ? 0 : width;
    });
    for (auto& [edge, branch] : branches) {
      for (double& part : branch.wrapped) part = branches.size() > 1 ? part / branch.width_share : 0;
      element.branches.push_back(branch);
    }
    add(std::move(element));
  }

  void place_wave_port(int index, const deck::Port& port) {
    const std::string what = "port " + quoted_name(port.name);
    const int axis = port.gap.direction.axis;
    const Bounds drawn{port.gap.from, port.gap.to};
    const Bounds within = drawn.clipped(mesh_.bounds().grown(1e3 * mesh_.tolerance()));
    if (within.empty()) require_inside(drawn, port.where, what);
    Snapper snapper(mesh_);
    WavePort wave{index,
                  port.name,
                  port.where,
                  axis,
                  port.gap.direction.sign,
                  snapper.node(axis, drawn.low[axis]),
                  snapper.node(drawn.low),
                  snapper.node(drawn.high)};
    snapper.report(messages_, port.where, what);
    wave.bounds = {mesh_.position(wave.low), mesh_.position(wave.high)};
    if (wave.bounds.flat_axes() > 1) {
      throw deck::DeckError(port.where, what + " is narrower than a cell", "Refine the mesh across it");
    }
    const int back = wave.back_end();
    const bool on_back = wave.plane == back * mesh_.cells(axis);
    if (wave.plane == (1 - back) * mesh_.cells(axis)) {
      throw deck::DeckError(port.where, what + " points out of the mesh",
                            "Its direction must point into the device");
    }
    if (!mesh_.absorbs(axis, back) ||
        (on_back && (mesh_.end(axis, back) == Boundary::mur || deck_.pml.cells < 2))) {
      throw deck::DeckError(port.where, what + " needs a PML behind it, at " + face_name(axis, back),
                            "Set that face of 'boundary' to pml");
    }
    for (const WavePort& other : elements_.waves) {
      if (other.low != wave.low || other.high != wave.high || other.sign != wave.sign ||
          !deck_.ports[other.index].wave->asks_same_mode(*port.wave))
        continue;
      throw deck::DeckError(port.where,
                            what + " is the same mode in the same place as port " + quoted_name(other.name));
    }
    elements_.waves.push_back(std::move(wave));
  }

  Edge nearest_edge(const deck::EdgeSite& site, const deck::Location& where, const std::string& what) const {
    require_inside({site.at, site.at}, where, what);
    Edge edge{site.axis};
    for (int axis = 0; axis < 3; ++axis) {
      edge.at[axis] = axis == site.axis ? mesh_.nearest_centre(axis, site.at[axis])
                                        : mesh_.nearest_node(axis, site.at[axis]);
    }
    return edge;
  }

  Element on_one_edge(Element::Kind kind, int index, const deck::EdgeSite& site,
                      const deck::Location& where) const {
    const std::string name = (kind == Element::Kind::feed ? "feed " : "load ") + std::to_string(index + 1);
    const Edge edge = nearest_edge(site, where, name);
    Element element{kind, index, name, where, 1, {{mesh_.wrapped(edge)}}, bounds_of(mesh_, edge)};
    require_no_wire_along(element, {{element.bounds.low, element.bounds.high}});
    return element;
  }

  void place_feeds() {
    for (int i = 0; const deck::Feed& feed : deck_.feeds)
      add(on_one_edge(Element::Kind::feed, i++, feed.edge, feed.where));
    if (!deck_.feeds.empty() &&
        std::ranges::all_of(deck_.feeds, [](const auto& feed) { return feed.voltage == 0; })) {
      throw deck::DeckError(deck_.feeds[0].where, "feed 1 has no voltage, and no other feed has",
                            "Give one a voltage");
    }
  }

  /// The last load on an edge wins, unless a feed or OpenFDTD's surface pass takes the edge.
  void place_edge_loads() {
    for (int i = static_cast<int>(deck_.edge_loads.size()) - 1; i >= 0; --i) {
      const deck::EdgeLoad& load = deck_.edge_loads[i];
      Element element = on_one_edge(Element::Kind::edge_load, i, load.edge, load.where);
      const Edge edge = element.branches[0].edge;
      const int spread = rasteriser_of(deck_).material_over_load(deck_, scene_, mesh_, load, edge);
      if (spread < 0 && !owners_.contains(edge)) {
        add(std::move(element));
        continue;
      }
      messages_.warn(
          "loads without effect", load.where,
          element.name + " has no effect: its edge is taken by " +
              (spread < 0 ? owners_[edge]
                          : "the face of " + quoted_name(deck_.materials[spread].name) + " beside it"));
    }
  }

  void add_current(Current current, const std::array<std::array<std::vector<Weight>, 3>, 3>& weights,
                   const deck::Phasor3& strength) {
    for (int c = 0; c < 3; ++c) {
      if (strength[c] == 0.0) continue;
      for_each_product(weights[c], [&](const Point3& at, const Vec3& weight) {
        const double share = weight[0] * weight[1] * weight[2];
        if (share != 0 && !mesh_.in_pec_wall({c, at}))
          current.edges.push_back({{c, at}, strength[c] * share});
      });
    }
    if (current.edges.empty()) {
      throw deck::DeckError(current.where, current.name + " drives no edge: a wall shorts it",
                            "Move it inwards");
    }
    elements_.currents.push_back(std::move(current));
  }

  std::string next_current_name() const { return "current " + std::to_string(elements_.currents.size() + 1); }

  /// With the weights of a probe, so that the two are reciprocal.
  void place_point_current(const deck::PointCurrent& source) {
    const Current current{next_current_name(), source.where, {}, {source.at, source.at}};
    require_inside(current.bounds, source.where, current.name);
    std::array<std::array<std::vector<Weight>, 3>, 3> weights;
    for (int c = 0; c < 3; ++c) {
      for (int axis = 0; axis < 3; ++axis) {
        weights[c][axis] = (axis == c ? cell_weights : node_weights)(mesh_, axis, source.at[axis]);
      }
    }
    add_current(current, weights, source.moment);
  }

  void place_sheet_current(const deck::SheetCurrent& source) {
    const Bounds& sheet = source.sheet;
    const Current current{next_current_name(), source.where, {}, sheet};
    require_inside(sheet, source.where, current.name);
    const Bounds within = sheet.clipped(mesh_.bounds());
    std::array<std::array<std::vector<Weight>, 3>, 3> weights;
    for (int c = 0; c < 3; ++c) {
      for (int axis = 0; axis < 3; ++axis) {
        weights[c][axis] = sheet.flat(axis)
                               ? node_weights(mesh_, axis, sheet.low[axis])
                               : overlaps(mesh_, axis, within.low[axis], within.high[axis], axis != c);
      }
    }
    add_current(current, weights, source.density);
  }

  void place_points() {
    for (const deck::VoltagePoint& point : deck_.outputs.points) {
      const std::string name = "point " + std::to_string(elements_.points.size() + 1);
      elements_.points.push_back(nearest_edge(point.edge, point.where, name));
    }
    if (elements_.points.empty()) return;
    const int axis = deck_.outputs.propagation.axis;
    const Edge& first = elements_.points[0];
    const deck::Location& where = deck_.outputs.points[0].where;
    const int at = first.at[axis];
    if (!mesh_.periodic(axis) && (at < 1 || at + 1 + (first.axis == axis) > mesh_.cells(axis))) {
      throw deck::DeckError(where, "point 1 needs a cell on either side along " + axis_name(axis),
                            "Move it inwards");
    }
    if (std::abs(mesh_.width(axis, at) / mesh_.width(axis, at - 1) - 1) > 0.01) {
      messages_.warn("points", where,
                     "the cells on either side of point 1 differ, which its S-parameters ignore");
    }
  }

  const deck::Description& deck_;
  const Scene& scene_;
  const Mesh& mesh_;
  Messages& messages_;
  Elements elements_;
  std::map<Edge, std::string> owners_;
};

}  // namespace

std::string Element::subject() const {
  if (kind == Kind::port) return "port " + quoted_name(name);
  return kind == Kind::load ? "load " + quoted_name(name) : name;
}

bool Element::ideal(const deck::Description& deck) const {
  if (kind != Kind::load) return kind == Kind::feed && deck.feed_resistance == 0;
  const deck::Load& load = deck.loads[index];
  return load.circuit == deck::Load::Circuit::series && !load.c && load.r.value_or(0) == 0 &&
         load.l.value_or(0) == 0;
}

std::complex<double> Element::admittance(const deck::Description& deck, double hz) const {
  const double w = deck::angular_frequency(hz);
  if (kind == Kind::port) return 1 / deck.ports[index].impedance;
  if (kind == Kind::feed) return 1 / deck.feed_resistance;
  if (kind == Kind::load) return load_admittance(deck.loads[index], w);
  const deck::EdgeLoad& load = deck.edge_loads[index];
  if (load.kind == deck::EdgeLoad::Kind::resistor) return 1 / load.value;
  return {0, load.kind == deck::EdgeLoad::Kind::capacitor ? w * load.value : -1 / (w * load.value)};
}

std::complex<double> Element::impedance(const deck::Description& deck, double hz) const {
  // A lossless parallel circuit may be exactly at resonance.
  constexpr double least_siemens = 1e-12;
  if (ideal(deck)) return 0;
  const std::complex<double> siemens = admittance(deck, hz);
  return std::abs(siemens) < least_siemens ? std::complex<double>{0, 1 / least_siemens} : 1.0 / siemens;
}

Elements place_elements(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                        Messages& messages) {
  return ElementPlacer(deck, scene, mesh, messages).place();
}

Bounds bounds_of(const Mesh& mesh, const Edge& edge) {
  Point3 end = edge.at;
  ++end[edge.axis];
  return {mesh.position(edge.at), mesh.position(end)};
}

}  // namespace oth::model
