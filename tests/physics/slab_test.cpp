// A model that is cut into slabs must be the model of one rank, and give its results.
#include <map>
#include <random>

#include "physics/meshed_view.hpp"
#include "raster/raster.hpp"
#include "tests/physics/physics_test.hpp"
#include "tests/support/threaded_ranks.hpp"

namespace oth::test {
namespace {

/// Turns a deck's axes cyclically, so that its $z becomes `axis`. Points are written <x, y, z>.
std::string with_z_along(int axis, std::string yaml) {
  for (std::size_t at = yaml.find('<'); at != std::string::npos; at = yaml.find('<')) {
    const std::size_t length = yaml.find('>') - at + 1;
    std::string point = yaml.substr(at + 1, length - 2);
    for (int turn = axis; turn < 2; ++turn)
      point = point.substr(point.find(',') + 2).append(", ").append(point, 0, point.find(','));
    yaml.replace(at, length, '[' + point + ']');
  }
  for (std::size_t at = yaml.find('$'); at != std::string::npos; at = yaml.find('$'))
    yaml.replace(at, 2, 1, static_cast<char>('x' + (yaml[at + 1] - 'x' + axis + 1) % 3));
  return yaml;
}

/// Everything that a model and a field give, as lists of numbers and as text.
struct Digest {
  std::map<std::string, std::vector<Phasor>> numbers;
  std::vector<std::string> texts;

  void add(const std::string& name, Phasor value) { numbers[name].push_back(value); }
  template <class Values>
    requires std::ranges::range<Values>
  void add(const std::string& name, const Values& values) {
    for (const auto& value : values) add(name, value);
  }
  void add(const std::string& name, const NearField& field) {
    add(name + " E", field.e);
    add(name + " H", field.h);
  }
  void add(const std::string& name, const Extent& extent) { add(name, std::array{extent.low, extent.high}); }

  void add_geometry(const Model& model, const Box& nodes) {
    texts = model.warnings();
    for (const MeshedMaterial& material : meshed_geometry(model).materials) {
      add("faces of " + std::to_string(material.material), material.faces);
      add("wires of " + std::to_string(material.material), material.wires);
    }
    add("node materials", node_materials(model, nodes));
  }

  void add_solve(const SolveResults& solve) {
    const auto of = [&](const char* name) { return solve.source + ": " + name; };
    texts.insert(texts.end(), solve.warnings.begin(), solve.warnings.end());
    texts.insert(texts.end(), solve.faults.begin(), solve.faults.end());
    for (const Terminal& terminal : solve.terminals) {
      add(of("voltages"), terminal.voltage);
      add(of("currents"), terminal.current);
    }
    for (const PortMode& mode : solve.modes) add(of("modes"), std::array{mode.index, mode.impedance});
    add(of("points"), solve.point_voltages);
    add(of("points"), solve.beside_first_point);
    if (const auto& power = solve.power) {
      add(of("power"), std::array{power->accepted, power->radiated, power->lost});
      for (const auto& [body, watts] : power->lost_by_body) add(of("loss in ") + body, watts);
    }
    if (const auto& area = solve.cross_section) {
      add(of("cross sections"),
          std::array{area->backward, area->forward, area->scattering, area->absorption, area->extinction});
    }
    add(of("R and T"), std::array{solve.reflectance.value_or(-1), solve.transmittance.value_or(-1)});
    for (const DiffractionOrder& order : solve.orders)
      add(of("orders"), std::array{order.e_theta, order.e_phi});
    for (const ProbeResult& probe : solve.probes) {
      add(of("probe E"), probe.e);
      add(of("probe H"), probe.h);
    }
    for (const auto& pattern : solve.far_fields) {
      for (const FarFieldSample& sample : pattern)
        add(of("far field"), std::array{sample.e_theta, sample.e_phi});
    }
    add(of("planes"), solve.planes);
    add(of("lines"), solve.lines);
  }

