#include "mesh/parts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "geometry/disjoint_sets.hpp"
#include "mesh/conductors.hpp"
#include "mesh/messages.hpp"
#include "mesh/platings.hpp"

namespace oth::model {
namespace {

const Bounds everywhere = Bounds().grown(HUGE_VAL);

class PartLister {
 public:
  /// A box that spans the `domain` counts as a layer.
  PartLister(const deck::Description& deck, double slack, const Bounds& domain)
      : deck_(deck), domain_(domain) {
    for (const deck::Body& body : deck.bodies) copiers_.emplace_back(body.shape, slack);
    parts_.drawn.assign(deck.bodies.size(), Bounds::nowhere());
    parts_.family.resize(deck.bodies.size());
    parts_.plated.resize(deck.bodies.size());
    std::iota(parts_.family.begin(), parts_.family.end(), 0);
  }

  Parts list() {
    add_bodies(0, static_cast<int>(deck_.bodies.size()), 0, {});
    return std::move(parts_);
  }

 private:
  /// They share their first `depth` groups.
  void add_bodies(int first, int end, std::size_t depth, const geometry::Transform& outer) {
    for (int next = first; first < end; first = next) {
      const deck::Body& body = deck_.bodies[first];
      const bool grouped = body.groups.size() > depth;
      const auto is_member = [&](const deck::Body& other) {
        return grouped && other.groups.size() > depth &&
               other.groups[depth].number == body.groups[depth].number;
      };
      for (++next; next < end && is_member(deck_.bodies[next]);) ++next;
      const geometry::Placement& placement = grouped ? body.groups[depth].placement : body.placement;
      for (std::int64_t copy = 0; copy < placement.repeat.copies(); ++copy) {
        const geometry::Transform transform = outer.after(placement.transform(copy));
        grouped ? add_bodies(first, next, depth + 1, transform) : add_copy(first, transform);
      }
    }
  }

  /// The plane wave and the far field know only whole layers. So the layer is drawn whole, and what was there
  /// before is drawn again in its holes.
  bool add_pierced_layer(int body, const geometry::Transform& transform) {
    const auto pierced = pierced_layer(deck_.bodies[body].shape, transform, domain_);
    if (!pierced) return false;
    const Bounds& layer = pierced->layer->bounds();
    std::vector<Part> added{{pierced->layer, body, deck_.bodies[body].material}};
    for (const geometry::SolidPtr& hole : pierced->holes) added.push_back({hole, body, deck_.background});
    for (const Part& part : parts_.list) {
      const auto clears = [&](const geometry::SolidPtr& hole) {
        return geometry::overwrites(hole->bounds(), part.solid->bounds());
      };
      if (!clears(pierced->layer) || std::ranges::none_of(pierced->holes, clears)) continue;
      if (pierced->layer->is_sheet() && !is_foil_along(*pierced->layer, part)) continue;
      // Wires and foils are no longer what they were once they are cut up.
      if (pierced->layer->is_sheet() ? !part.solid->is_sheet()
                                     : is_metal(part) && part.solid->centre_line()) {
        check_not_lit(body, layer, part);
        return false;
      }
      for (const geometry::SolidPtr& rest : intersected(pierced->holes, {part.solid}))
        added.push_back({rest, part.body, part.material});
    }
    parts_.list.insert(parts_.list.end(), added.begin(), added.end());
    parts_.drawn[body] = parts_.drawn[body].joined(layer);
    return true;
  }

  bool is_metal(const Part& part) const {
    return counts_as_metal(deck_.materials[part.material], deck_.frequencies.back());
  }

  /// A flat hole cuts nothing else.
  bool is_foil_along(const geometry::Solid& sheet, const Part& part) const {
    const std::optional<geometry::Plate> plate = part.solid->plate();
    return is_metal(part) && plate && plate->normal == sheet.plate()->normal &&
           5 * plate->thickness() < part.solid->bounds().longest() && !part.solid->centre_line();
  }

  /// The wave would take it for a body that ends with the mesh.
  void check_not_lit(int body, const Bounds& layer, const Part& earlier) const {
    for (int axis = 0; axis < 3 && deck_.plane_wave; ++axis) {
      const auto absorbs = [](deck::Boundary end) {
        return end == deck::Boundary::pml || end == deck::Boundary::mur;
      };
      if (!std::isinf(layer.size(axis)) || std::ranges::none_of(deck_.boundary[axis], absorbs)) continue;
      throw deck::DeckError(deck_.bodies[body].where,
                            "the plane wave cannot take this body for a layer, since the earlier body " +
                                quoted_name(deck_.bodies[earlier.body].name) + " lies in one of its holes",
                            "Draw that one after it");
    }
  }

