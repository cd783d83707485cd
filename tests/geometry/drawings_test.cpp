// A body gives one mesh and one result, however it is drawn.
#include <spdlog/fmt/fmt.h>

#include <random>

#include "geometry/polygon.hpp"
#include "tests/geometry/support.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::geometry::test {
namespace {

/// Columns of random widths and heights on one base line, drawn out along an axis. A roof may slope.
class Skyline {
 public:
  Skyline(std::mt19937_64& random, bool sheet, bool sloped) : axis_(static_cast<int>(random() % 3)) {
    const auto tenths = [&](int least, int most) {
      return std::uniform_int_distribution(least, most)(random);
    };
    const int bottom = tenths(-20, 20);
    range_ = {bottom / 10.0, (bottom + (sheet ? 0 : tenths(10, 30))) / 10.0};
    for (int i = 0, count = tenths(1, 4), u = tenths(-30, 0); i < count; ++i) {
      const int width = tenths(8, 30), left = tenths(1, 5) * 8, right = sloped ? tenths(1, 5) * 8 : left;
      columns_.push_back({{u / 10.0, 0},
                          {(u + width) / 10.0, 0},
                          {(u + width) / 10.0, right / 10.0},
                          {u / 10.0, left / 10.0}});
      u += width;
    }
  }

  int axis() const { return axis_; }

  std::string one_prism() const {
    Ring outline{columns_.back()[1], columns_.front()[0]};
    for (const Ring& column : columns_) outline.insert(outline.end(), {column[3], column[2]});
    return prism(outline, range_);
  }

  /// Boxes where they can be, and each cut in two across the axis if it is thick.
  std::vector<std::string> pieces() const {
    const double middle = (range_[0] + 2 * range_[1]) / 3;
    std::vector<std::string> all;
    for (const Ring& column : columns_) {
      for (const Interval& range : range_[0] == range_[1]
                                       ? std::vector{range_}
                                       : std::vector<Interval>{{middle, range_[1]}, {range_[0], middle}})
        all.push_back(column[2][1] == column[3][1] ? box(column[0], column[2], range) : prism(column, range));
    }
    return all;
  }

  std::string difference() const {
    std::string text = "difference: [" + box(columns_.front()[0], {columns_.back()[1][0], 7}, range_);
    for (const Ring& column : columns_)
      text += ", " +
              prism({column[3], column[2], {column[2][0], 8}, {column[3][0], 8}}, {range_[0] - 1, range_[1]});
    return text + "]";
  }

  /// Of the whole outline, with a fan of triangles for each cap.
  std::string stl() const {
    std::vector<Triangle> facets;
    for (const Ring& column : columns_) {
      const auto corner = [&](int i, int end) { return lifted(axis_, column[i % 4], range_[end]); };
      for (int i = 0; i < 4; ++i)
        facets.insert(facets.end(), {{corner(i, 0), corner(i + 1, 0), corner(i + 1, 1)},
                                     {corner(i, 0), corner(i + 1, 1), corner(i, 1)}});
      for (int i = 1; i < 3; ++i)
        facets.insert(facets.end(), {{corner(0, 0), corner(i + 1, 0), corner(i, 0)},
                                     {corner(0, 1), corner(i, 1), corner(i + 1, 1)}});
    }
    return ascii_stl(facets);
  }

 private:
  std::string box(const Vec2& low, const Vec2& high, const Interval& range) const {
    return "box: {from: " + text_of(lifted(axis_, low, range[0])) +
           ", to: " + text_of(lifted(axis_, high, range[1])) + "}";
  }
  std::string prism(const Ring& ring, const Interval& range) const {
    return std::string("prism: {axis: ") + "xyz"[axis_] + ", range: " + text_of(range) +
           ", polygon: " + text_of(ring) + "}";
  }