  void expect_near(const Digest& expected, double tolerance) const {
    EXPECT_EQ(texts, expected.texts);
    ASSERT_EQ(numbers.size(), expected.numbers.size());
    for (const auto& [name, values] : expected.numbers) {
      const std::vector<Phasor>& found = numbers.at(name);
      ASSERT_EQ(found.size(), values.size()) << name;
      double size = 0;
      double error = 0;
      for (std::size_t i = 0; i < values.size(); ++i) {
        size += std::norm(values[i]);
        error += std::norm(found[i] - values[i]);
      }
      EXPECT_LE(std::sqrt(error), tolerance * std::sqrt(size)) << name;
    }
  }
};

/// Where a rank's slab starts in a whole field.
Index slab_start(const Model& model) {
  return model.slabs().layout().box.low[2] * model.layout().plane_stride();
}

/// Counts the edges and faces whose ids do not mean what they do in the whole model.
Index count_differences(const Model& part, const Model& whole) {
  const model::Raster& own = part.raster();
  const model::Raster& all = whole.raster();
  if (own.edges.size() != all.edges.size() || own.faces.size() != all.faces.size()) return -1;
  const Index ghosts = whole.layout().plane_stride();
  const Index start = slab_start(part);
  Index count = 0;
  for (Index i = -ghosts, end = own.map.layout().size() + ghosts; i < end; ++i) {
    const MaterialId id = own.map.edges()[i];
    const MaterialId expected = all.map.edges()[start + i];
    const bool mixed =
        id != fixed_edge && expected != fixed_edge && std::max(id, expected) < all.edges.size();
    count += mixed ? own.edges[id] != all.edges[expected] : id != expected;
    if (own.map.magnetic()) count += own.faces[own.map.faces()[i]] != all.faces[all.map.faces()[start + i]];
  }
  return count;
}

/// One rank's view of a model. The analysis is given noise for a field, in which every edge counts.
struct RankView {
  Model model;
  std::vector<Complex> permittivity;
  /// For each source: the right-hand side, then the fixed edges.
  std::vector<std::vector<Complex>> drives;
  Digest digest;

  RankView(const deck::Description& deck, const Device& device, const Ranks& ranks) : model(deck) {
    model.rasterise(ranks);
    digest.add_geometry(model, all_nodes(model));
    const Problem problem(model, deck.frequencies.front());
    permittivity = problem.system().table.permittivity;
    for (int face = 0; face < 6; ++face)
      digest.add("boundaries", to_std(problem.boundary_index(face / 2, face % 2)));
    const Vector u = noise(device);
    for (int source = 0; source < std::ssize(model.source_names()); ++source) {
      for (const auto write : {&Excitation::add_source, &Excitation::set_fixed_edges}) {
        Vector field = model.slabs().allocate(device);
        (problem.excitation(source).*write)(field);
        drives.push_back(field.to_host());
      }
      digest.add_solve(analyse(problem, source, u));
      if (source + 1 == std::ssize(model.source_names()))
        digest.add("volume", near_field(problem, source, u, all_nodes(model)));
    }
  }

  Vector noise(const Device& device) const {
    Vector u = model.slabs().allocate(device);
    std::vector<Complex> values(u.size());
    std::minstd_rand random;
    random.discard(2 * slab_start(model));
    const auto next = [&] { return 1e-14 * static_cast<double>(random()) - 1e-5; };
    for (Complex& value : values) value = {next(), next()};
    u.upload(values);
    return u;
  }

  void expect_part_of(const RankView& whole) const {
    EXPECT_EQ(count_differences(model, whole.model), 0);
    for (std::size_t n = 0; n < drives.size(); ++n) {
      const auto expected = whole.drives[n].begin() + slab_start(model);
      const auto near = [](Complex a, Complex b) { return abs2(a - b) <= 1e-18 * abs2(b); };
      EXPECT_TRUE(std::equal(drives[n].begin(), drives[n].end(), expected, near)) << "source " << n / 2;
    }
    digest.expect_near(whole.digest, 1e-9);
  }
};

class InSlabs : public DeviceTest {
 protected:
  Device own_device() const { return device.is_gpu() ? Device::gpu() : Device::cpu(); }