  void add_copy(int body, const geometry::Transform& transform) {
    if (add_pierced_layer(body, transform)) return;
    const auto first = std::ssize(parts_.list);
    const int drawing = copiers_[body].gives_one_form() ? static_cast<int>(first) : -1;
    for (const geometry::SolidPtr& solid : copiers_[body].at(transform)) {
      parts_.list.push_back(
          {solid, body, solid->label() < 0 ? deck_.bodies[body].material : solid->label(), drawing});
      parts_.drawn[body] = parts_.drawn[body].joined(solid->bounds());
    }
    if (first == std::ssize(parts_.list) || parts_.list.back().solid->label() < 0) return;
    // Metal voxels come last, so that their neighbours cut nothing from them.
    std::ranges::sort(parts_.list.begin() + first, parts_.list.end(), {}, [&](const Part& part) {
      return std::pair(deck_.materials[part.material].pec, part.material);
    });
  }

  const deck::Description& deck_;
  Bounds domain_;
  std::vector<geometry::Copier> copiers_;
  Parts parts_;
};

bool is_layer_in(const Part& part, const Bounds& domain) {
  return part.solid->fills_bounds() && spans_as_layer(part.solid->bounds(), domain);
}

/// Parts of one material and max_cell are united, but no layer of the `domain` with any other part.
Parts united_in(const deck::Description& deck, Parts parts, const Bounds& domain) {
  const std::vector<int> alike = first_alike(deck.materials);
  parts.separate = parts.list;
  const std::vector<std::array<int, 2>> platings = fold_platings(deck, parts.list);
  std::map<std::tuple<int, double, bool>, int> numbers;
  std::vector<int> kinds;
  kinds.reserve(parts.list.size());
  for (const Part& part : parts.list) {
    const std::tuple kind{alike[part.material], deck.bodies[part.body].max_cell.value_or(0),
                          !domain.empty() && is_layer_in(part, domain)};
    kinds.push_back(numbers.try_emplace(kind, numbers.size()).first->second);
  }
  geometry::DisjointSets families(deck.bodies.size());
  for (const auto& [one, other] : unite_touching(parts.list, std::move(kinds))) families.join(one, other);
  for (const auto& [plating, base] : platings) families.join(plating, base);
  for (int body = 0; body < std::ssize(parts.family); ++body) parts.family[body] = families.leader(body);
  parts.plated.assign(deck.bodies.size(), false);
  for (const auto& [plating, base] : platings) parts.plated[parts.family[base]] = true;
  return parts;
}

/// Whether a layer of the domain might have been united with another part.
bool has_layer_to_unite(const deck::Description& deck, const std::vector<Part>& parts, const Bounds& domain) {
  const std::vector<int> alike = first_alike(deck.materials);
  return std::ranges::any_of(parts, [&](const Part& layer) {
    const Bounds& bounds = layer.solid->bounds();
    return is_layer_in(layer, domain) && std::ranges::any_of(parts, [&](const Part& other) {
             return &other != &layer && alike[other.material] == alike[layer.material] &&
                    other.solid->polygonal() &&
                    other.solid->bounds().meets(
                        bounds.grown(bounds.rounding() + other.solid->bounds().rounding()));
           });
  });
}

}  // namespace

Parts drawn_parts(const deck::Description& deck, double slack) {
  return PartLister(deck, slack, everywhere).list();
}

Parts united_parts(const deck::Description& deck) {
  return united_in(deck, drawn_parts(deck), Bounds::nowhere());
}

Parts parts_to_place(const deck::Description& deck, const Bounds& domain, std::optional<Parts> united) {
  // Under a plane wave, a difference may turn out to be a layer with holes.
  const auto is_combined = [](const deck::Body& body) {
    return !geometry::Copier(body.shape).gives_one_form();
  };
  if (!united || (deck.plane_wave && std::ranges::any_of(deck.bodies, is_combined)))
    return united_in(deck, PartLister(deck, 0, deck.plane_wave ? domain : everywhere).list(), domain);
  if (!has_layer_to_unite(deck, united->separate, domain)) return *std::move(united);
  united->list = std::move(united->separate);
  return united_in(deck, *std::move(united), domain);
}

std::vector<int> first_alike(const std::vector<deck::Material>& materials) {
  // Only those are compared that agree at one frequency, which may be any.
  constexpr double hz = 1e12;
  std::map<std::array<double, 3>, std::vector<int>> similar;
  std::vector<int> firsts;
  for (deck::Material law : materials) {
    std::vector<int>& others =
        similar[{std::abs(law.permittivity(hz)), std::abs(law.permeability(hz)), law.density.value_or(0)}];
    const auto same = std::ranges::find_if(others, [&](int other) {
      law.name = materials[other].name;
      return law == materials[other];
    });
    firsts.push_back(same != others.end() ? *same : others.emplace_back(static_cast<int>(firsts.size())));
  }
  return firsts;
}

}  // namespace oth::model
