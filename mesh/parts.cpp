#include "mesh/parts.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "mesh/conductors.hpp"

namespace oth::model {
namespace {

class PartLister {
 public:
  PartLister(const deck::Description& deck, double slack) : deck_(deck) {
    for (const deck::Body& body : deck.bodies) copiers_.emplace_back(body.shape, slack);
    parts_.drawn.assign(deck.bodies.size(), Bounds::nowhere());
    parts_.family.resize(deck.bodies.size());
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

  /// The plane wave and the far field know only whole layers. So the holes become parts of the background,
  /// where that is all that they would have left.
  bool add_pierced_layer(int body, const geometry::Transform& transform) {
    const auto pierced = pierced_layer(deck_.bodies[body].shape, transform);
    if (!pierced) return false;
    Bounds holes = Bounds::nowhere();
    for (const geometry::SolidPtr& hole : pierced->holes) holes = holes.joined(hole->bounds());
    const auto is_lost = [&](const Part& part) {
      const deck::Material& law = deck_.materials[part.material];
      const std::optional<geometry::Plate> plate = part.solid->plate();
      const bool foil = (law.pec || law.thickness || is_good_conductor(law, deck_.frequencies.back())) &&
                        plate && 5 * plate->thickness() < part.solid->bounds().longest() &&
                        !part.solid->centre_line();
      return geometry::overwrites(holes, part.solid->bounds()) && (holes.flat_axes() == 0 || foil);
    };
    if (holes.empty() || std::ranges::any_of(parts_.list, is_lost)) return false;
    parts_.list.push_back({pierced->layer, body, deck_.bodies[body].material});
    parts_.drawn[body] = parts_.drawn[body].joined(pierced->layer->bounds());
    for (const geometry::SolidPtr& hole : pierced->holes)
      parts_.list.push_back({hole, body, deck_.background});
    return true;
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
  std::vector<geometry::Copier> copiers_;
  Parts parts_;
};

/// Parts of one material and max_cell are united if `mark_of` gives them equal values.
template <class MarkOf>
Parts united_where_alike(const deck::Description& deck, const MarkOf& mark_of) {
  Parts parts = drawn_parts(deck);
  std::map<std::tuple<int, double, std::invoke_result_t<MarkOf, Part>>, int> numbers;
  std::vector<int> kinds;
  for (const Part& part : parts.list) {
    const double max_cell = deck.bodies[part.body].max_cell.value_or(0);
    kinds.push_back(
        numbers.try_emplace({part.material, max_cell, mark_of(part)}, numbers.size()).first->second);
  }
  const auto head = [&family = parts.family](int body) {
    while (family[body] != body) body = family[body] = family[family[body]];
    return body;
  };
  for (const auto& [one, other] : unite_touching(parts.list, kinds)) parts.family[head(other)] = head(one);
  for (int body = 0; body < std::ssize(parts.family); ++body) parts.family[body] = head(body);
  return parts;
}

}  // namespace

Parts drawn_parts(const deck::Description& deck, double slack) { return PartLister(deck, slack).list(); }

Parts united_parts(const deck::Description& deck) {
  return united_where_alike(deck, [](const Part& /*part*/) { return 0; });
}

Parts parts_to_place(const deck::Description& deck, const Bounds& domain,
                     bool (*lossy)(const deck::Material&)) {
  return united_where_alike(deck, [&](const Part& part) {
    const Bounds reach = part.solid->bounds().grown(domain.rounding());
    int spanned = 0;
    for (int axis = 0; axis < 3; ++axis)
      spanned += reach.low[axis] <= domain.low[axis] && reach.high[axis] >= domain.high[axis];
    return std::pair(
        lossy(deck.materials[part.material]) ? std::string_view(deck.bodies[part.body].name) : "",
        spanned > 1 && part.solid->fills_bounds());
  });
}

}  // namespace oth::model