  /// A count of 0 is the most that the grid allows, which leaves some ranks nothing but PML.
  Digest compare(const deck::Description& deck, const std::vector<int>& counts) const {
    const RankView whole(deck, device, {});
    for (int count : counts) {
      if (count == 0) count = most_slabs(whole.model.layout());
      std::vector<std::optional<RankView>> parts(count);
      ThreadedRanks::run(count,
                         [&](const Ranks& ranks) { parts[ranks.rank()].emplace(deck, own_device(), ranks); });
      for (int rank = 0; rank < count; ++rank) {
        SCOPED_TRACE("rank " + std::to_string(rank) + " of " + std::to_string(count));
        parts[rank]->expect_part_of(whole);
        EXPECT_TRUE(parts[rank]->permittivity == parts[0]->permittivity);
        EXPECT_TRUE(parts[rank]->digest.numbers == parts[0]->digest.numbers);
      }
    }
    return whole.digest;
  }

  /// The deck's $z must be the axis of its layers. `outputs` are some that it has to give.
  void compare_turned(const std::string& yaml, const std::vector<std::string>& outputs,
                      int first_axis = 0) const {
    const std::array<std::vector<int>, 3> counts{{{2, 0}, {3}, {4, 0}}};
    for (int axis = first_axis; axis < 3; ++axis) {
      SCOPED_TRACE("cut along " + model::axis_name(axis));
      const deck::Description deck = deck::parse_deck(with_z_along(axis, yaml));
      ASSERT_EQ(Model(deck).mesh().outermost, axis);
      const Digest digest = compare(deck, counts[axis]);
      for (const std::string& name : outputs) EXPECT_TRUE(digest.numbers.contains(name)) << name;
    }
  }
};

TEST_P(InSlabs, AntennaAmongCurvedMetalAndConductors) {
  compare_turned(
      R"(
units: mm
frequency: 10 GHz
mesh: {$x: {lines: [0, 12], cells: [12]}, $y: {lines: [0, 10], cells: [10]}, $z: {lines: [0, 9, 14], cells: [9, 4]}}
boundary: {all: pml, $xmin: mur, $xmax: pmc, $y: mur}
pml: {cells: 3}
materials: {resin: {eps: 3, tan_delta: 0.02}, ferrite: {eps: 2, mu: 2-0.3j}, copper: {sigma: 5.8e7}}
geometry:
  - {name: board, material: resin, layer: {$z: [-inf, 1.3]}}
  - {name: ball, material: copper, sphere: {center: <4.7, 5.1, 6.2>, radius: 4.3}}
  - {name: bore, material: vacuum, cylinder: {from: <0, 5, 5>, to: <9, 5, 8>, radius: 1.4}}
  - {name: post, material: copper, box: {from: <10, 7, 0>, to: <11, 8, 14>}}
  - {name: core, material: ferrite, sphere: {center: <10, 4, 9>, radius: 1.8}}
  - {name: arms, material: pec, wire: {points: [<10, 1, 2>, <10, 1, 9>]}}
  - {name: buried, material: resin, box: {from: <1, 1, 11.5>, to: <2, 2, 12.75>}}
  - {name: plate, material: pec, box: {from: <0, 0, 10.25>, to: <3, 3, 14>}}
ports: [{name: feed, from: <10, 1, 3>, to: <10, 1, 7>}]
loads: [{name: loose, from: <11, 2, 2>, to: <11, 3, 9>, direction: +$z, r: 80}]
currents: [{at: <8.3, 9.1, 6.6>, moment: [1e-3, 2e-3, 3e-3]}]
outputs:
  probes: [<9.2, 1.3, 0.1>, <9.2, 1.3, 5.9>, <11.5, 9, 14>]
  planes: [{$x: 9}, {$z: 0}]
  lines: [{axis: $z, at: [9, 9]}]
)",
      {"feed: loss in ball", "feed: loss in core", "feed: planes H", "wires of 1"});
}

// The collar of the upright sheets reaches over more planes than a rim does.
TEST_P(InSlabs, ThickSheetsOfTwoMetals) {
  compare_turned(R"(
units: mm
frequency: 10 GHz
mesh: {$x: {lines: [0, 4], cells: [4]}, $y: {lines: [0, 6], cells: [6]}, $z: {lines: [0, 10], cells: [40]}}
pml: {cells: 3}
materials: {resin: {eps: 3}, copper: {sigma: 5.8e7, thickness: 0.4}, gold: {sigma: 4.1e7, thickness: 0.3}}
geometry:
  - {material: resin, layer: {$z: [-inf, 1]}}
  - {name: foot, material: copper, box: {from: <2, 1, 0.5>, to: <2, 4, 1.5>}}
  - {name: head, material: gold, box: {from: <2, 1, 1.5>, to: <2, 4, 2.6>}}
currents: [{at: <1, 3, 6>, moment: [1e-3, 2e-3, 3e-3]}]
)",
                 {"currents: loss in foot", "currents: loss in head"}, 2);
}

