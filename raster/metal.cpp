#include "raster/metal.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "metal/map.hpp"
#include "metal/seams.hpp"
#include "raster/wall_gaps.hpp"

namespace oth::model {
namespace {

/// The nodes at which the columns of the lumped elements end.
std::vector<Point3> terminals_of(const Elements& elements, const Mesh& mesh) {
  std::vector<Point3> nodes;
  for (const Element& element : elements.lumped) {
    for (const Branch& branch : element.branches) {
      const int axis = branch.edge.axis;
      for (int end = 0; end < 2; ++end) {
        const Point3 node = stepped(branch.edge.at, axis, end);
        if (node[axis] ==
            mesh.nearest_node(axis, (end == 0 ? element.bounds.low : element.bounds.high)[axis]))
          nodes.push_back(node);
      }
    }
  }
  return nodes;
}

[[noreturn]] void refuse_metal(const metal::Fault& fault, const deck::Description& deck,
                               const Messages& messages) {
  const deck::Body& first = deck.bodies[fault.bodies[0]];
  const deck::Body& second = deck.bodies[fault.bodies[1]];
  if (fault.kind == metal::Fault::Kind::broken) {
    throw deck::DeckError(
        first.where,
        "a part of body " + quoted_name(first.name) + " at " + messages.point(fault.at) +
            " is narrower than its cells, and would vanish",
        "Refine the mesh there, with the body's max_cell or with lines, or draw that part as a wire");
  }
  const std::string subject = &first == &second
                                  ? "two copies of body " + quoted_name(first.name)
                                  : "bodies " + quoted_name(first.name) + " and " + quoted_name(second.name);
  throw deck::DeckError(
      second.where, subject + " do not touch, but the mesh joins their metal at " + messages.point(fault.at),
      "Refine the mesh in the gap, or make them touch");
}

/// Whether a plate is there for its resistance: it is of an alloy, or thin enough to have 0.1 ohm per square.
bool is_resistor(const metal::Part& part, const deck::Material& law) {
  constexpr double least_metal_sigma = 5e6;
  constexpr double least_metal_siemens = 10;
  if (!part.adds || !part.leaky || part.form != metal::Part::Form::plate) return false;
  return law.sigma < least_metal_sigma || part.siemens < least_metal_siemens;
}

void require_edges_in_films(const metal::Drawing& drawing, const deck::Description& deck, const Scene& scene,
                            const Mesh& mesh, const Messages& messages) {
  const auto resists = [&](int part) {
    return is_resistor(drawing[part], deck.materials[scene.substances[drawing[part].substance].material]);
  };
  const std::optional<metal::ShortedFilm> film = metal::find_shorted_film(drawing, mesh, resists);
  if (!film) return;
  const deck::Body& body = deck.bodies[drawing[film->part].body];
  throw deck::DeckError(body.where,
                        "body " + quoted_name(body.name) + " is a resistive film from " + "xyz"[film->axis] +
                            " = " + messages.length(film->range[0]) + " to " +
                            messages.length(film->range[1]) +
                            ", shorter than its cells, and the mesh joins the metal at its ends",
                        "Put mesh lines on both of its ends");
}

/// Collective. A rim reads the dielectric one plane away, which another rank may own.
void share_ghost_ids(Raster& raster) {
  if (!raster.slab.ranks().several()) return;
  const Index size = raster.map.layout().size();
  const Index plane = raster.map.layout().plane_stride();
  raster.edges.merge(raster.slab.ranks(), {raster.map.edges(), static_cast<std::size_t>(size)});
  Buffer<MaterialId> ids = raster.map.slabs().allocate<MaterialId>(Device::cpu());
  std::copy_n(raster.map.edges(), size, ids.data());
  raster.map.slabs().exchange_ghosts(ids);
  std::copy_n(ids.data() - plane, size + 2 * plane, raster.map.edges() - plane);
}

/// Turns a map of the metal into ids.
class MetalWriter {
 public:
  MetalWriter(Raster& raster, const metal::Map& map, const metal::Plies& plies,
              const std::vector<Substance>& substances, const Media& media)
      : raster_(raster),
        map_(map),
        plies_(plies),
        lattice_(map.lattice()),
        mesh_(lattice_.mesh),
        substances_(substances),
        media_(media) {}

