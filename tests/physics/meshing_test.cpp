#include <algorithm>
#include <map>
#include <numbers>
#include <set>

#include "mesh/mesh.hpp"
#include "physics/meshed_view.hpp"
#include "raster/raster.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

/// Ten cells of 1 mm each way. The bodies start on line 7.
std::string ten_cells(const std::string& bodies, const std::string& rest = "boundary: mur\n") {
  return R"(units: mm
frequency: 3 GHz
mesh: {x: {lines: [0, 10], cells: [10]}, y: {lines: [0, 10], cells: [10]}, z: {lines: [0, 10], cells: [10]}}
materials: {glass: {eps: 4}, lossy: {eps: 3, sigma: 0.1}}
currents: [{at: [9, 9, 9.5], moment: [0, 0, 1]}]
geometry:
)" + bodies +
         "\n" + rest;
}

/// The permittivities of a model's edges, as the solver gets them.
class Edges {
 public:
  explicit Edges(const std::string& yaml) : Edges(model_of(yaml)) {}
  explicit Edges(Model from) : model(std::move(from)), problem_(model, model.description().frequencies[0]) {}

  bool metal(int axis, const Point3& at) const { return id(axis, at) == fixed_edge; }
  Phasor eps(int axis, const Point3& at) const {
    return to_std(problem_.system().table.permittivity[id(axis, at)]);
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    const Point3 cells = model.cells();
    for (int axis = 0; axis < 3; ++axis) {
      for (int z = 0; z <= cells[2] - (axis == 2); ++z) {
        for (int y = 0; y <= cells[1] - (axis == 1); ++y) {
          for (int x = 0; x <= cells[0] - (axis == 0); ++x) visit(axis, Point3{x, y, z});
        }
      }
    }
  }

  std::set<model::Edge> metal_edges() const {
    std::set<model::Edge> edges;
    for_each([&](int axis, const Point3& at) {
      if (metal(axis, at)) edges.insert({axis, at});
    });
    return edges;
  }

  Model model;

 private:
  MaterialId id(int axis, const Point3& at) const { return model.raster().id_of({axis, at}); }

  Problem problem_;
};

TEST(Meshing, LikelySlipsGetAWarning) {
  const std::string box = "  - {material: pec, box: {from: [2, 2, 3], to: [6, 7, 3]}}";
  for (const std::string setting : {"cells: 2", "order: 0", "order: 30", "reflection: 0.5"}) {
    const std::string pml = "pml: {" + setting + "}\n";
    EXPECT_TRUE(warns(model_of(ten_cells(box, pml)).warnings(), {"PML reflects"})) << setting;
    EXPECT_EQ(model_of(ten_cells(box, pml + "boundary: mur")).warnings(), std::vector<std::string>{});
  }
  const auto polygon = [](const std::string& corners) {
    return model_of(
               ten_cells("  - {material: glass, prism: {axis: z, range: [2, 4], polygon: " + corners + "}}"))
        .warnings();
  };
  EXPECT_EQ(polygon("[[2, 2], [7, 2], [4, 4], [7, 7], [2, 7]]"), std::vector<std::string>{});
  EXPECT_TRUE(warns(model_of(ten_cells(box).substr(std::size("units: mm"))).warnings(),
                    {"100.1 wavelengths", "metres"}));
}

TEST(Meshing, WhatLiesBehindAWavePortIsReportedOrRefused) {
  const auto guide = [](const std::string& direction, const std::string& more) {
    return R"(units: mm
frequency: 10 GHz
boundary: {x: pec, y: pec}
mesh: {x: {lines: [0, 20], cells: [10]}, y: {lines: [0, 10], cells: [5]}, z: {lines: [0, 40], cells: [20]}}
ports:
  - {name: out, type: wave, from: [0, 0, 30], to: [20, 10, 30], direction: )" +
           direction + "}\n" + more;
  };
  const std::string in = "  - {name: in, type: wave, from: [0, 0, 10], to: [20, 10, 10], direction: +z}\n";
  const std::string iris =
      "geometry: [{name: iris, material: pec, box: {from: [0, 0, 20], to: [6, 10, 20]}}]";
  EXPECT_EQ(model_of(guide("-z", in + iris)).warnings(), std::vector<std::string>{});
  EXPECT_TRUE(warns({refusal_of(guide("+z", in))}, {"'in' lies behind port 'out'", "direction"}));
  EXPECT_TRUE(warns(model_of(guide("+z", iris)).warnings(), {"'iris' ends behind port 'out'"}));
}