TEST_P(InSlabs, ThinWiresBetweenSheets) {
  compare_turned(R"(
units: mm
frequency: 10 GHz
mesh: {$x: {lines: [0, 8], cells: [8]}, $y: {lines: [0, 7], cells: [7]}, $z: {lines: [0, 10], cells: [10]}}
pml: {cells: 3}
materials: {resin: {eps: 3, tan_delta: 0.02}, copper: {sigma: 5.8e7}}
geometry:
  - {name: board, material: resin, layer: {$z: [-inf, 2]}}
  - {material: pec, box: {from: <1, 1, 2>, to: <7, 6, 2>}}
  - {material: pec, box: {from: <3, 2, 8>, to: <6, 5, 8>}}
  - {name: bond, material: copper, wire: {points: [<2.3, 2.1, 1>, <2.3, 2.1, 5>, <4.6, 3.2, 8>], radius: 0.05}}
ports: [{name: feed, from: <2.3, 2.1, 3>, to: <2.3, 2.1, 3.5>}]
loads: [{name: shunt, from: <6.5, 5.5, 2>, to: <5.4, 4.2, 8>, r: 80}]
plane_wave: {from: {theta: 50, phi: 40}}
)",
                 {"feed: loss in bond", "feed: loss in shunt", "plane wave: currents"});
}

TEST_P(InSlabs, FarFieldInOneMediumAndInLayers) {
  const std::string scene = R"(
units: mm
frequency: 20 GHz
mesh: {$x: {lines: [0, 8], cells: [8]}, $y: {lines: [0, 7], cells: [7]}, $z: {lines: [0, 10], cells: [10]}}
boundary: {all: pml, $xmax: pmc}
pml: {cells: 3}
materials: {glass: {eps: 2.2}, ferrite: {eps: 3-0.4j, mu: 1.7}}
currents: [{at: <5.3, 3.1, 6.6>, moment: [1e-3, 2e-3, 3e-3]}]
outputs: {far_field: {theta: [20, 90, 140], phi: [10, 200]}}
geometry:
  - {material: ferrite, box: {from: <1, 1, 4.6>, to: <7, 6, 5.9>}}
)";
  compare_turned(scene, {"currents: far field"});
  compare_turned(scene + "  - {material: glass, layer: {$z: [-inf, 3.5]}}", {"currents: far field"});
}