  /// The weights come first, since they read the dielectrics that the metal then replaces.
  void write() {
    assign(raster_.map.edges(), ids_for(lattice_.edges, raster_.edges, &MetalWriter::weigh_edge));
    const NewIds leaky = ids_for(lattice_.leaks, raster_.edges, &MetalWriter::let_leak);
    fix_edges();
    assign(raster_.map.edges(), leaky);
    assign(raster_.map.faces(), ids_for(lattice_.faces, raster_.faces, &MetalWriter::weigh_face));
  }

 private:
  /// Places in the slab and their ids, by row of the lattice.
  using NewIds = std::vector<std::vector<std::pair<Index, MaterialId>>>;
  using NewMixtures = std::vector<std::pair<Edge, Mixture>>;
  using Conductors = decltype(Mixture::conductors);

  template <class Value>
  NewIds ids_for(const metal::SiteMap<Value>& sites, MixtureTable& table,
                 void (MetalWriter::*mix)(const Edge&, const Value&, NewMixtures&) const) {
    // The table moves as it grows, so the threads read a copy.
    before_ = table.mixtures();
    NewIds ids(sites.rows());
#pragma omp parallel
    {
      MixtureTable::Cache cache(table);
      NewMixtures mixtures;
#pragma omp for schedule(dynamic, 8)
      for (Index row = 0; row < sites.rows(); ++row) {
        mixtures.clear();
        sites.for_each_in_row(
            row, [&](const Edge& site, const Value& value) { (this->*mix)(site, value, mixtures); });
        ids[row].reserve(mixtures.size());
        for (const auto& [site, mixture] : mixtures)
          ids[row].emplace_back(raster_.slab.index(site), cache.id(mixture));
      }
    }
    return ids;
  }

  static void assign(MaterialId* ids, const NewIds& rows) {
    for (const auto& row : rows) {
      for (const auto& [index, id] : row) ids[index] = id;
    }
  }

  /// This rank's sites that take after one of the mesh: itself, and those in the PML beyond. What a surface
  /// does to the last cell does not go on across it.
  Box sites_after(const Edge& site, bool face, const Vec3& normal = {}) const {
    Box sites = Box::around(site.at);
    for (int axis = 0; axis < 3; ++axis) {
      const bool cell = (axis == site.axis) != face;
      if (mesh_.periodic(axis) || (cell && std::abs(normal[axis]) > geometry::length(normal) / 2)) continue;
      if (site.at[axis] == 0) sites.low[axis] = mesh_.first_site(axis);
      if (site.at[axis] == mesh_.cells(axis) - cell) sites.high[axis] = mesh_.end_site(axis);
    }
    return raster_.slab.share_of(sites);
  }

  double permittivity_at(const Edge& edge) const {
    const Edge stored = mesh_.wrapped(edge);
    return mesh_.stores(stored.at) ? media_.of(before_[raster_.id_of(stored)]).eps.real() : HUGE_VAL;
  }

  void weigh_edge(const Edge& edge, const metal::Weight& weight, NewMixtures& mixtures) const {
    for_each_site(sites_after(edge, false, weight.surfaces[0].normal), [&](const Point3& at) {
      Mixture mixture = before_[raster_.id_of({edge.axis, at})];
      mixture.open = Rounded(
          weight.open_among({edge.axis, at}, [this](const Edge& near) { return permittivity_at(near); }));
      mixtures.push_back({{edge.axis, at}, mixture});
    });
  }

  void let_leak(const Edge& edge, const metal::Leak& leak, NewMixtures& mixtures) const {
    Conductors conductors{};
    for (int count = 0; const metal::Leak& one : divided_at_seam(lattice_, edge, leak)) {
      if (count > 0 && one.filled == 0) continue;
      for (const Conductor& part : plies_.along(lattice_, edge, one))
        conductors[std::min(count++, Mixture::most_conductors - 1)] = part;
    }
    for_each_site(sites_after(edge, false), [&](const Point3& at) {
      Mixture mixture = before_[raster_.id_of({edge.axis, at})];
      mixture.conductors = conductors;
      mixtures.push_back({{edge.axis, at}, mixture});
    });
  }

