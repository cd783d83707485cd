#include "raster/dielectrics.hpp"

#include "raster/averaging.hpp"
#include "raster/painter.hpp"

namespace oth::model {
namespace {

/// The sites of one axis, PML included, as nodes and as cells.
struct AxisStretches {
  std::array<std::vector<Stretch>, 2> exact;
  /// A little shorter, so that a face which only bounds a stretch does not cut it.
  std::array<Stretches, 2> inner;

  AxisStretches(const Mesh& mesh, int axis, bool smoothing) {
    for (const bool node : {false, true}) {
      for (int i = mesh.first_site(axis); i < mesh.end_site(axis); ++i) {
        const Stretch stretch = stretch_at(mesh, axis, i, node, smoothing);
        const double margin = stretch.low < stretch.high ? mesh.tolerance() : 0;
        exact[node].push_back(stretch);
        // A boundary node's stretch overlaps the slivers beyond it, and both ends must rise.
        inner[node].low.push_back(stretch.low + margin);
        inner[node].high.push_back(stretch.high - margin);
      }
      std::vector<double>& low = inner[node].low;
      std::vector<double>& high = inner[node].high;
      for (std::size_t i = low.size() - 1; i > 0; --i) low[i - 1] = std::min(low[i - 1], low[i]);
      for (std::size_t i = 1; i < high.size(); ++i) high[i] = std::max(high[i], high[i - 1]);
    }
  }
};

/// For each plane across an axis from `first` on: the first of those before it that have the same ids, as
/// they do where bodies run straight through them. `lists` are the pieces that touch each.
std::vector<int> first_equal_planes(const Scene& scene, int axis, const std::vector<Stretch>& exact,
                                    const Stretches& inner, const std::vector<std::vector<int>>& lists,
                                    int first) {
  const auto halves = [&](int plane) {
    return std::pair(exact[plane].low < exact[plane].middle, exact[plane].middle < exact[plane].high);
  };
  std::vector<int> equal(lists.size());
  for (int plane = first; plane < std::ssize(lists); ++plane) {
    const auto runs_through = [&](int index) {
      const Piece& piece = scene.pieces[index];
      return (!piece.solid || !piece.solid->varies_along(axis)) &&
             piece.bounds.low[axis] <= inner.low[plane - 1] && piece.bounds.high[axis] >= inner.high[plane];
    };
    const bool repeats = plane > first && halves(plane) == halves(plane - 1) &&
                         lists[plane] == lists[plane - 1] && std::ranges::all_of(lists[plane], runs_through);
    equal[plane] = repeats ? equal[plane - 1] : plane;
  }
  return equal;
}

/// One thread's work on planes of one component. A site holds a piece, `no_piece`, or a link in a chain of
/// the pieces that cut it.
class PlaneAverager {
 public:
  PlaneAverager(const deck::Description& deck, const Scene& scene, const Mesh& mesh, bool faces,
                MixtureTable& table)
      : deck_(deck),
        scene_(scene),
        faces_(faces),
        table_(table),
        cache_(table),
        averager_(deck, scene, mesh),
        seen_(deck.bodies.size()) {}

  void fill(const Canvas& canvas, const std::array<const std::vector<Stretch>*, 3>& stretches, int component,
            int plane, const std::vector<int>& listed, MaterialId* ids) {
    const int row = canvas.size(0);
    const int count = row * canvas.size(1);
    std::fill_n(ids, count, table_.pure(Scene::background));
    const Box painted = paint(canvas, plane, listed);
    for (int j = painted.low[1]; j < painted.high[1]; ++j) {
      int last = no_piece;
      MaterialId id = table_.pure(Scene::background);
      for (int i = painted.low[0]; i < painted.high[0]; ++i) {
        const int entry = std::exchange(sites_[j * row + i], no_piece);
        if (entry < no_piece) {
          const Point3 site{i, j, plane};
          std::array<Stretch, 3> box;
          for (int rank = 0; rank < 3; ++rank)
            box[canvas.order[rank]] = (*stretches[canvas.order[rank]])[site[rank]];
          id = resolve(entry, box, component);
        } else if (entry != last) {
          // Which edges are metal is settled later.
          const int substance = substance_seen(entry);
          id = pure(scene_.substances[substance].metal ? Scene::background : substance, component);
        }
        last = entry;
        ids[j * row + i] = id;
      }
    }
  }

  const std::vector<char>& seen() const { return seen_; }

 private:
  struct Link {
    int piece;
    int below;
  };
  static int link_entry(std::size_t link) { return no_piece - 1 - static_cast<int>(link); }
  const Link& link_of(int entry) const { return links_[no_piece - 1 - entry]; }

  Box paint(const Canvas& canvas, int plane, const std::vector<int>& listed) {
    const int row = canvas.size(0);
    sites_.resize(static_cast<std::size_t>(row) * canvas.size(1), no_piece);
    links_.clear();
    Box painted;
    for (const int piece : listed) {
      painted = painted.joined(canvas.touching(scene_.pieces[piece].bounds));
      canvas.search_plane(scene_.pieces[piece], plane, [&](const Box& sites, Cover cover) {
        int* const first = sites_.data() + sites.low[1] * row + sites.low[0];
        if (cover == Cover::cut) {
          links_.push_back({piece, *first});
          *first = link_entry(links_.size() - 1);
        } else {
          for (int j = 0; j < sites.size(1); ++j) std::fill_n(first + j * row, sites.size(0), piece);
        }
        return true;
      });
    }
    return painted;
  }

