#include <cmath>
#include <numbers>

#include "deck/imports.hpp"
#include "geometry/triangle.hpp"
#include "raster/raster.hpp"
#include "tests/deck/support.hpp"
#include "tests/physics/physics_test.hpp"
#include "text/text.hpp"

namespace oth::deck::test {
namespace {

using Facet = std::array<Vec3, 3>;
using Facets = std::vector<Facet>;

Facets operator+(Facets a, const Facets& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Facets cuboid(const Vec3& low, const Vec3& high) {
  Facets facets;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2, u = (axis + 1 + face % 2) % 3, v = (axis + 2 - face % 2) % 3;
    std::array<Vec3, 4> quad{low, low, low, low};
    for (Vec3& corner : quad) corner[axis] = face % 2 ? low[axis] : high[axis];
    quad[1][u] = quad[2][u] = high[u];
    quad[2][v] = quad[3][v] = high[v];
    facets.insert(facets.end(), {{quad[0], quad[1], quad[2]}, {quad[0], quad[2], quad[3]}});
  }
  return facets;
}

/// Its seam and poles are computed anew for each facet, so they meet only to rounding.
Facets globe(double radius, int rings) {
  const auto at = [&](int ring, int step) {
    const double theta = std::numbers::pi * ring / rings, phi = std::numbers::pi * step / rings;
    return Vec3{radius * std::sin(theta) * std::cos(phi), radius * std::sin(theta) * std::sin(phi),
                radius * std::cos(theta)};
  };
  Facets facets;
  for (int i = 0; i < rings; ++i) {
    for (int j = 0; j < 2 * rings; ++j) {
      facets.insert(facets.end(),
                    {{at(i, j), at(i + 1, j), at(i + 1, j + 1)}, {at(i, j), at(i + 1, j + 1), at(i, j + 1)}});
    }
  }
  return facets;
}

Facets inside_out(Facets facets) {
  for (Facet& facet : facets) std::swap(facet[0], facet[1]);
  return facets;
}

/// About two axes, so that no face lies along the mesh.
Facets tilted(Facets facets) {
  for (Facet& facet : facets) {
    for (Vec3& p : facet) {
      p = {0.8 * p[0] - 0.6 * p[1], 0.6 * p[0] + 0.8 * p[1], p[2]};
      p = {p[0], 0.96 * p[1] - 0.28 * p[2], 0.28 * p[1] + 0.96 * p[2]};
    }
  }
  return facets;
}

std::string ascii_stl(const Facets& facets, const std::string& end = "\n") {
  std::string text = "solid vertex part" + end;
  for (const Facet& facet : facets) {
    text.append(" facet normal 0 0 0").append(end).append("  outer loop").append(end);
    for (const Vec3& p : facet)
      text += "   vertex " + exact_text(p[0]) + "\t" + exact_text(p[1]) + " " + exact_text(p[2]) + end;
    text.append("  endloop").append(end).append(" endfacet").append(end);
  }
  return text + "endsolid vertex part" + end;
}

std::string binary_stl(const Facets& facets) {
  std::string bytes = "solid, though binary";
  bytes.resize(80, ' ');
  const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
  append(static_cast<std::uint32_t>(facets.size()));
  for (const Facet& facet : facets) {
    append(std::array<float, 3>{});
    for (const Vec3& p : facet) append(std::array<float, 3>{float(p[0]), float(p[1]), float(p[2])});
    append(std::uint16_t{});
  }
  return bytes;
}

Surface surface_in_mm(const std::string& bytes) { return parse_stl(bytes, "part.stl", *find_unit("mm")); }

Model model_with_stl(const Facets& facets, const std::string& material, const std::string& start = whole_deck,
                     const std::string& units = "mm") {
  const Folder folder;
  folder.write("part.stl", binary_stl(facets));
  Model model(read_deck(folder.write("deck.yaml", start + "geometry: [{material: " + material +
                                                      ", stl: {file: part.stl, units: " + units + "}}]")));
  model.rasterise();
  return model;
}

std::vector<bool> metal_edges(const Model& model) {
  std::vector<bool> metal(3 * 20 * 20 * 20);
  for (int n = 0; n < std::ssize(metal); ++n) {
    metal[n] = model.raster().id_of({n / 8000, {n % 20, n / 20 % 20, n / 400 % 20}}) == fixed_edge;
  }
  return metal;
}

TEST(Stl, ReadsBinaryAndAsciiAlike) {
  const Facets part = cuboid({0, -1, 0}, {22.86, 10.16, 0.035});
  const Surface surface = surface_in_mm(binary_stl(part));
  EXPECT_EQ(surface.vertices.size(), 8);
  EXPECT_TRUE(surface.oriented);
  EXPECT_EQ(surface.bounds, (Bounds{{0, -0.001, 0}, {0.02286, 0.01016, 0.000035}}));
  EXPECT_TRUE(surface_in_mm(ascii_stl(part)) == surface);
  EXPECT_TRUE(surface_in_mm("\xEF\xBB\xBF" + ascii_stl(part, "\r\n")) == surface);
  EXPECT_EQ(surface_in_mm(ascii_stl(globe(1, 8))).triangles.size(), 2 * 16 * 7);
}

TEST(Stl, RefusesDamagedFiles) {
  Facets holed = cuboid({0, 0, 0}, {1, 1, 1});
  const std::string binary = binary_stl(holed), ascii = ascii_stl(holed);
  holed.pop_back();
  const std::pair<std::string, std::vector<std::string>> cases[] = {
      {binary_stl(holed), {"part.stl", "not closed", "3 open edges"}},
      {binary.substr(0, 400), {"declares 12 facets", "holds 6"}},
      {ascii.substr(0, ascii.rfind("endloop")), {"ends inside a facet"}},
      {"solid\nfacet\nouter loop\nvertex 1,5 0 0\n", {"part.stl:4", "decimal points"}},
      {ascii_stl(cuboid({0, 0, 0}, {1, 1, 0})), {"flat"}},
      {"ISO-10303-21;\n", {"no facets"}}};
  for (const auto& fault : cases)
    EXPECT_TRUE(mentions_all(refusal([&] { surface_in_mm(fault.first); }), fault.second));
}

TEST(Stl, IsReportedSavedAndFingerprintedByItsContents) {
  const Folder folder;
  const std::string path =
      folder.write("a.yaml", whole_deck + "geometry: [{material: pec, stl: {file: a.stl}}]");
  folder.write("a.stl", binary_stl(cuboid({0, 0, 0}, {10, 20, 30})));
  folder.write("same.stl", ascii_stl(cuboid({0, 0, 0}, {10, 20, 30})));
  folder.write("other.stl", binary_stl(cuboid({0, 0, 0}, {10, 20, 31})));
  const Description deck = read_deck(path);
  EXPECT_TRUE(mentions_all(deck.notes.at(0), {"12 facets", "z 0 to 30 mm"}));
  EXPECT_TRUE(parse_deck(to_yaml(deck), "/elsewhere/deck.yaml") == deck);
  EXPECT_EQ(fingerprint(read_deck(path, {"geometry.0.stl.file=same.stl"})), fingerprint(deck));
  EXPECT_NE(fingerprint(read_deck(path, {"geometry.0.stl.file=other.stl"})), fingerprint(deck));
}

TEST(Stl, CoversTheEdgesOfTheSameBoxes) {
  const std::vector<bool> expected = metal_edges(oth::test::model_of(whole_deck + R"(geometry:
  - {material: pec, box: {from: [-20, -20, -20], to: [10, 10, 10]}}
  - {material: pec, box: {from: [0, 0, 0], to: [30, 20, 25]}}
)"));
  const Facets overlapping = cuboid({-20, -20, -20}, {10, 10, 10}) + cuboid({0, 0, 0}, {30, 20, 25});
  EXPECT_TRUE(metal_edges(model_with_stl(overlapping, "pec")) == expected);
  EXPECT_TRUE(metal_edges(model_with_stl(inside_out(overlapping), "pec")) == expected);

  Facets disordered = cuboid({-20, -20, -20}, {10, 10, 10});
  const std::vector<bool> single = metal_edges(model_with_stl(disordered, "pec"));
  std::swap(disordered[0][0], disordered[0][1]);
  EXPECT_TRUE(metal_edges(model_with_stl(disordered, "pec")) == single);
}

Facets cube(double half) { return cuboid({-half, -half, -half}, {half, half, half}); }

/// In cubic millimetres, with overlaps counted twice and cavities taken off.
double signed_volume(const Facets& facets) {
  const Surface surface = surface_in_mm(binary_stl(facets));
  double volume = 0;
  for (int index = 0; index < std::ssize(surface.triangles); ++index) {
    const geometry::Triangle t = facet(surface, index);
    for (int axis = 0; axis < 3; ++axis) volume += 1e9 / 6 * geometry::normal_of(t)[axis] * t[0][axis];
  }
  return volume;
}

TEST(Stl, HasACavityWhereOneShellLiesInsideAnotherWhicheverWayItTurns) {
  const Facets beside = cuboid({20, 0, 0}, {21, 1, 1});
  const std::pair<Facets, double> cases[] = {
      {cube(8) + cube(10), 8000 - 4096},
      {cube(10) + inside_out(cube(8)), 8000 - 4096},
      {inside_out(cube(10) + cube(8)), 4096 - 8000},
      {tilted(cube(10) + cube(9.99)), 8000 - std::pow(19.98, 3)},
      {cube(2) + cube(10) + cube(1) + cube(8) + beside, 8000 - 4096 + 64 - 8 + 1},
      {cube(10) + cuboid({1, 1, 1}, {3, 3, 3}) + inside_out(cuboid({-3, 1, 1}, {-1, 3, 3})), 8000 - 16},
      // A rod that runs from outside into the cavity.
      {cube(10) + cube(8) + cuboid({0, 0, 0}, {15, 1, 1}), 8000 - 4096 + 15}};
  for (const auto& [facets, volume] : cases) EXPECT_NEAR(signed_volume(facets), volume, 1e-9);
}

TEST(Stl, HasNoCavityWhereShellsMeetOrOnlyTheirBoundsNest) {
  const Facets clevis =
      cuboid({0, 0, 0}, {10, 2, 10}) + cuboid({0, 0, 0}, {2, 10, 10}) + cuboid({8, 0, 0}, {10, 10, 10});
  const std::pair<Facets, double> cases[] = {
      {tilted(cube(10) + cuboid({0, 0, 0}, {10, 2, 2})), 8000 + 40},
      {cube(10) + cuboid({0, 0, 0}, {11, 2, 2}), 8000 + 44},
      {clevis + cuboid({5, 5, 5}, {6, 6, 6}), 600 + 1},
      // All the corners of this pin lie in the arms of the clevis.
      {clevis + cuboid({1, 5, 5}, {9, 6, 6}), 600 + 8},
      // A post that stands in the floor of a cavity, from an exporter that turns cavities inwards.
      {cube(10) + inside_out(cube(8)) + cuboid({0, 0, -9}, {1, 1, 0}), 8000 - 4096 + 9}};
  for (const auto& [facets, volume] : cases) EXPECT_NEAR(signed_volume(facets), volume, 1e-9);
  EXPECT_TRUE(mentions_all(refusal([] { signed_volume(cube(10) + cube(8) + cuboid({0, 0, -9}, {1, 1, 0})); }),
                           {"part.stl", "cavity or a solid"}));
}

TEST(Stl, IsRefusedWhereItWouldSwallowTheMeshOrVanish) {
  const Facets block = cuboid({-20, -20, -20}, {20, 20, 0});
  EXPECT_TRUE(mentions_all(refusal([&] { model_with_stl(block, "pec", whole_deck, "m"); }),
                           {"deck.yaml:6", "-20000", "mesh, which spans", "units"}));
  EXPECT_TRUE(
      mentions_all(refusal([&] { model_with_stl(block, "pec", whole_deck, "um"); }), {"less than a cell"}));
  EXPECT_TRUE(mentions_all(
      refusal([&] { model_with_stl(tilted(block + cuboid({0, 0, -1}, {0.5, 0.5, 40})), "pec"); }),
      {"would vanish", "wire"}));
}

TEST(Stl, GetsAutomaticLinesOnItsSquareFaces) {
  const Model model = model_with_stl(cuboid({0, 0, 0}, {40, 30, 7.3}) + cuboid({11.1, 0, 0}, {23.7, 30, 20}),
                                     "pec", "units: mm\nfrequency: 3 GHz\nplane_wave: {from: {theta: 0}}\n");
  EXPECT_TRUE(std::ranges::binary_search(model.lines(0), 0.0111) &&
              std::ranges::binary_search(model.lines(0), 0.0237));
  EXPECT_TRUE(std::ranges::binary_search(model.lines(2), 0.0073));
}

TEST(Stl, ThinWallThatTheMeshJoinsToOtherMetalIsRefused) {
  const Folder folder;
  folder.write("part.stl",
               binary_stl(cuboid({-20, -20, 1}, {20, 20, 1.1}) + cuboid({-20, -20, 1}, {-10, 20, 30})));
  const auto refused = [&](const std::string& top) {
    const std::string bodies =
        "geometry:\n  - {name: lid, material: pec, stl: {file: part.stl}}\n"
        "  - {name: post, material: pec, box: {from: [5, 0, -20], to: [5, 10, " +
        top + "]}}";
    return refusal([&] { Model(read_deck(folder.write("deck.yaml", whole_deck + bodies))).rasterise(); });
  };
  EXPECT_TRUE(mentions_all(refused("0"), {"'lid' and 'post'"}));
  EXPECT_EQ(refused("1"), "(accepted)");
}

class StlSolve : public oth::test::PhysicsTest {};

TEST_P(StlSolve, ScattersAsTheSphereThatItFollows) {
  const std::string start = whole_deck + "materials: {glass: {eps: 2.25}}\n";
  const FrequencyResults faceted =
      oth::test::solve_at(device, model_with_stl(globe(30, 60), "glass", start), 3e9);
  const FrequencyResults round =
      solve(start + "geometry: [{material: glass, sphere: {center: [0, 0, 0], radius: 30}}]");
  EXPECT_NEAR(faceted.solves[0].cross_section->scattering / round.solves[0].cross_section->scattering, 1,
              0.005);
}

TEST_P(StlSolve, ScattersAsTheHollowBoxThatItIs) {
  const std::string start = whole_deck + "materials: {resin: {eps: 4}}\n";
  const FrequencyResults imported =
      oth::test::solve_at(device, model_with_stl(cube(15) + cube(10), "resin", start), 3e9);
  const FrequencyResults drawn = solve(start + R"(geometry:
  - {material: resin, box: {from: [-15, -15, -15], to: [15, 15, 15]}}
  - {material: vacuum, box: {from: [-10, -10, -10], to: [10, 10, 10]}})");
  EXPECT_NEAR(imported.solves[0].cross_section->scattering / drawn.solves[0].cross_section->scattering, 1,
              1e-5);
}

TEST_P(StlSolve, ShieldsWithWallsFarThinnerThanACell) {
  const std::string start =
      domain +
      "currents: [{at: [0, 0, 0], moment: [1, 2, 3]}]\noutputs: {probes: [[40, 40, 40], [0, 10, 0]]}\n";
  const Facets can = tilted(cuboid({-22.1, -22.1, -22.1}, {22.1, 22.1, 22.1}) +
                            inside_out(cuboid({-22, -22, -22}, {22, 22, 22})));
  const FrequencyResults results = oth::test::solve_at(device, model_with_stl(can, "pec", start), 3e9);
  const auto size = [&](int probe) { return std::abs(results.solves[0].probes[probe].e[2]); };
  EXPECT_LT(size(0), 1e-5 * size(1));
}

OTH_ON_EACH_DEVICE(StlSolve);

}  // namespace
}  // namespace oth::deck::test
