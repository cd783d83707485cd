#include "operators/dissection.hpp"

#include <map>
#include <optional>

namespace oth {
namespace {

using Side = GridShape::Side;

/// A larger leaf stores more zeros, and a smaller one adds a level of tiny fronts.
constexpr int most_leaf_cells = 27;

/// A box along one axis, apart from where it lies.
struct Span {
  int cells;
  std::array<Side, 2> sides;

  friend auto operator<=>(const Span&, const Span&) = default;
  Span half(int which) const {
    return which == 0 ? Span{cells / 2, {sides[0], Side::shared}}
                      : Span{cells - cells / 2, {Side::shared, sides[1]}};
  }
  int count(Side side) const { return (sides[0] == side) + (sides[1] == side); }
};

/// Boxes of one shape have the same fronts.
struct Shape {
  std::array<Span, 3> spans;

  friend auto operator<=>(const Shape&, const Shape&) = default;
  Point3 cells() const { return {spans[0].cells, spans[1].cells, spans[2].cells}; }
  Shape half(int axis, int which) const {
    Shape result = *this;
    result.spans[axis] = spans[axis].half(which);
    return result;
  }

  double edges(bool with_rim) const {
    double sum = 0;
    for (int c = 0; c < 3; ++c) {
      double product = spans[c].cells;
      for (const Span& span : {spans[(c + 1) % 3], spans[(c + 2) % 3]})
        product *= span.cells + 1 - span.count(Side::wall) - (with_rim ? 0 : span.count(Side::shared));
      sum += product;
    }
    return sum;
  }

  bool in_side(Side side, int axis, int at) const {
    return (at == 0 && spans[axis].sides[0] == side) ||
           (at == 2 * spans[axis].cells && spans[axis].sides[1] == side);
  }
  bool in_side(Side side, const Point3& at) const {
    return in_side(side, 0, at[0]) || in_side(side, 1, at[1]) || in_side(side, 2, at[2]);
  }
  bool is_unknown(const Point3& at) const {
    return at[0] % 2 + at[1] % 2 + at[2] % 2 == 1 && !in_side(Side::wall, at);
  }

  /// In the order of `key_of`, as are the pivots.
  std::vector<Point3> rim() const {
    std::vector<Point3> points;
    for (int z = 0; z <= 2 * spans[2].cells; ++z) {
      for (int y = 0; y <= 2 * spans[1].cells; ++y) {
        const bool whole_row = in_side(Side::shared, 1, y) || in_side(Side::shared, 2, z);
        for (int x = 0; x <= 2 * spans[0].cells; x += whole_row ? 1 : 2 * spans[0].cells) {
          if (is_unknown({x, y, z}) && in_side(Side::shared, {x, y, z})) points.push_back({x, y, z});
        }
      }
    }
    return points;
  }