TEST(Meshing, SheetOffByRoundingIsTheSameSheet) {
  const Edges exact(ten_cells("  - {material: pec, box: {from: [2, 2, 3], to: [6, 7, 3]}}"));
  const Edges rounded(ten_cells(
      "  - {material: pec, box: {from: [2, 2, 3.000000000000001], to: [6, 7, 3.000000000000001]}}"));
  EXPECT_EQ(exact.metal_edges().size(), 4U * 6 + 5 * 5);
  EXPECT_EQ(exact.metal_edges(), rounded.metal_edges());
  EXPECT_EQ(rounded.model.warnings(), std::vector<std::string>{});
}

TEST(Meshing, ThinCopperBetweenLinesKeepsItsHeights) {
  const Edges found(
      ten_cells("  - {name: trace, material: pec, box: {from: [2, 2, 3.47], to: [6, 7, 3.505]}}"));
  EXPECT_EQ(found.metal_edges(),
            Edges(ten_cells("  - {material: pec, box: {from: [2, 2, 3], to: [6, 7, 3]}}")).metal_edges());
  // The edges to the nodes under and over it have the capacitance of their true lengths.
  EXPECT_NEAR(found.eps(2, {4, 4, 2}).real(), 1 / 1.47, 1e-3);
  EXPECT_NEAR(found.eps(2, {4, 4, 3}).real(), 1 / 0.495, 3e-3);
  EXPECT_TRUE(warns(found.model.warnings(), {"'trace' lies between mesh lines", "0.47 mm"}));
}

TEST(Meshing, WhatWouldVanishIsRefused) {
  const auto refused = [](const std::string& bodies, const std::vector<std::string>& words) {
    return warns({refusal_of(ten_cells(bodies))}, words);
  };
  EXPECT_TRUE(refused("  - {name: bead, material: pec, sphere: {center: [3.2, 3.2, 3.2], radius: 0.2}}",
                      {"deck.yaml:7", "'bead'", "3 mm", "vanish"}));
  EXPECT_TRUE(refused("  - {material: pec, wire: {points: [[3, 3, 3.1], [3, 3, 3.3]]}}", {"vanish"}));
  EXPECT_TRUE(
      refused("  - {material: glass, box: {from: [20, 0, 0], to: [30, 5, 5]}}", {"outside the mesh"}));
  EXPECT_TRUE(refused("  - {material: glass, box: {from: [2, 2, 3], to: [6, 7, 3]}}", {"no thickness"}));
  EXPECT_TRUE(refused("  - {material: pec, box: {from: [8, 8, 8], to: [10, 10, 10]}}",
                      {"deck.yaml:5", "current 1", "metal"}));
}

TEST(Meshing, MisplacedPortsAreRefusedOrReported) {
  const auto with = [](const std::string& ports) {
    return ten_cells("  - {material: pec, box: {from: [2, 2, 3], to: [6, 7, 3]}}",
                     "boundary: {xmin: pec}\nports: [" + ports + "]\n");
  };
  EXPECT_TRUE(warns({refusal_of(with("{name: a, from: [3, 3, 20], to: [3, 3, 21]}"))},
                    {"deck.yaml:9", "'a'", "not inside"}));
  EXPECT_TRUE(warns({refusal_of(with("{name: a, from: [0, 3, 2], to: [0, 3, 3]}"))}, {"'a'", "PEC wall"}));
  EXPECT_TRUE(warns(
      {refusal_of(
          with("{name: a, from: [3, 3, 1], to: [3, 3, 3]}, {name: b, from: [3, 3, 2], to: [3, 3, 3]}"))},
      {"'a'", "'b'", "shares"}));
  EXPECT_TRUE(
      warns(model_of(with("{name: a, from: [3, 3, 2.8], to: [3, 3, 3]}")).warnings(), {"'a'", "snapped"}));
  EXPECT_TRUE(warns({refusal_of(with("{name: a, from: [3, 4, 3], to: [4, 4, 3]}"))}, {"'a'", "shorted"}));
  EXPECT_TRUE(warns(model_of(with("{name: a, from: [3, 4, 3], to: [3, 4, 5]}")).warnings(),
                    {"'a'", "no metal at [3, 4, 5]"}));
  EXPECT_EQ(model_of(with("{name: a, from: [0, 4, 3], to: [2, 4, 3]}")).warnings(),
            std::vector<std::string>{});
}

