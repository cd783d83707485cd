// Each shape against its volume from theory, and its answers against each other.
#include <numbers>
#include <random>

#include "tests/geometry/support.hpp"

namespace oth::geometry::test {
namespace {

constexpr double pi = std::numbers::pi;
const std::string askew =
    ", transform: [rotate: {axis: [1, 2, 3], angle: 50, about: [1, 0, 0]}, mirror: {y: 1}, move: [3, 0, -2]]";

Solids solids_in_mm(const std::string& keys) {
  const Folder folder;
  const Vec3 o{0, 0, 0}, x{3, 0, 0}, y{0, 4, 0}, z{1, 1, 5};
  folder.write("tetrahedron.stl", ascii_stl({{o, y, x}, {o, x, z}, {o, z, y}, {x, y, z}}));
  std::vector<Triangle> wedges;
  for (const double side : {3, -2}) {
    const Vec3 a{side, 0, 0}, b{2 * side, 0, 0}, c{side, 1, 0}, up{0, 0, 2};
    wedges.insert(wedges.end(), {{a, c, b}, {a + up, b + up, c + up}});
    for (const auto& [from, to] : {std::pair(a, b), {b, c}, {c, a}})
      wedges.insert(wedges.end(), {{from, to, to + up}, {from, to + up, from + up}});
  }
  folder.write("opposite_shells.stl", ascii_stl(wedges));
  Solids solids;
  for (const Part& part :
       model::united_parts(deck::read_deck(folder.write("deck.yaml", whole_deck + one_body(keys)))).list)
    solids.push_back(part.solid);
  return solids;
}

Bounds hull_of(const Solids& solids) {
  Bounds hull = Bounds::nowhere();
  for (const SolidPtr& solid : solids) hull = hull.joined(solid->bounds());
  return hull;
}

Spans spans_of(const Solids& solids, const Vec3& from, const Vec3& to) {
  Spans all;
  for (const SolidPtr& solid : solids) std::ranges::copy(solid->spans(from, to), std::back_inserter(all));
  return united(all);
}

double share_of(const Spans& spans) {
  double share = 0;
  for (const auto& [enter, leave] : spans) share += leave.at - enter.at;
  return share;
}

/// In cubic millimetres, from the lengths of lines along y through a Fibonacci lattice.
double volume_of(const Solids& solids) {
  constexpr int lines = 6765, stride = 4181;
  const Bounds box = hull_of(solids).grown(1e-6);
  double sum = 0;
  for (int n = 0; n < lines; ++n) {
    const double x = box.low[0] + (n + 0.5) / lines * box.size(0),
                 z = box.low[2] + (n * stride % lines + 0.5) / lines * box.size(2);
    sum += share_of(spans_of(solids, {x, box.low[1], z}, {x, box.high[1], z}));
  }
  return sum / lines * box.size(0) * box.size(1) * box.size(2) * 1e9;
}

const std::string holed_square =
    "prism: {axis: z, range: [0, 1], polygon: [[0, 0], [8, 0], [8, 8], [0, 8]], holes: [[[2.5, 2.5], [5.5, "
    "2.5], [5.5, 5.5], [2.5, 5.5]]]";

const std::vector<std::pair<std::string, double>> known_volumes{
    {"box: {from: [0, 0, 0], to: [1, 2, 3]}", 6},
    {"sphere: {center: [1, 0, 0], radius: [1, 2, 3]}", 8 * pi},
    {"cylinder: {from: [0, 0, 0], to: [0, -3, 0], radius: [2, 0]}", 4 * pi},
    {"cylinder: {from: [0, 0, 0], to: [2, 3, 6], radius: 1}", 7 * pi},
    {"frustum: {section: rectangle, axis: x, range: [0, 3], center: [1, 1], widths: [[2, 4], [4, 2]]}", 26},
    {"frustum: {section: ellipse, axis: z, range: [0, 3], center: [1, 1], widths: [[2, 4], [4, 2]]}",
     6.5 * pi},
    {"prism: {axis: z, range: [0, 2], polygon: [[0, 0], [4, 0], [4, 4]], holes: [[[2, 1], [3, 1], [3, 2]]]}",
     15},
    {"prism: {axis: x, range: [0, 1], polygon: [[0, 0], [6, 0], [0, 6], [0, 0], [1, 1], [1, 3], [3, 1], [1, "
     "1]]}",
     16},
    // With the walls moved in by d, the area is (8 - 2d)^2 - (3 + 2d)^2 = 55 - 44d.
    {holed_square + ", sidewall: 45}", 33},
    {holed_square + ", sidewall: 135}", 77},
    {"trace: {z: [0, 1], width: 1, points: [[0, 0], [4, 0], [7, 4], [7, 6]]}", 11},
    {"trace: {y: [0, 1], width: 1, points: [[0, 0], [5, 0], [5, 5], [9, 5]], bend_radius: 2}", 6 + 2 * pi},
    {"trace: {z: [0, 1], width: 2, points: [[0, 0], [0, 5], [5, 5]], bend_radius: 1}", 16 + pi},
    {"trace: {x: [0, 1], width: 1, points: [[0, 0], [0, 4], [4, 4], [4, 0], [0, 0]], bend_radius: 2}",
     4 * pi},
    {"wire: {points: [[0, 0, 0], [4, 0, 0], [4, 0, 4]], radius: 1}", 8 * pi - 4.0 / 3 + pi / 3},
    {"helix: {from: [0, 0, 0], to: [0, 0, 4], radius: 3, turns: 1.5, wire_radius: 1}",
     pi* std::hypot(9 * pi, 4)},
    {"stl: {file: tetrahedron.stl}", 10},
    {"stl: {file: opposite_shells.stl}", 5},
    // Points that differ by rounding are one, also where a loop closes.
    {"trace: {z: [0, 1], width: 1, points: [[0, 0], [4 + 1e-14, 0], [4, 0], [4, 4], [0, 4], [0, 1e-14]]}",
     16},
    {"difference: [sphere: {center: [0, 0, 0], radius: 3}, sphere: {center: [0, 0, 0], radius: 2}, layer: "
     "{z: [-inf, 0]}]",
     38 * pi / 3},
    {"difference: [box: {from: [0, 0, 0], to: [9, 3, 2]}, {cylinder: {from: [2, 1.5, 1], to: [2, 1.5, 2], "
     "radius: 1}, repeat: {count: 3, step: [2.5, 0, 0]}}]",
     54 - 3 * pi},
    {"intersection: [cylinder: {from: [-3, 0, 0], to: [3, 0, 0], radius: 1}, cylinder: {from: [0, 0, -3], "
     "to: [0, 0, 3], radius: 1}]",
     16.0 / 3},
    {"intersection: [&a {box: {from: [-1, -1, 0], to: [1, 1, 1]}}, {<<: *a, transform: [rotate: {axis: z, "
     "angle: 45}]}]",
     8 * (std::numbers::sqrt2 - 1)},
    {"union: [{box: {from: [-3, -1, 0], to: [3, 1, 1]}, repeat: {count: 2, rotate: {axis: z, angle: 60}}}]",
     24 - 8 / std::numbers::sqrt3}};

TEST(Solids, HaveTheirVolumesAtAnyAngle) {
  for (const auto& [keys, volume] : known_volumes) {
    for (const std::string& shape : {keys, keys + askew})
      EXPECT_NEAR(volume_of(solids_in_mm(shape)) / volume, 1, 5e-3) << shape;
  }
}

void check_answers_agree(const Solid& solid, std::mt19937_64& random) {
  const Bounds box = solid.bounds().grown(solid.bounds().longest() / 8);
  const auto point_in = [&](const Bounds& within) {
    Vec3 point;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = std::uniform_real_distribution(within.low[axis], within.high[axis])(random);
    return point;
  };
  const double step = 1e-7 * box.longest();
  for (int trial = 0; trial < 200; ++trial) {
    const Vec3 from = point_in(box), to = point_in(box);
    const Spans spans = solid.spans(from, to);
    for (const double t : {0.0, 0.2, 0.4, 0.6, 0.8, 1.0}) {
      const bool spanned =
          std::ranges::any_of(spans, [&](const Span& s) { return s.enter.at <= t && t <= s.leave.at; });
      ASSERT_EQ(solid.contains(from + t * (to - from)), spanned);
      ASSERT_TRUE(!spanned || solid.bounds().contains(from + t * (to - from)));
    }
    for (const auto& [enter, leave] : spans) {
      for (const auto& [at, normal] : {enter, leave}) {
        if (at == 0 || at == 1) continue;
        // A step along the surface and a twentieth as far off it leaves the solid only if the normal is
        // right.
        const Vec3 point =
            from + at * (to - from) + step * normalised(cross(normal, point_in(box) - box.centre()));
        ASSERT_NEAR(length(normal), 1, 1e-12);
        ASSERT_TRUE(solid.contains(point - step / 20 * normal) && !solid.contains(point + step / 20 * normal))
            << text_of(point) << text_of(normal) << enter.at << " " << leave.at;
      }
    }
    const Bounds cell = Bounds::between(from, from + 0.2 * (to - from));
    const Cover cover = solid.cover(cell);
    for (int i = 0; i < 8 && cover != Cover::cut; ++i)
      ASSERT_EQ(solid.contains(point_in(cell)), cover == Cover::inside);
  }
}

TEST(Solids, AgreeOnInsideSpansNormalsAndCover) {
  std::mt19937_64 random(13);
  for (const auto& [keys, volume] : known_volumes) {
    for (const std::string& shape : {keys, keys + askew}) {
      SCOPED_TRACE(shape);
      for (const SolidPtr& solid : solids_in_mm(shape)) check_answers_agree(*solid, random);
    }
  }
}

/// Boxes on a coarse lattice, so that faces and corners often coincide, some of them turned about z.
Operand random_operand(std::mt19937_64& random, int depth, bool sheet) {
  const auto whole = [&](int count) { return static_cast<double>(random() % count); };
  if (depth > 0) {
    Combination combination{static_cast<Operation>(random() % 5 % 3)};
    for (int i = 0, count = 2 + static_cast<int>(random() % 3); i < count; ++i)
      combination.operands.push_back(random_operand(random, static_cast<int>(random() % depth), sheet));
    return {combination};
  }
  const Vec3 low{whole(4), whole(4), sheet ? 0 : whole(3)},
      size{1 + whole(4), 1 + whole(4), sheet ? 0 : 1 + whole(3)};
  return {Bounds{low, low + size},
          {{Rotation{.angle = std::array{0, 0, 30, 45}[random() % 4] * 1.0, .about = {3, 3, 0}}}}};
}

bool holds_by_logic(const Operand& operand, const Vec3& point) {
  if (const auto* box = std::get_if<Bounds>(&operand.shape)) {
    const Transform place = operand.placement.transform(0);
    return box->contains(place.turned_back(point - place.shift));
  }
  const auto& [operation, operands] = std::get<Combination>(operand.shape);
  const auto count =
      std::ranges::count_if(operands, [&](const Operand& one) { return holds_by_logic(one, point); });
  if (operation == Operation::subtract) return count == 1 && holds_by_logic(operands[0], point);
  return operation == Operation::unite ? count > 0 : count == std::ssize(operands);
}

TEST(Solids, OfRandomCombinationsHoldWhatLogicSays) {
  std::mt19937_64 random(5);
  std::uniform_real_distribution place(-1.0, 8.0);
  for (int trial = 0; trial < 400; ++trial) {
    const bool sheet = trial % 3 == 0;
    const Operand drawn = random_operand(random, 3, sheet);
    std::vector<Part> parts;
    for (const SolidPtr& solid : Copier(drawn.shape).at({})) parts.push_back({solid});
    unite_touching(parts, std::vector<int>(parts.size()));
    for (int i = 0; i < 100; ++i) {
      const Vec3 point{place(random), place(random), sheet ? 0 : place(random) / 2};
      const bool held =
          std::ranges::any_of(parts, [&](const Part& part) { return part.solid->contains(point); });
      ASSERT_EQ(held, holds_by_logic(drawn, point)) << "trial " << trial;
    }
    // Rounding must leave no sliver, for which the mesh would be refined.
    for (const Part& part : parts) {
      for (const Patch& patch : part.solid->patches())
        ASSERT_TRUE(patch.width == 0 || patch.width > 1e-5) << "trial " << trial;
    }
  }
}

TEST(Solids, OfNoThicknessArePiercedAndHaveEdgesInAnyPlane) {
  // Each holds x = 0 to 1 and 3 to 4 of the line y = z = 0, and nothing between.
  for (const std::string sheet :
       {"prism: {axis: z, range: [0, 0], polygon: [[0, -2], [4, -2], [4, 2], [0, 3]], holes: [[[1, -1], [3, "
        "-1], [3, 1], [1, 1]]]}",
        "difference: [box: {from: [0, -2, 0], to: [4, 2, 0]}, sphere: {center: [2, 0, 0], radius: 1}]",
        "intersection: [difference: [cylinder: {from: [2, 0, -1], to: [2, 0, 1], radius: 2}, cylinder: "
        "{from: [2, 0, -1], to: [2, 0, 1], radius: 1}], layer: {z: [0, 0]}]"}) {
    for (const std::string& motions : {std::string(), askew}) {
      SCOPED_TRACE(sheet + motions);
      const Solids solids = solids_in_mm(sheet + motions);
      const Transform place = deck_with(one_body(sheet + motions)).bodies[0].placement.transform(0);
      const auto along = [&](const Vec3& from, const Vec3& to) {
        return spans_of(solids, place(1e-3 * from), place(1e-3 * to));
      };
      ASSERT_TRUE(solids[0]->is_sheet());
      EXPECT_NEAR(std::abs(dot(solids[0]->plate()->normal, place.turned({0, 0, 1}))), 1, 1e-12);
      const Spans pierced = along({0.5, 0, -1}, {0.6, 0, 3}), edges = along({-1, 0, 0}, {9, 0, 0});
      ASSERT_EQ(pierced.size(), 1);
      EXPECT_NEAR(pierced[0].enter.at, 0.25, 1e-9);
      EXPECT_EQ(pierced[0].leave.at, pierced[0].enter.at);
      EXPECT_TRUE(along({2, 0, -1}, {2, 0, 1}).empty());
      ASSERT_EQ(edges.size(), 2);
      EXPECT_NEAR(edges[1].enter.at, 0.4, 1e-9);
      EXPECT_NEAR(share_of(edges), 0.2, 1e-9);
      EXPECT_NEAR(dot(edges[0].leave.normal, place.turned({1, 0, 0})), 1, 1e-9);
    }
  }
}

TEST(Solids, OfNoThicknessAreCutByWhatMissesThemByRounding) {
  const std::string operands =
      ": [box: {from: [0, -2, 2], to: [4, 2, 2]}, cylinder: {from: [2, 0, 2 + 1e-14], to: [2, 0, 3], radius: "
      "1}]";
  for (const std::string operation : {"difference", "intersection"}) {
    const Solids solids = solids_in_mm(operation + operands);
    EXPECT_EQ(solids[0]->contains({2e-3, 0, 2e-3}), operation == "intersection");
    EXPECT_NEAR(share_of(spans_of(solids, {0, 0, 2e-3}, {4e-3, 0, 2e-3})), 0.5, 1e-9);
  }
}

TEST(Solids, KeepTheirDetailsWhenCornersAreVeryFarAway) {
  const std::string prism = "prism: {axis: z, range: [0, 1], polygon: ";
  for (const std::string& keys :
       {prism + "[[-1e7, -1], [1e7, -1], [1e7, 1], [8, 1], [8, 1.1], [0, 8], [-8, 1.1], [-8, 1], [-1e7, 1]]}",
        "union: [box: {from: [-1e6, -1, 0], to: [1e6, 1, 1]}, " + prism +
            "[[-8, 0], [8, 0], [8, 1.1], [0, 8], [-8, 1.1]]}]"}) {
    EXPECT_NEAR(share_of(spans_of(solids_in_mm(keys), {4e-3, 0, 5e-4}, {4e-3, 1e-2, 5e-4})), 0.455, 1e-9)
        << keys;
  }
}

TEST(Solids, AreTurnedAnticlockwiseAndInOrder) {
  const std::string box = "box: {from: [1, 0, 0], to: [3, 0.1, 0.2]}, transform: ";
  EXPECT_EQ(hull_of(solids_in_mm(box + "[rotate: {axis: z, angle: 90}, move: [0.3, 0, 0.1]]")),
            (Bounds{{2e-4, 1e-3, 1e-4}, {3e-4, 3e-3, 3e-4}}));
  EXPECT_EQ(hull_of(solids_in_mm(box + "[mirror: {x: 4}, rotate: {axis: [1, 1, 1], angle: 120}]")),
            (Bounds{{0, 5e-3, 0}, {2e-4, 7e-3, 1e-4}}));
  for (const auto& [hand, sense] : {std::pair("right", 1), {"left", -1}}) {
    const auto line = solids_in_mm("helix: {from: [0, 0, 1], to: [0, 0, 2], radius: 2, turns: 0.25, hand: " +
                                   std::string(hand) + "}")[0]
                          ->centre_line();
    EXPECT_EQ(line->points.front(), (Vec3{2e-3, 0, 1e-3}));
    EXPECT_EQ(line->points.back(), (Vec3{0, sense * 2e-3, 2e-3}));
  }
}

}  // namespace
}  // namespace oth::geometry::test