  int axis_;
  Interval range_{};
  Region columns_;
};

/// Each is a list of bodies without their material.
using Drawing = std::vector<std::string>;

std::vector<Drawing> drawings_of(const Skyline& body, bool sheet, std::mt19937_64& random) {
  Drawing pieces = body.pieces();
  std::ranges::shuffle(pieces, random);
  std::string all;
  for (const std::string& piece : pieces) all += (all.empty() ? "" : ", ") + piece;
  const std::string turn = std::string("rotate: {about: [0.7, -0.3, 1.1], axis: ") + "xyz"[random() % 3];
  std::vector<Drawing> drawings{
      {body.one_prism()},
      pieces,
      {"union: [" + all + "]"},
      {body.difference()},
      {body.one_prism() + ", transform: [" + turn + ", angle: 90}, " + turn + ", angle: -90}]"},
      {"group: [{group: [" + all + "], transform: [" + turn +
       ", angle: 33}, mirror: {x: 0.9}]}], transform: [mirror: {x: 0.9}, " + turn + ", angle: -33}]"}};
  if (!sheet) drawings.push_back({"stl: {file: body.stl}"});
  return drawings;
}

Model model_in(const Folder& folder, const std::string& start, const std::string& material,
               const Drawing& drawing) {
  std::string text = start + "geometry:\n";
  for (const std::string& body : drawing)
    text.append("  - {name: body, material: ").append(material).append(", ").append(body).append("}\n");
  return Model(deck::read_deck(folder.write("deck.yaml", text)));
}

void expect_same_lines(const Model& one, const Model& other, double tolerance = 1e-12) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>&a = one.lines(axis), &b = other.lines(axis);
    ASSERT_EQ(a.size(), b.size()) << "axis " << axis;
    for (std::size_t i = 0; i < a.size(); ++i) ASSERT_NEAR(a[i], b[i], tolerance * (a.back() - a.front()));
  }
}

const std::string in_a_wave = R"(units: mm
frequency: 10 GHz
materials: {glass: {eps: 4}, plasma: {eps: -6-2j}, brine: {eps: 4-1j}, copper: {sigma: 5.8e7}}
plane_wave: {from: {theta: 50, phi: 20}}
)";
const std::array<std::string, 4> drawn_materials{"pec", "copper", "glass", "plasma"};

TEST(Drawings, OfARandomBodyGiveOneMesh) {
  std::mt19937_64 random(7);
  const Folder folder;
  for (int trial = 0; trial < 60; ++trial) {
    const bool sheet = trial % 3 == 0;
    const std::string& material = drawn_materials[random() % (sheet ? 2 : 4)];
    const Skyline body(random, sheet, trial % 2 == 0);
    folder.write("body.stl", body.stl());
    const std::vector<Drawing> drawings = drawings_of(body, sheet, random);
    const Model first = model_in(folder, in_a_wave, material, drawings[0]);
    for (const Drawing& drawing : drawings) {
      SCOPED_TRACE(material + " " + drawings[0][0] + "\nas " + drawing[0]);
      const Model model = model_in(folder, in_a_wave, material, drawing);
      expect_same_lines(first, model);
    }
  }
}

TEST(Drawings, OfARandomBodyGiveOneMeshAtAnyAngle) {
  std::mt19937_64 random(3);
  const Folder folder;
  for (int trial = 0; trial < 30; ++trial) {
    const bool sheet = trial % 3 == 0;
    const Skyline body(random, sheet, trial % 2 == 0);
    folder.write("body.stl", body.stl());
    const std::string turn = std::string("}], transform: [rotate: {axis: ") + "xyz"[body.axis()] +
                             ", angle: " + std::to_string(5 + random() % 80) + "}]";
    std::optional<Model> first;
    for (Drawing drawing : drawings_of(body, sheet, random)) {
      for (std::string& piece : drawing) piece.insert(0, "group: [{").append(turn);
      SCOPED_TRACE(drawing[0]);
      Model model = model_in(folder, in_a_wave, "pec", drawing);
      if (first) expect_same_lines(*first, model, 1e-6);
      if (!first) first = std::move(model);
    }
  }
}

TEST(Drawings, OfARandomBodyGiveOneResult) {
  std::mt19937_64 random(11);
  const Folder folder;
  const std::string coarse =
      in_a_wave +
      "mesh: {x: &a {lines: [-9, 12], cells: 15}, y: *a, z: *a}\nboundary: mur\nsolver: {tolerance: 1e-9}\n";
  for (int trial = 0; trial < 6; ++trial) {
    const bool sheet = trial > 3;
    const std::string& material = drawn_materials[trial % 4];
    const Skyline body(random, sheet, trial % 2 == 0);
    folder.write("body.stl", body.stl());
    std::optional<double> first;
    for (const Drawing& drawing : drawings_of(body, sheet, random)) {
      Model model = model_in(folder, coarse, material, drawing);
      model.rasterise();
      const double scattering = oth::test::solve_at(Device::cpu(), model, 1e10, {.tolerance = 1e-9})
                                    .solves[0]
                                    .cross_section->scattering;
      first = first.value_or(scattering);
      EXPECT_NEAR(scattering / *first, 1, 1e-6) << material << " " << drawing[0];
    }
  }
}