TEST(Meshing, CurvedMetalHasNoWhiskers) {
  const Edges found(ten_cells("  - {material: pec, sphere: {center: [4.3, 4.6, 4.9], radius: 3.3}}"));
  const MeshedGeometry geometry = meshed_geometry(found.model);
  ASSERT_EQ(geometry.materials.size(), 1U);
  EXPECT_TRUE(geometry.materials[0].wires.empty());
  // A solid's surface has no rim: every side of a face is shared with another.
  std::map<model::Edge, int> faces_at;
  const auto node = [](double metres) { return static_cast<int>(std::lround(metres * 1e3)); };
  for (const Extent& face : geometry.materials[0].faces) {
    found.for_each([&](int axis, const Point3& at) {
      int count = 1;
      for (int a = 0; a < 3; ++a) {
        const int low = node(face.low[a]);
        const int high = node(face.high[a]);
        count *= (at[a] >= low && at[a] + (a == axis) <= high) *
                 (a != axis && at[a] > low && at[a] < high ? 2 : 1);
      }
      if (count > 0) faces_at[{axis, at}] += count;
    });
  }
  EXPECT_GT(faces_at.size(), 200U);
  for (const auto& [edge, count] : faces_at) EXPECT_EQ(count % 2, 0);
}

TEST(Meshing, MetalKeepsItsSurface) {
  const std::string block = "  - {material: pec, box: {from: [1, 1, 1], to: [7, 7, 7]}}\n";
  const Edges guide(ten_cells(block + "  - {material: glass, box: {from: [2, 2, 1], to: [6, 6, 7]}}"));
  EXPECT_TRUE(guide.metal(2, {2, 4, 3}));
  EXPECT_FALSE(guide.metal(0, {2, 4, 3}));
  EXPECT_FALSE(guide.metal(0, {3, 4, 1})) << "a flush hole is open";
  EXPECT_EQ(guide.eps(0, {2, 3, 3}), 4.0);

  const Edges thin_walls(
      ten_cells(block + "  - {material: vacuum, box: {from: [1.1, 1.1, 1], to: [6.9, 6.9, 7]}}"));
  EXPECT_EQ(thin_walls.metal_edges().size(), 24U * 7 + 24 * 6);

  const std::string sheet = "  - {material: pec, box: {from: [1, 1, 4], to: [7, 7, 4]}}\n";
  const auto count = [&](const std::string& later) {
    return Edges(ten_cells(sheet + later)).metal_edges().size();
  };
  EXPECT_EQ(count("  - {material: glass, layer: {z: [4, 6]}}\n  - {material: lossy, layer: {z: [2, 4]}}"),
            84U);
  EXPECT_EQ(count("  - {material: vacuum, box: {from: [3, 2, 4], to: [4, 6, 4]}}"), 84U - 3);
  EXPECT_EQ(count("  - {material: glass, layer: {z: [3, 5]}}"), 0U);
  EXPECT_EQ(
      Edges(ten_cells(block + "  - {material: vacuum, box: {from: [3, 2, 7], to: [5, 6, 7]}}")).metal_edges(),
      Edges(ten_cells(block)).metal_edges());
}

TEST(Meshing, CurvedShellsDoNotLeak) {
  for (const std::string inner : {"3.95", "3.7", "3.4", "3.1", "2.9", "2.7", "2.5", "2.3"}) {
    const Edges found(
        ten_cells("  - {material: pec, sphere: {center: [5.2, 4.9, 5.1], radius: 4}}\n"
                  "  - {material: vacuum, sphere: {center: [5.2, 4.9, 5.1], radius: " +
                  inner + "}}"));
    // A face couples all of its edges that are not metal.
    std::set<model::Edge> reached{{0, {5, 5, 5}}};
    for (std::vector<model::Edge> pending(reached.begin(), reached.end()); !pending.empty();) {
      const auto [axis, at] = pending.back();
      pending.pop_back();
      ASSERT_TRUE(std::ranges::min(at) > 0 && std::ranges::max(at) < 10) << inner;
      for (int side = 0; side < 4; ++side) {
        const auto moved = [](Point3 node, int along, int by) { return node[along] += by, node; };
        const int across = deck::axes_across(axis)[side / 2];
        const Point3 face = moved(at, across, -(side % 2));
        for (const model::Edge& edge :
             {model::Edge{axis, moved(at, across, 1 - 2 * (side % 2))}, model::Edge{across, face},
              model::Edge{across, moved(face, axis, 1)}}) {
          if (!found.metal(edge.axis, edge.at) && reached.insert(edge).second) pending.push_back(edge);
        }
      }
    }
    EXPECT_GT(reached.size(), 40U);
  }
}