  /// The edges in the plane between its halves along `axis`, or for a leaf all that are not in the rim.
  std::vector<Point3> pivots(std::optional<int> axis) const {
    Point3 low{};
    Point3 high{2 * spans[0].cells, 2 * spans[1].cells, 2 * spans[2].cells};
    if (axis) low[*axis] = high[*axis] = 2 * spans[*axis].half(0).cells;
    std::vector<Point3> points;
    for (int z = low[2]; z <= high[2]; ++z) {
      for (int y = low[1]; y <= high[1]; ++y) {
        for (int x = low[0]; x <= high[0]; ++x) {
          if (is_unknown({x, y, z}) && !in_side(Side::shared, {x, y, z})) points.push_back({x, y, z});
        }
      }
    }
    return points;
  }
};

Point3 key_of(const Point3& at) { return {at[2], at[1], at[0]}; }

struct Level {
  /// With the number of boxes that have each.
  std::map<Shape, double> shapes;
  /// Along which the boxes are halved. Leaves have none.
  std::optional<int> axis;
};

/// The longest axis, which gives the smallest plane. Boxes differ by one cell at most, so all can be halved.
std::optional<int> axis_to_halve(const Level& level) {
  Point3 most{};
  for (const auto& [shape, count] : level.shapes) {
    for (int axis = 0; axis < 3; ++axis) most[axis] = std::max(most[axis], shape.spans[axis].cells);
  }
  if (Index{most[0]} * most[1] * most[2] <= most_leaf_cells) return std::nullopt;
  return static_cast<int>(std::ranges::max_element(most) - most.begin());
}

std::vector<Level> levels_of(const GridShape& grid) {
  Shape whole{};
  for (int axis = 0; axis < 3; ++axis) whole.spans[axis] = {grid.cells[axis], grid.sides[axis]};
  std::vector<Level> levels{{{{whole, 1}}, {}}};
  while ((levels.back().axis = axis_to_halve(levels.back()))) {
    Level next;
    for (const auto& [shape, count] : levels.back().shapes) {
      for (const int which : {0, 1}) next.shapes[shape.half(*levels.back().axis, which)] += count;
    }
    levels.push_back(std::move(next));
  }
  return levels;
}

int index_of(const FieldLayout& layout, const Point3& at) {
  return static_cast<int>(layout.index(at[1] % 2 + 2 * (at[2] % 2), {at[0] / 2, at[1] / 2, at[2] / 2}));
}

/// What the boxes of one shape share.
struct Pattern {
  Shape shape;
  std::vector<Point3> rim;
  /// Of the pivots in a vector, from the box's corner.
  std::vector<int> offsets;
  int sources = 0;
  int places = 0;
  std::array<const Pattern*, 2> halves{};
  std::array<int, 2> targets{};
};

class PatternMaker {
 public:
  PatternMaker(Dissection& dissection, const FieldLayout& layout)
      : tree_(dissection.tree), places_(dissection.places), layout_(layout) {}

  Pattern make(const Shape& shape, std::optional<int> axis, const std::map<Shape, Pattern>& below) {
    Pattern pattern{shape, shape.rim(), {}, static_cast<int>(tree_.sources.size())};
    const std::vector<Point3> pivots = shape.pivots(axis);
    for (const Point3& pivot : pivots) pattern.offsets.push_back(index_of(layout_, pivot));
    tree_.sources.resize(tree_.sources.size() + pivots.size() + pattern.rim.size(), {-1, -1});
    if (!axis) {
      place_element(pattern, pivots);
      return pattern;
    }
    for (const int which : {0, 1}) {
      pattern.halves[which] = &below.at(shape.half(*axis, which));
      link_half(pattern, pivots, *axis, which);
    }
    return pattern;
  }

 private:
  void place_element(Pattern& pattern, std::vector<Point3> points) {
    const Point3 cells = pattern.shape.cells();
    const int width = 2 * cells[0] + 1;
    const int depth = 2 * cells[1] + 1;
    pattern.places = static_cast<int>(places_.size());
    places_.resize(places_.size() + width * depth * (2 * cells[2] + 1), -1);
    points.insert(points.end(), pattern.rim.begin(), pattern.rim.end());
    for (int i = 0; const Point3& at : points) {
      tree_.sources[pattern.sources + i][0] = i;
      places_[pattern.places + (at[2] * depth + at[1]) * width + at[0]] = i++;
    }
  }

  /// All three lists are sorted, so one walk matches them.
  void link_half(Pattern& pattern, const std::vector<Point3>& pivots, int axis, int which) {
    pattern.targets[which] = static_cast<int>(tree_.targets.size());
    const int pivot_count = static_cast<int>(pivots.size());
    int pivot = 0;
    int rim = 0;
    for (int i = 0; Point3 at : pattern.halves[which]->rim) {
      at[axis] += which * 2 * pattern.halves[0]->shape.spans[axis].cells;
      const bool is_pivot = pivot < pivot_count && pivots[pivot] == at;
      while (!is_pivot && key_of(pattern.rim[rim]) < key_of(at)) ++rim;
      const int target = is_pivot ? pivot++ : pivot_count + rim;
      tree_.targets.push_back(target);
      tree_.sources[pattern.sources + target][which] = i++;
    }
  }