TEST(Drawings, OfANetAndOfAGoldBarGiveOneMesh) {
  const Folder folder;
  const std::string board =
      "units: mm\nfrequency: 3 GHz\nboundary: {zmin: pec}\nports: [{from: [0, 0, 0], to: [0, 0, 0.2]}]\n";
  expect_same_lines(model_in(folder, board, "pec",
                             {"box: {from: [0, -0.1, 0.2], to: [10, 0.1, 0.2]}",
                              "box: {from: [10, -10, 0.2], to: [30, 10, 0.2]}"}),
                    model_in(folder, board, "pec",
                             {"prism: {axis: z, range: [0.2, 0.2], polygon: [[0, -0.1], [10, -0.1], [10, "
                              "-10], [30, -10], [30, 10], [10, 10], [10, 0.1], [0, 0.1]]}"}));
  const std::string light =
      "units: nm\nwavelength: 600\nmaterials: {gold: {eps: -11.7-1.3j}}\nplane_wave: {from: {theta: 0}}\n";
  expect_same_lines(
      model_in(folder, light, "gold", {"box: {from: [-40, -10, -10], to: [40, 10, 10]}"}),
      model_in(folder, light, "gold", {"trace: {z: [-10, 10], width: 20, points: [[-40, 0], [40, 0]]}"}));
}

TEST(Drawings, OfARodInPiecesGiveOneMesh) {
  const Folder folder;
  for (const Vec3& along : {Vec3{0, -1, 0}, Vec3{0.1, 0.2, 0.2}}) {
    const auto rod = [&](double from, double to) {
      return "cylinder: {radius: 3, from: " + text_of(from * along) + ", to: " + text_of(to * along) + "}";
    };
    expect_same_lines(model_in(folder, in_a_wave, "glass", {rod(0, 20)}),
                      model_in(folder, in_a_wave, "glass", {rod(20, 19), rod(0, 4), rod(3, 19)}));
  }
}

const std::string probed_wave = in_a_wave +
                                "mesh: {x: &a {lines: [-12, 12], cells: 12}, y: *a, z: *a}\nboundary: mur\n"
                                "outputs: {probes: [[1, 1, -5]]}\ngeometry:\n";

void expect_same_field(const Drawing& one, const Drawing& other) {
  const auto field_behind = [](const Drawing& bodies) {
    std::string text = probed_wave;
    for (const std::string& body : bodies) text += "- {material: " + body + "}\n";
    return oth::test::solve_at(Device::cpu(), oth::test::model_of(text), 1e10, {.tolerance = 1e-9})
        .solves[0]
        .probes[0]
        .e[1];
  };
  EXPECT_LT(std::abs(field_behind(one) / field_behind(other) - 1.0), 1e-6) << one.back();
}

TEST(Drawings, OfHolesInALayerGiveOneResult) {
  const std::string screen = "layer: {z: [0, 0]}", slot = "box: {from: [-8, -4, 0], to: [8, 4, 0]}",
                    strip = "pec, box: {from: [-6, -2, 0], to: [6, 0, 0]}";
  expect_same_field({"pec, difference: [" + screen + ", " + slot + "]"},
                    {"pec, " + screen, "vacuum, " + slot});
  expect_same_field({strip, "pec, difference: [" + screen + ", " + slot + "]"},
                    {"pec, " + screen, "vacuum, " + slot, strip});

  const std::string film = "layer: {z: [-2, 2]}",
                    bore = "cylinder: {from: [0, 0, -2], to: [0, 0, 2], radius: 4}",
                    pit = "box: {from: [4, 4, 0], to: [8, 8, 2]}", cladding = "glass, layer: {z: [-6, 6]}";
  expect_same_field({cladding, "plasma, difference: [difference: [" + film + ", " + bore + "], " + pit + "]"},
                    {cladding, "plasma, " + film, "glass, " + bore, "glass, " + pit});
  expect_same_field({"glass, difference: [box: {from: [-20, -20, -2], to: [20, 20, 2]}, " + bore + "]"},
                    {"glass, " + film, "vacuum, " + bore});
}

TEST(Drawings, OfAHoleInAFoilThatTheMeshFlattensGiveThatOfASheet) {
  for (const auto& [low, high] : {std::pair<std::string, std::string>("0", "0.035"), {"0.2", "0.235"}}) {
    expect_same_field(
        {fmt::format("pec, difference: [layer: {{z: [{0}, {1}]}}, cylinder: {{radius: 7, from: [0, 0, {0}], "
                     "to: [0, 0, {1}]}}]",
                     low, high)},
        {"pec, difference: [layer: {z: [0, 0]}, cylinder: {radius: 7, from: [0, 0, 0], to: [0, 0, 1]}]"});
  }
}