  int substance_seen(int piece) {
    if (piece == no_piece) return Scene::background;
    seen_[scene_.pieces[piece].body] = 1;
    return scene_.pieces[piece].substance;
  }

  MaterialId resolve(int entry, const std::array<Stretch, 3>& box, int component) {
    cutting_.clear();
    for (; entry < no_piece; entry = link_of(entry).below) {
      substance_seen(link_of(entry).piece);
      cutting_.push_back(&scene_.pieces[link_of(entry).piece]);
    }
    std::ranges::reverse(cutting_);
    int base = substance_seen(entry);
    // Metal counts for nothing, so where only the background cuts it there is no more to find.
    const auto is_empty = [&](const Piece* piece) {
      return piece->substance == Scene::background || scene_.substances[piece->substance].metal;
    };
    if (scene_.substances[base].metal && std::ranges::all_of(cutting_, is_empty)) base = Scene::background;
    const auto adds_nothing = [&](const Piece* piece) {
      return piece->substance == base || scene_.substances[piece->substance].metal;
    };
    if (!scene_.substances[base].metal && std::ranges::all_of(cutting_, adds_nothing))
      return pure(base, component);
    return id_of(averager_.average(box, component, base, cutting_), component);
  }

  bool is_anisotropic(int substance) const {
    return !faces_ && deck_.materials[scene_.substances[substance].material].eps_by_axis;
  }

  MaterialId pure(int substance, int component) {
    return is_anisotropic(substance) ? id_of(Mixture::pure(substance), component) : table_.pure(substance);
  }

  MaterialId id_of(Mixture mixture, int component) {
    if (faces_) mixture.normal = {};
    if (std::ranges::any_of(mixture.parts,
                            [&](const Mixture::Part& part) { return is_anisotropic(part.substance); }))
      mixture.anisotropic_axis = component + 1;
    return cache_.id(mixture);
  }

  const deck::Description& deck_;
  const Scene& scene_;
  bool faces_;
  const MixtureTable& table_;
  MixtureTable::Cache cache_;
  Averager averager_;
  std::vector<int> sites_;
  std::vector<Link> links_;
  std::vector<const Piece*> cutting_;
  std::vector<char> seen_;
};

}  // namespace

void average_dielectrics(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                         const Slab& slab, bool faces, MixtureTable& table, MaterialId* ids,
                         std::vector<char>& seen) {
  const bool fine = deck.smoothing;
  const std::array<AxisStretches, 3> axes{{{mesh, 0, fine}, {mesh, 1, fine}, {mesh, 2, fine}}};
  const int outer = mesh.outermost;
  const std::array lists{pieces_by_plane(scene.pieces, outer, axes[outer].inner[0]),
                         pieces_by_plane(scene.pieces, outer, axes[outer].inner[1])};
  const Box stored = slab.slabs().layout().box;
  const auto equal_planes = [&](bool node) {
    return first_equal_planes(scene, outer, axes[outer].exact[node], axes[outer].inner[node], lists[node],
                              stored.low[2]);
  };
  const std::array equal{equal_planes(false), equal_planes(true)};
  const auto on_node = [&](int component, int axis) { return (axis == component) == faces; };
  const auto ids_of = [&](int component, int plane) {
    return ids + slab.index({component, stepped(mesh.sites().low, outer, plane)});
  };
#pragma omp parallel
  {
    PlaneAverager averager(deck, scene, mesh, faces, table);
#pragma omp for schedule(dynamic)
    for (int task = 3 * stored.low[2]; task < 3 * stored.high[2]; ++task) {
      const int plane = task / 3;
      const int component = task % 3;
      if (equal[on_node(component, outer)][plane] != plane) continue;
      Canvas canvas{{}, {mesh.user_axis(0), mesh.user_axis(1), outer}};
      std::array<const std::vector<Stretch>*, 3> stretches{};
      for (int axis = 0; axis < 3; ++axis) {
        canvas.along[axis] = &axes[axis].inner[on_node(component, axis)];
        stretches[axis] = &axes[axis].exact[on_node(component, axis)];
      }
      averager.fill(canvas, stretches, component, plane, lists[on_node(component, outer)][plane],
                    ids_of(component, plane));
    }
#pragma omp for schedule(static) nowait
    for (int task = 3 * stored.low[2]; task < 3 * stored.high[2]; ++task) {
      const int plane = task / 3;
      const int component = task % 3;
      if (const int first = equal[on_node(component, outer)][plane]; first != plane)
        std::copy_n(ids_of(component, first), slab.slabs().layout().component_stride(),
                    ids_of(component, plane));
    }
#pragma omp critical
    for (std::size_t body = 0; body < seen.size(); ++body) seen[body] |= averager.seen()[body];
  }
}

}  // namespace oth::model