TEST(Meshing, FlatInterfaceIsArithmeticAlongAndHarmonicAcross) {
  const Edges found(ten_cells("  - {material: glass, layer: {y: [-inf, 4.25]}}"));
  EXPECT_EQ(found.model.mesh().outermost, 1);
  EXPECT_NEAR(found.eps(0, {5, 4, 5}).real(), 0.75 * 4 + 0.25, 1e-12);
  EXPECT_NEAR(found.eps(1, {5, 4, 5}).real(), 1 / (0.25 / 4 + 0.75), 1e-12);
}

TEST(Meshing, AveragingKeepsTheVolumeOfEveryShape) {
  const double pi = std::numbers::pi;
  for (const auto& [shape, volume] :
       {std::pair{"sphere: {center: [5.1, 4.8, 5.3], radius: [3, 2, 1.5]}", 4 * pi * 3},
        {"sphere: {center: [5.1, 4.8, 5.3], radius: 0.45}", 4 * pi / 3 * 0.45 * 0.45 * 0.45},
        {"cylinder: {from: [3, 3, 3], to: [6, 7, 3], radius: [1.5, 0]}", pi * 1.5 * 1.5 * 5 / 3},
        {"cylinder: {from: [5, 7.3, 5], to: [5, 2, 5], radius: [2, 1]}", pi * 5.3 * 7 / 3},
        {"prism: {axis: x, range: [2, 4.4], polygon: [[2, 2], [8, 2], [8, 7], [5, 4], [2, 7]]}", 2.4 * 21},
        {"box: {from: [2.1, 2, 2], to: [2.2, 3, 4]}, repeat: {count: [3, 2, 1], step: [0.3, 2.5, 0]}",
         1.2}}) {
    std::string yaml = ten_cells(std::string("  - {material: glass, ") + shape + "}", "");
    yaml.replace(yaml.find("eps: 4"), 6, "eps: 1.001");
    const Edges found(yaml);
    double sum = 0;
    found.for_each([&](int axis, const Point3& at) { sum += (found.eps(axis, at).real() - 1) / 0.003; });
    EXPECT_NEAR(sum / volume, 1, volume < 1 ? 0.03 : 0.005) << shape;
  }
}

TEST(Meshing, LayersHaveExactlyEqualValuesOnAGradedMeshAndThroughThePml) {
  const Edges found(R"(
frequency: 1 GHz
boundary: {all: pml, x: periodic}
mesh:
  x: {lines: [0, 0.0131, 0.05], cells: [3, 7]}
  y: {lines: [-0.01, 0.0017, 0.03], cells: [5, 3]}
  z: {lines: [0, 0.007, 0.03], cells: [3, 7]}
materials: {board: {eps: 4.3, tan_delta: 0.02}}
geometry:
  - {name: left, material: board, box: {from: [0, -0.01, 0.0011], to: [0.0213, 0.03, 0.0103]}}
  - {name: right, material: board, box: {from: [0.0213, -0.01, 0.0011], to: [0.05, 0.03, 0.0103]}}
currents: [{at: [0.01, 0.01, 0.02], moment: [0, 0, 1]}]
)");
  for (int axis = 0; axis < 3; ++axis) {
    for (int z = 0; z < 10; ++z) {
      for (int y = -7; y < 15; ++y) {
        for (int x = 0; x < 10; ++x)
          ASSERT_EQ(found.eps(axis, {x, y, z}), found.eps(axis, {0, 0, z})) << axis << x << y << z;
      }
    }
  }
}

TEST(Meshing, BodiesGoOnThroughThePml) {
  const Edges found(
      ten_cells("  - {name: guide, material: glass, box: {from: [0, 3, 3], to: [13, 6, 6]}}\n"
                "  - {material: pec, wire: {points: [[2, 0, 8], [2, 5, 8]]}}",
                ""));
  EXPECT_EQ(found.eps(1, {-7, 4, 4}), 4.0);
  EXPECT_EQ(found.eps(0, {17, 4, 4}), 4.0);
  EXPECT_TRUE(found.metal(1, {2, -8, 8}));
  EXPECT_FALSE(found.metal(0, {2, -4, 8}));
  EXPECT_TRUE(warns(found.model.warnings(), {"'guide'", "xmax", "PML"}));
}