TEST(Drawings, OfALitLayerAreRefusedIfItCannotStayALayer) {
  const std::string bodies =
      R"(- {name: via, material: pec, cylinder: {from: [0, 0, -4], to: [0, 0, 4], radius: 2}}
- {material: glass, difference: [layer: {z: [-2, 2]}, box: {from: [-4, -4, -2], to: [4, 4, 2]}]})";
  EXPECT_TRUE(
      mentions_all(refusal([&] { oth::test::model_of(probed_wave + bodies); }), {"'via'", "after it"}));
}

TEST(Drawings, OfAHoleThatAPeriodicCellCutsOffGetAWarning) {
  const Model model = oth::test::model_of(in_a_wave + R"(boundary: {x: periodic, y: periodic}
mesh: {region: {from: [-5, -5, 0], to: [5, 5, 0]}}
geometry:
  - {material: glass, difference: [layer: {z: [0, 2]}, cylinder: {from: [5, 0, 0], to: [5, 0, 2], radius: 3}]}
)");
  ASSERT_EQ(model.warnings().size(), 1);
  EXPECT_TRUE(mentions_all(model.warnings()[0], {"cut off", "xmax"}));
}

TEST(Drawings, OfALossyBodyInSlicesThinnerThanACellGiveOneResult) {
  Drawing slices;
  for (int i = 0; i < 8; ++i)
    slices.push_back("brine, box: {from: [-4, " + std::to_string(i / 4.0) + ", -2], to: [4, " +
                     std::to_string((i + 1) / 4.0) + ", 2]}");
  expect_same_field(slices, {"brine, box: {from: [-4, 0, -2], to: [4, 2, 2]}"});
}

SolveResults lit_from_above(const std::string& material, const std::string& geometry) {
  const std::string deck =
      "units: mm\nfrequency: 1 GHz\nmaterials: {one: " + material + ", same: " + material + R"(}
plane_wave: {from: {theta: 0}, polarization: phi}
mesh: {x: &a {lines: [-12, 12], cells: 16}, y: *a, z: {lines: [-9, 9], cells: 8}}
boundary: mur
outputs: {probes: [[1, 1, -2]]}
geometry:
)" + geometry;
  return oth::test::solve_at(Device::cpu(), oth::test::model_of(deck), 1e9, {.tolerance = 1e-10}).solves[0];
}

TEST(Drawings, OfALossyBodyGiveOneResultWhateverThePiecesAreCalled) {
  for (const auto& [material, range] : {std::pair("{eps: -6-2j}", "[-1.3, 1.7]"),
                                        {"{eps: 4-1j, mu: 2-1j}", "[-1.3, 1.7]"},
                                        {"{sigma: 5.8e7}", "[0, 0.035]"},
                                        {"{sigma: 1e6, thickness: 1 um}", "[0, 0]"}}) {
    SCOPED_TRACE(material);
    const auto prism = [range = range](const std::string& keys, const std::string& corners) {
      return fmt::format("- {{{}, prism: {{axis: z, range: {}, polygon: [{}]}}}}\n", keys, range, corners);
    };
    const SolveResults whole =
        lit_from_above(material, prism("material: one", "[-7, -7], [7, -7], [7, 7], [-7, 7]"));
    const SolveResults halves =
        lit_from_above(material, prism("name: lower, material: one", "[-7, -7], [7, -7], [7, 7]") +
                                     prism("name: upper, material: same", "[-7, -7], [7, 7], [-7, 7]"));
    EXPECT_NEAR(halves.cross_section->scattering / whole.cross_section->scattering, 1, 1e-8);
    EXPECT_NEAR(halves.cross_section->absorption / whole.cross_section->absorption, 1, 1e-8);
    EXPECT_LT(std::abs(halves.probes[0].e[1] / whole.probes[0].e[1] - 1.0), 1e-8);
  }
}