  Conductors conductors_of(const Edge& face, const metal::Weight& weight) const {
    Conductors conductors{};
    // If there are too many, the least go.
    const auto add = [&](const Conductor& part) {
      Conductor& least = *std::ranges::min_element(conductors, {}, &Conductor::amount);
      const bool lossy = substances_[part.substance].conductor() || part.platings[0].substance != 0;
      if (lossy && least.amount < part.amount) least = part;
    };
    for (const metal::Surface& whole : weight.surfaces) {
      if (whole.skin == 0) continue;
      const std::vector<Conductor> plated =
          plies_.behind(lattice_, face, whole, map_.depth_behind(face, whole));
      std::ranges::for_each(plated, add);
      if (!plated.empty()) continue;
      for (const metal::Surface& surface : divided_at_seam(lattice_, face, whole)) {
        if (surface.skin == 0) continue;
        add({lattice_.drawing[surface.part].substance, Rounded(surface.skin),
             Rounded(map_.depth_behind(face, surface))});
      }
    }
    std::sort(conductors.begin(), conductors.end(), std::greater{});
    return conductors;
  }

  void weigh_face(const Edge& face, const metal::Weight& weight, NewMixtures& mixtures) const {
    const Conductors conductors = conductors_of(face, weight);
    for_each_site(sites_after(face, true, weight.surfaces[0].normal), [&](const Point3& at) {
      Mixture mixture = before_[raster_.map.faces()[raster_.slab.index({face.axis, at})]];
      mixture.open = Rounded(weight.open());
      mixture.conductors = conductors;
      mixtures.push_back({{face.axis, at}, mixture});
    });
  }

  void fix_edges() {
    metal::for_each_site_in_parallel(lattice_.window, [&](const Point3& node) {
      for (int axis = 0; axis < 3; ++axis) {
        if (!lattice_.is_metal({axis, node})) continue;
        for_each_site(sites_after({axis, node}, false), [&](const Point3& at) {
          raster_.map.edges()[raster_.slab.index({axis, at})] = fixed_edge;
        });
      }
    });
  }

  Raster& raster_;
  const metal::Map& map_;
  const metal::Plies& plies_;
  const metal::Lattice& lattice_;
  const Mesh& mesh_;
  const std::vector<Substance>& substances_;
  const Media& media_;
  /// Those of the edges or the faces, as the step in hand found them.
  std::vector<Mixture> before_;
};

}  // namespace

void place_metal(Raster& raster, const deck::Description& deck, const Mesh& mesh, const Scene& scene,
                 const Elements& elements, std::vector<char>& seen, const Messages& messages) {
  if (scene.metal_parts.empty()) return;
  require_gaps_to_walls(scene.metal_parts, elements, deck, mesh, messages);
  const Slab& slab = raster.slab;
  const metal::Map map(scene.metal_parts, mesh, slab.planes().first, slab.planes().end,
                       terminals_of(elements, mesh));
  if (const metal::Fault fault = std::ranges::min(slab.ranks().all_gather(map.fault()));
      fault != metal::Fault{})
    refuse_metal(fault, deck, messages);
  require_edges_in_films(map.lattice().drawing, deck, scene, mesh, messages);
  for (int part = 0; part < std::ssize(scene.metal_parts); ++part) {
    char& shows = seen[scene.metal_parts[part].body];
    shows = shows || map.shows(part);
  }

  if (!raster.map.magnetic() && slab.ranks().any(!map.lattice().faces.empty())) raster.map.add_faces();
  share_ghost_ids(raster);
  const Media media(deck, scene.substances, (deck.frequencies.front() + deck.frequencies.back()) / 2);
  const std::vector<int> alike = first_alike(deck.materials);
  std::vector<metal::Alloy> alloys;
  alloys.reserve(scene.substances.size());
  for (const Substance& substance : scene.substances)
    alloys.push_back({alike[substance.material], deck.materials[substance.material].sigma});
  MetalWriter(raster, map, metal::Plies(scene.plies, std::move(alloys)), scene.substances, media).write();
}

}  // namespace oth::model