TEST_P(InSlabs, WavePortsAlongAndAcrossTheCuts) {
  compare_turned(R"(
units: mm
frequency: 20 GHz
mesh: {$x: {lines: [0, 8], cells: [8]}, $y: {lines: [0, 7], cells: [7]}, $z: {lines: [0, 10], cells: [10]}}
boundary: {all: pml, $y: mur, $zmin: pec}
pml: {cells: 3}
materials: {board: {eps: 4, mu: 1.2}, brass: {sigma: 1e7}}
geometry:
  - {material: board, layer: {$z: [0, 2]}}
  - {name: strip, material: brass, box: {from: <0, 3, 2>, to: <5, 4, 2>}}
  - {material: pec, box: {from: <1, 1, 7>, to: <7, 5, 10>}}
  - {material: vacuum, box: {from: <2, 2, 7>, to: <6, 4, 10>}}
ports:
  - {name: line, type: wave, from: <1, 0, 0>, to: <1, 7, 6>, direction: +$x}
  - {name: guide, type: wave, from: <2, 2, 9>, to: <6, 4, 9>, direction: -$z}
outputs: {far_field: {theta: [20, 80], phi: [10, 70]}}
)",
                 {"line: modes", "line: loss in strip", "guide: far field"});
}

TEST_P(InSlabs, PlaneWaveOnLayersAndOnAPeriodicCell) {
  const std::string scene = R"(
units: mm
frequency: 30 GHz
mesh: {$x: {lines: [0, 7], cells: [7]}, $y: {lines: [0, 6], cells: [6]}, $z: {lines: [0, 10], cells: [10]}}
pml: {cells: 3}
materials: {glass: {eps: 2.2}, ferrite: {eps: 3-0.4j, mu: 1.7}}
geometry:
  - {material: glass, layer: {$z: [-inf, 2.5]}}
  - {name: bead, material: ferrite, sphere: {center: <3, 3, 5.5>, radius: 2.4}}
  - {material: pec, box: {from: <5, 1, 3>, to: <5, 4, 8>}}
plane_wave: {from: {theta: 40, phi: 35}, polarization: rhcp}
)";
  compare_turned(
      scene + "outputs: {probes: [<4.8, 2, 5.5>, <1, 1, 8.4>], planes: [{$y: 3, incident: false}]}",
      {"plane wave: cross sections", "plane wave: probe H"});
  compare_turned(scene + "boundary: {$x: periodic, $y: periodic}\noutputs: {orders: {reference: [2, 9]}}",
                 {"plane wave: orders"}, 2);
}

TEST_P(InSlabs, FloquetPhaseAcrossTheEndsOfTheCutAxis) {
  const Digest digest = compare(deck::parse_deck(R"(
units: mm
frequency: 20 GHz
mesh: {x: {lines: [0, 9], cells: [9]}, y: {lines: [0, 9], cells: [9]}, z: {lines: [0, 19], cells: [19]}}
boundary: {x: periodic, y: periodic, z: periodic}
materials: {copper: {sigma: 5.8e7}, ferrite: {eps: 2, mu: 2}}
geometry:
  - {name: balls, material: copper, sphere: {center: [4.4, 4.6, 0.3], radius: 4.1},
     repeat: {count: [1, 1, 2], step: [0, 0, 19]}}
  - {material: pec, box: {from: [0, 0, 19], to: [2, 1, 19]}}
  - {material: ferrite, box: {from: [7, 0, 15.5], to: [9, 3, 19]}}
plane_wave: {from: {theta: 40, phi: 35}}
currents: [{at: [8.5, 8.5, 18.8], moment: [1e-6, 0, 1e-6]}]
loads: [{from: [0, 8, 17], to: [0, 8, 19], r: 50}]
outputs: {probes: [[8.5, 1, 18.9], [8.5, 1, 0.1]]}
)"),
                                {2, 3, 0});
  EXPECT_TRUE(digest.numbers.contains("volume H"));
}