// A body that hardly differs from vacuum, and a film of high resistance, lie in a uniform field. Copper is
// cut in the middle.
TEST(Drawings, OfALossyBodyInPiecesBookItsLossByTheirNames) {
  for (const auto& [material, top, seam] : {std::tuple("{eps: 1-1e-4j}", 2.0, -3.3),
                                            {"{sigma: 0.1, thickness: 1 um}", 0.0, -3.75},
                                            {"{sigma: 5.8e7}", 0.035, 0.0}}) {
    const Model model = oth::test::model_of(fmt::format(R"(units: mm
frequency: 1 GHz
materials: {{one: {0}}}
currents: [{{from: [-12, -12, 4.5], to: [12, 12, 4.5], density: [0, 1, 0]}}]
mesh: {{x: &a {{lines: [-12, 12], cells: 16}}, y: *a, z: {{lines: [-9, 9], cells: 8}}}}
boundary: {{x: pmc, y: pec, z: mur}}
geometry:
  - {{name: left, material: one, box: {{from: [-6.75, -6, 0], to: [{2}, 6, {1}]}}}}
  - {{name: right, material: one, box: {{from: [{2}, -6, 0], to: [6.75, 6, {1}]}}}}
)",
                                                        material, top, seam));
    const PowerBalance power =
        *oth::test::solve_at(Device::cpu(), model, 1e9, {.tolerance = 1e-10}).solves[0].power;
    ASSERT_EQ(power.lost_by_body.size(), 2U) << material;
    EXPECT_EQ(power.lost_by_body[0].first, "left");
    EXPECT_NEAR(power.lost_by_body[0].second / power.lost, (seam + 6.75) / 13.5, 1e-5) << material;
  }
}

/// Two blocks with six sides on the x axis, and between them a neck of this length and radius, if that is
/// positive.
std::string dumbbell(double length, double radius) {
  const std::vector<Vec2> outline{{-length / 2 - 9, 0},  {-length / 2 - 8, 5}, {-length / 2, 4},
                                  {-length / 2, radius}, {length / 2, radius}, {length / 2, 4},
                                  {length / 2 + 8, 5},   {length / 2 + 9, 0}};
  std::vector<Triangle> facets;
  for (std::size_t n = 0; n + 1 < outline.size(); ++n) {
    for (int side = 0; side < 6; ++side) {
      const auto corner = [&](int along, int round) {
        const auto [x, r] = outline[n + along];
        const double angle = (side + round) % 6 * std::numbers::pi / 3;
        return Vec3{x, r * std::cos(angle) + 0.0, r * std::sin(angle) + 0.0};
      };
      if (outline[n][1] > 0) facets.push_back({corner(0, 0), corner(0, 1), corner(1, 0)});
      if (outline[n + 1][1] > 0) facets.push_back({corner(0, 1), corner(1, 1), corner(1, 0)});
    }
  }
  return ascii_stl(facets);
}

TEST(Drawings, OfANeckThatTheMeshWouldBreakAreRefused) {
  const Folder folder;
  const std::string start = in_a_wave + "mesh: {x: &a {lines: [-14, 14], cells: 28}, y: *a, z: *a}\n";
  const auto refusal_of = [&](double length, double radius, int angle) {
    folder.write("body.stl", dumbbell(length, radius));
    const std::string body = fmt::format(
        "stl: {{file: body.stl}}, transform: [rotate: {{axis: [0, 1, 2], angle: {}}}, move: [0.2, 0.3, 0.4]]",
        angle);
    return refusal([&] { model_in(folder, start, "pec", {body}).rasterise(); });
  };
  for (const int angle : {0, 35}) {
    for (const double length : {2.5, 4.0, 5.5}) {
      SCOPED_TRACE(fmt::format("{} long at {} degrees", length, angle));
      EXPECT_TRUE(mentions_all(refusal_of(length, 0.05, angle), {"narrower than its cells"}));
      EXPECT_EQ(refusal_of(length, 1.2, angle), "(accepted)");
      EXPECT_EQ(refusal_of(length, 0, angle), "(accepted)");
    }
  }
}

TEST(Drawings, KeepASheetThatTwoLaterBodiesOnlyTouch) {
  const std::string strip = "pec, box: {from: [-4, -4, 0], to: [4, 4, 0]}",
                    below = "glass, box: {from: [-6, -6, -2], to: [6, 6, 0]}",
                    above = "glass, box: {from: [-6, -6, 0], to: [6, 6, 2]}";
  expect_same_field({strip, below, above}, {below, above, strip});
}

TEST(Drawings, AreNotUnitedPastABodyThatCutsThem) {
  const deck::Description deck = deck_with(R"(geometry:
  - {material: pec, box: {from: [0, 0, 0], to: [9, 9, 0]}}
  - {material: vacuum, box: {from: [3, 0, 0], to: [6, 9, 0]}}
  - {material: pec, box: {from: [4, 0, 0], to: [5, 9, 0]}}
)");
  const std::vector<Part> parts = model::united_parts(deck).list;
  const auto material_at = [&](double x) {
    int material = -1;
    for (const Part& part : parts) material = part.solid->contains({x, 0.004, 0}) ? part.material : material;
    return material;
  };
  EXPECT_EQ(material_at(0.0035), deck::vacuum);
  EXPECT_EQ(material_at(0.0045), deck::pec);
}

}  // namespace
}  // namespace oth::geometry::test