  FrontTree& tree_;
  std::vector<int>& places_;
  FieldLayout layout_;
};

}  // namespace

GridShape::GridShape(const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    const AxisMesh& mesh = grid.axes[axis].mesh;
    cells[axis] = mesh.cells();
    for (const int end : {0, 1})
      sides[axis][end] = mesh.periodic() ? Side::shared : mesh.has_wall(end) ? Side::wall : Side::open;
  }
}

DissectionSize dissection_size(const GridShape& grid) {
  DissectionSize size;
  double boxes = 1;
  for (const Level& level : levels_of(grid)) {
    FrontLevel& mean = size.levels.emplace_back();
    double most_pivots = 0;
    for (const auto& [shape, count] : level.shapes) {
      double s = shape.edges(false);
      const double b = shape.edges(true) - s;
      if (level.axis) s -= shape.half(*level.axis, 0).edges(false) + shape.half(*level.axis, 1).edges(false);
      if (boxes == 1) size.rim = b;
      most_pivots = std::max(most_pivots, s);
      size.entries += count * s * (b + (s + 1) / 2);
      size.flops += count * 8 * (s * s * s / 3 + s * s * b + s * b * b / 2);
      size.unsymmetric_flops += count * 8 * (4 * s * s * s / 3 + s * s * b + s * b * b);
      size.pivots += count * s;
      size.values += count * (s + b);
      mean.panel += count / boxes * s * (2 * s + b);
      mean.complement += count / boxes * b * (b + 1) / 2;
      if (!level.axis) mean.element += count / boxes * (s + b) * (s + b + 1) / 2;
    }
    size.assembled += boxes * (mean.panel + mean.complement + mean.element);
    size.longest_chain += most_pivots;
    boxes *= 2;
  }
  return size;
}

Dissection::Dissection(const GridShape& grid, const FieldLayout& layout) {
  const std::vector<Level> levels = levels_of(grid);
  std::vector<std::map<Shape, Pattern>> patterns(levels.size() + 1);
  PatternMaker maker(*this, layout);
  for (std::size_t level = levels.size(); level-- > 0;) {
    for (const auto& [shape, count] : levels[level].shapes)
      patterns[level].emplace(shape, maker.make(shape, levels[level].axis, patterns[level + 1]));
  }

  struct Placed {
    const Pattern* pattern;
    Point3 corner;
    int targets;
  };
  std::vector<Placed> boxes{{&patterns[0].begin()->second, {}, 0}};
  seams = boxes[0].pattern->rim;
  tree.fronts.reserve(std::size_t{1} << levels.size());
  tree.unknowns.reserve(layout.size());
  tree.fronts.resize(1);
  tree.links.resize(1);
  for (const Level& level : levels) {
    std::vector<Placed> halves;
    for (const auto& [pattern, corner, targets] : boxes) {
      tree.fronts.push_back(
          {static_cast<int>(pattern->offsets.size()), static_cast<int>(pattern->rim.size())});
      tree.links.push_back({pattern->sources, targets});
      const int origin = static_cast<int>(layout.index(0, corner));
      for (const int offset : pattern->offsets) tree.unknowns.push_back(origin + offset);
      if (!level.axis) {
        leaves.push_back({corner, pattern->shape.cells(), pattern->places});
        continue;
      }
      for (const int which : {0, 1}) {
        halves.push_back({pattern->halves[which], corner, pattern->targets[which]});
        halves.back().corner[*level.axis] += which * pattern->halves[0]->shape.spans[*level.axis].cells;
      }
    }
    boxes = std::move(halves);
  }
}

}  // namespace oth