TEST_P(InSlabs, OpenFdtdRules) {
  const std::string scene = R"(OpenFDTD 4 2
xmesh = 0 7 0.007
ymesh = 0 6 0.006
zmesh = 0 9 0.009
material = 1 2.5 0.15 1.8 400
geometry = 2 1 0 0.007 0 0.006 0 0.002
geometry = 2 2 0.001 0.005 0.001 0.005 0.004 0.012
geometry = 1 1 0.006 0.006 0.003 0.003 0 0.009
frequency1 = 2e10 2e10 0
frequency2 = 2e10 2e10 0
plotfar2d = 3 4
)";
  const std::string fed =
      "feed = Z 0.006 0.003 0.0045 1 0 50\nload = Z 0.006 0.003 0.0065 R 40\n"
      "point = X 0.0025 0.001 0.004 +Z\npoint = Z 0.002 0.001 0.0085\n";
  // With 3 cells of PML, four ranks have cuts at both ends of the mesh.
  for (const std::string& rest :
       {fed + "abc = 1 3 2 1e-5", fed + "abc = 0", std::string("planewave = 55 25 2\nabc = 1 3 2 1e-5")}) {
    const Digest digest = compare(deck::parse_deck(scene + rest + "\nend\n", "deck.ofd"), {4, 5, 0});
    EXPECT_TRUE(digest.numbers.contains("feeds: far field") ||
                digest.numbers.contains("plane wave: far field"));
  }
}

TEST_P(InSlabs, FieldAtThePeriodicEndRepeatsThatAtTheStart) {
  const RankView view(deck::parse_deck(R"(
frequency: 30 MHz
mesh: {x: {lines: [0, 1], cells: [1]}, y: {lines: [0, 1, 3], cells: [2, 2]}, z: {lines: [0, 3], cells: [3]}}
boundary: {x: periodic, y: periodic, z: periodic}
currents: [{at: [0, 1, 1], moment: [0, 0, 1]}]
)"),
                      device, {});
  const std::vector<Phasor>& h = view.digest.numbers.at("volume H");
  const Box nodes = all_nodes(view.model);
  model::for_each_site(nodes, [&](const Point3& at) {
    const Index image = model::site_number(nodes, view.model.mesh().wrapped({0, at}).at);
    for (int c = 0; c < 3; ++c)
      EXPECT_LT(std::abs(h[3 * model::site_number(nodes, at) + c] / h[3 * image + c] - 1.0), 1e-14);
  });
}

OTH_ON_EACH_DEVICE(InSlabs);

TEST(InSlabsRefusal, ComesFromAllRanksTogether) {
  const std::string start = R"(
units: mm
frequency: 10 GHz
mesh: {x: {lines: [0, 6], cells: [12]}, y: {lines: [0, 6], cells: [12]}, z: {lines: [0, 20], cells: [10]}}
boundary: mur
geometry:
  - {material: pec, box: {from: [1, 1, 2], to: [5, 5, 18]}}
)";
  const std::string sheets = R"(  - {name: high, material: pec, box: {from: [0, 0, 18.2], to: [6, 6, 18.2]}}
  - {name: low, material: pec, box: {from: [0, 0, 1.8], to: [6, 6, 1.8]}}
)";
  const std::string current = "currents: [{at: [3, 3, 15], moment: [0, 0, 1]}]";
  const std::map<std::string, std::string> causes{{start + sheets + current, "'high' do not touch"},
                                                  {start + current, "it lies in metal"}};
  for (const auto& [yaml, cause] : causes) {
    const std::string expected = refusal_of(yaml);
    EXPECT_TRUE(warns({expected}, {cause}));
    const deck::Description deck = deck::parse_deck(yaml);
    std::vector<std::string> refusals(4);
    ThreadedRanks::run(4, [&](const Ranks& ranks) {
      try {
        Model(deck).rasterise(ranks);
      } catch (const deck::DeckError& error) {
        refusals[ranks.rank()] = error.what();
      }
    });
    EXPECT_EQ(refusals, std::vector(4, expected));
  }
}

}  // namespace
}  // namespace oth::test