TEST(Meshing, DoubtfulMeshesGetWarnings) {
  const auto changed = [](const std::string& from, const std::string& to) {
    std::string yaml = ten_cells(
        "  - {name: hidden, material: lossy, sphere: {center: [4, 4, 4], radius: 1}}\n"
        "  - {material: glass, box: {from: [1, 1, 1], to: [7, 7, 7]}}");
    return model_of(yaml.replace(yaml.find(from), from.size(), to)).warnings();
  };
  EXPECT_TRUE(warns(changed("3 GHz", "2.4"), {"8.01e-11 wavelengths"}));
  EXPECT_TRUE(warns(changed("3 GHz", "37.5 GHz"), {"'glass'", "4 cells per wavelength"}));
  EXPECT_TRUE(warns(changed("[0, 10], cells: [10]", "[0, 5, 5.000001, 10], cells: [5, 1, 5]"),
                    {"x = 5 mm", "1e+06 times"}));
  EXPECT_TRUE(warns(changed("mur", "pml"), {"'hidden'", "no effect"}));
}

TEST(Meshing, NeckOfAPolygonBetweenCentresIsKept) {
  const Edges found(
      ten_cells("  - {material: pec, prism: {axis: z, range: [3, 3], polygon: [[1, 3.1], [9, 3.1], "
                "[9, 6], [8, 6], [8, 3.3], [2, 3.3], [2, 6], [1, 6]]}}"));
  for (int x = 1; x < 9; ++x) EXPECT_TRUE(found.metal(0, {x, 3, 3})) << x;
  EXPECT_EQ(found.model.warnings(), std::vector<std::string>{});
}

TEST(Meshing, OpenFdtdRulesSampleSpreadAndDropLossInThePml) {
  Model model(deck::parse_deck(R"(OpenFDTD 4 2
xmesh = 0 10 0.01
ymesh = 0 10 0.01
zmesh = 0 10 0.01
material = 1 4 0.1 1 0
material = 2 2 0 1e10 1e10
geometry = 2 1 0 0.01 0 0.01 0 0.002
geometry = 1 1 0.0034 0.0036 0.0034 0.0036 0.0052 0.0052
geometry = 3 1 0.0064 0.0066 0.0064 0.0066 0.005 0.005
load = X 0.0035 0.003 0.005 R 50
feed = Z 0.008 0.008 0.0085 1 0 50
abc = 1 5 2 1e-5
frequency1 = 1e9 1e9 0
end
)",
                               "deck.ofd"));
  model.rasterise();
  const Edges found(std::move(model));
  EXPECT_EQ(found.eps(0, {5, 5, 2}), found.model.description().materials[2].permittivity(1e9));
  EXPECT_EQ(found.eps(0, {-2, 5, 2}), 4.0);
  EXPECT_EQ(found.eps(2, {5, 5, 2}), 1.0);
  EXPECT_EQ(found.metal_edges(),
            (std::set<model::Edge>{
                {0, {3, 3, 5}}, {0, {3, 4, 5}}, {1, {3, 3, 5}}, {1, {4, 3, 5}}, {2, {8, 8, 8}}}));
  EXPECT_EQ(found.eps(1, {7, 6, 5}), found.model.description().materials[3].permittivity(1e9));
  EXPECT_TRUE(warns(found.model.warnings(), {"load 1", "no effect"}));
}

TEST(Meshing, ViewShowsWhatWasMeshed) {
  const Model model =
      model_of(ten_cells("  - {material: glass, box: {from: [1, 2, 3], to: [4, 6, 8]}}\n"
                         "  - {material: pec, wire: {points: [[6, 1, 2], [6, 5, 2]]}}"));
  const MeshedGeometry geometry = meshed_geometry(model);
  ASSERT_EQ(geometry.materials.size(), 2U);
  ASSERT_EQ(geometry.materials[0].wires.size(), 1U);
  EXPECT_NEAR(geometry.materials[0].wires[0].high[1], 5e-3, 1e-12);
  EXPECT_EQ(geometry.materials[1].faces.size(), 6U);
  const std::vector<int> nodes = node_materials(model, {{0, 0, 0}, {11, 11, 11}});
  EXPECT_EQ(std::ranges::count(nodes, deck::pec), 5);
  EXPECT_EQ(std::ranges::count(nodes, geometry.materials[1].material), 4 * 5 * 6);
}

}  // namespace
}  // namespace oth::test
