#include <spdlog/fmt/fmt.h>

// The group index of a port's mode, and the modes of bent and leaky guides.
#include <numbers>

#include "results/waves.hpp"
#include "session/port_modes.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test::guides {
namespace {

using std::numbers::pi;

PortModeSweep sweep_of(const std::string& yaml) { return solve_port_modes(Model(deck::parse_deck(yaml))); }
PortMode mode_of(const std::string& yaml) { return sweep_of(yaml).frequencies.front().modes.front(); }

std::string refusal_of_modes(const std::string& yaml) {
  try {
    sweep_of(yaml);
  } catch (const deck::DeckError& error) {
    return error.what();
  }
  return {};
}

/// Guides along x that do not vary along z. Between PEC walls their E lies along z, and between PMC their H.
std::string flat(bool magnetic, const std::string& rest, double cell = 0.01, double side = 1.5) {
  const std::string cells = std::to_string(std::lround(2 * side / cell));
  const std::string reach = std::to_string(side);
  return std::string("units: um\nboundary: {z: ") + (magnetic ? "pmc" : "pec") +
         "}\nmesh: {x: {lines: [0, 0.1], cells: 5}, z: {lines: [0, 0.1], cells: 1}, y: {lines: [-" + reach +
         ", " + reach + "], cells: " + cells + "}}\n" + rest;
}

std::string port(const std::string& keys = "", const std::string& side = "1.5") {
  return "ports: [{type: wave, from: [0, -" + side + ", 0], to: [0, " + side + ", 0.1], direction: +x" +
         keys + "}]\n";
}

struct Layer {
  Phasor index;
  /// In um. Not used for the first and the last.
  double thickness = 0;
};

/// By transfer matrices and the secant method. Waves leave through the outer layers, or decay in them.
Phasor stack_index(const std::vector<Layer>& layers, double wavelength, bool magnetic, Phasor guess) {
  const auto mismatch = [&](Phasor index) {
    const auto normal = [&](const Layer& layer) {
      const Phasor square = layer.index * layer.index - index * index;
      return 2 * pi / wavelength *
             (square.real() > 0 ? std::sqrt(square) : Phasor(0, -1) * std::sqrt(-square));
    };
    const auto admittance = [&](const Layer& layer) {
      return normal(layer) / (magnetic ? layer.index * layer.index : 1);
    };
    Phasor field = 1;
    Phasor slope = Phasor(0, 1) * admittance(layers.front());
    for (std::size_t n = 1; n + 1 < layers.size(); ++n) {
      const Phasor phase = normal(layers[n]) * layers[n].thickness;
      const Phasor y = admittance(layers[n]);
      std::tie(field, slope) = std::pair(field * std::cos(phase) + slope / y * std::sin(phase),
                                         slope * std::cos(phase) - field * y * std::sin(phase));
    }
    return slope + Phasor(0, 1) * admittance(layers.back()) * field;
  };
  for (Phasor last = guess + 1e-3; std::abs(guess - last) > 1e-14;)
    last =
        std::exchange(guess, guess - mismatch(guess) * (guess - last) / (mismatch(guess) - mismatch(last)));
  return guess;
}

template <class IndexAt>
double group_index_of(double wavelength, const IndexAt& index_at) {
  constexpr double step = 1e-5;
  return std::real(index_at(wavelength) -
                   (index_at(wavelength * (1 + step)) - index_at(wavelength * (1 - step))) / (2 * step));
}

const std::string film = "background: oxide\ngeometry:\n  - {material: si, layer: {y: [-0.11, 0.11]}}\n";

TEST(GroupIndex, OfASlabHasTheDispersionOfItsCore) {
  const auto core = [](double wavelength) {
    const double ratio = deck::speed_of_light / (1e-6 * wavelength) / 800e12;
    return std::sqrt(1 + 10.4 / (1 - ratio * ratio));
  };
  for (const bool magnetic : {false, true}) {
    const PortModeSweep sweep = sweep_of(
        flat(magnetic,
             "wavelength: [1.3, 1.5, 1.7]\nmaterials: {oxide: {index: 1.444}, si: {lorentz: [{delta: 10.4, "
             "resonance: 800 THz, damping: 0}]}}\n" +
                 film + port("", "2"),
             0.005, 2));
    for (const FrequencyResults& frequency : sweep.frequencies) {
      const PortMode& mode = frequency.modes[0];
      const double expected =
          group_index_of(1e6 * deck::speed_of_light / frequency.hz, [&](double wavelength) {
            return stack_index({{1.444}, {core(wavelength), 0.22}, {1.444}}, wavelength, magnetic,
                               mode.index.real());
          });
      EXPECT_NEAR(figure("slab group index", mode.group_index / expected), 1, 2e-3) << frequency.hz;
      EXPECT_NEAR(mode.te_fraction, magnetic ? 1 : 0, 1e-9);
    }
  }
}

TEST(GroupIndex, TakesTheSlopeOfATableAtItsEndsToo) {
  const PortModeSweep sweep = sweep_of(
      "units: um\nwavelength: [1.5, 1.55, 1.6]\nboundary: {y: pec, z: pmc}\n"
      "mesh: {x: {lines: [0, 0.1], cells: 2}, y: {lines: [-1.5, 1.5], cells: 2}, z: {lines: [0, 0.1], cells: "
      "1}}\n"
      "materials: {glass: {table: {rows: [[1.5, 2, 0], [1.6, 1.9, 0]], units: um}}}\nbackground: glass\n" +
      port());
  for (const FrequencyResults& frequency : sweep.frequencies)
    EXPECT_NEAR(frequency.modes[0].group_index, 3.5, 1e-4) << frequency.hz;
}

/// WR-90, with its walls as `boundary` and `geometry` say.
std::string pipe(const std::string& rest, const std::string& keys = "") {
  return "units: mm\nmesh: {cells_per_wavelength: 60}\n" + rest +
         "ports: [{type: wave, from: [0, -11.43, 0], to: [0, 11.43, 10.16], direction: +x" + keys + "}]\n";
}

TEST(GroupIndex, OfAMetalGuideIsOneOverItsIndexAndAbsentBelowTheCutOff) {
  const PortModeSweep sweep =
      sweep_of(pipe("frequency: [6 GHz, 8 GHz, 12 GHz]\nboundary: {y: pec, z: pec}\n"));
  EXPECT_TRUE(std::isnan(sweep.frequencies[0].modes[0].group_index));
  for (const int n : {1, 2}) {
    const double cutoff_share = deck::speed_of_light / (2 * 22.86e-3) / sweep.frequencies[n].hz;
    EXPECT_NEAR(figure("WR-90 group index", sweep.frequencies[n].modes[0].group_index *
                                                std::sqrt(1 - cutoff_share * cutoff_share)),
                1, 1e-3);
  }
}

TEST(GroupIndex, OfALineHasTheSkinOfItsMetal) {
  // Between plates at a distance d, the skin adds delta / 2d to the index, and half that to the group index.
  const PortMode mode = mode_of(R"(units: um
frequency: 1 GHz
boundary: {y: pmc, z: pec}
materials: {metal: {sigma: 5.8e7}}
mesh: {x: {lines: [0, 400], cells: 4}, y: {lines: [0, 100], cells: 1}, z: {lines: [-100, 300], cells: 8}}
geometry: [{material: metal, layer: {z: [-inf, 0]}}, {material: metal, layer: {z: [200, inf]}}]
ports: [{type: wave, from: [0, 0, -100], to: [0, 100, 300], direction: +x}]
)");
  const auto index_at = [](double wavelength) {
    const double skin = std::sqrt(wavelength / (pi * deck::speed_of_light * deck::mu0 * 5.8e7));
    return std::sqrt(1.0 + Phasor(1, -1) * skin / 200e-6);
  };
  const double wavelength = deck::speed_of_light / 1e9;
  EXPECT_NEAR(figure("skin", (mode.group_index - 1) / (group_index_of(wavelength, index_at) - 1)), 1, 0.005);
  EXPECT_NEAR(
      mode.loss_db_per_m(1e9) / (-decibels(std::exp(4 * pi / wavelength * index_at(wavelength).imag()))), 1,
      0.005);
}

const std::string silicon = "materials: {oxide: {index: 1.444}, si: {index: 3.476}}\n";

std::string handle_at(double depth) {
  return "  - {material: si, layer: {y: [-inf, " + std::to_string(-0.11 - depth) + "]}}\n";
}

TEST(LeakyMode, LosesWhatTransferMatricesSay) {
  for (const auto& [magnetic, oxide, keys] : {std::tuple{false, 0.15, ""},
                                              {false, 0.3, ""},
                                              {false, 0.6, ", target_index: 2.8"},
                                              {true, 0.3, ", target_index: 2"},
                                              {true, 1.0, ""}}) {
    const PortModeSweep sweep = sweep_of(
        flat(magnetic,
             fmt::format("wavelength: [1.45, 1.65]\n{}{}{}{}", silicon, film, handle_at(oxide), port(keys)),
             0.005));
    for (const FrequencyResults& frequency : sweep.frequencies) {
      const PortMode& mode = frequency.modes[0];
      const auto index_at = [&, magnetic = magnetic, oxide = oxide](double wavelength) {
        return stack_index({{3.476}, {1.444, oxide}, {3.476, 0.22}, {1.444}}, wavelength, magnetic,
                           (magnetic ? 2.05 : 2.85) - (magnetic ? 2 : 0.5) * (wavelength - 1.55));
      };
      const double wavelength = 1e6 * deck::speed_of_light / frequency.hz;
      EXPECT_NEAR(mode.index.real(), index_at(wavelength).real(), 2e-3) << oxide;
      EXPECT_NEAR(figure("leak", mode.index.imag() / index_at(wavelength).imag()), 1, 0.01) << oxide;
      EXPECT_NEAR(mode.group_index / group_index_of(wavelength, index_at), 1, 2e-3) << oxide;
    }
  }
}

TEST(LeakyMode, NeighbourThatTheRectangleCutsIsNoSubstrate) {
  const PortMode mode =
      mode_of(flat(false, "wavelength: 1.55\n" + silicon + film +
                              "  - {material: si, layer: {y: [0.6, 1.1]}}\n" + port("", "0.9")));
  EXPECT_EQ(mode.index.imag(), 0);
  EXPECT_NEAR(mode.index.real(), stack_index({{1.444}, {3.476, 0.22}, {1.444}}, 1.55, false, 2.85).real(),
              2e-3);
}

TEST(LeakyMode, OfARibIsFoundAmongTheWavesOfItsSlab) {
  // Its TM mode leaks sideways into the slab's TE wave. Walls would turn that into modes that hang on their
  // distance.
  const auto index = [](const std::string& side) {
    return mode_of("units: um\nwavelength: 1.55\nboundary: {ymin: pmc}\nmesh: {cells_per_wavelength: 8}\n" +
                   silicon + R"(background: oxide
geometry:
  - {material: si, layer: {z: [0, 0.15]}}
  - {material: si, box: {from: [-1, 0, 0], to: [1, 0.5, 0.22]}}
ports: [{type: wave, from: [0, 0, -1], to: [0, )" +
                   side + ", 1.2], direction: +x, target_index: 1.9}]\n")
        .index;
  };
  const Phasor narrow = index("1.5");
  EXPECT_LT(narrow.imag(), -1e-3);
  EXPECT_LT(figure("rib", std::abs(index("1.65") - narrow)), 4e-5);
}

class WarpedPorts : public PhysicsTest {};

TEST_P(WarpedPorts, LeakyGuideLosesBetweenItsPortsWhatItsModeDoes) {
  const FrequencyResults found = solve(R"(units: um
wavelength: 1.55
boundary: {z: pec}
mesh: {x: {lines: [0, 4], cells: 200}, y: {lines: [-1.2, 1], cells: 220}, z: {lines: [0, 0.1], cells: 1}}
)" + silicon + film + handle_at(0.2) + R"(ports:
  - {type: wave, from: [0, -0.9, 0], to: [0, 0.9, 0.1], direction: +x}
  - {type: wave, from: [4, -0.9, 0], to: [4, 0.9, 0.1], direction: -x}
)");
  const Phasor index = stack_index({{3.476}, {1.444, 0.2}, {3.476, 0.22}, {1.444}}, 1.55, false, 2.85);
  EXPECT_NEAR(found.modes[0].index.imag() / index.imag(), 1, 0.01);
  EXPECT_NEAR(figure("leaky S21", std::abs(found.s[1][0]) / std::exp(2 * pi / 1.55 * 4 * index.imag())), 1,
              0.01);
  EXPECT_LT(figure("leaky S11", std::abs(found.s[0][0])), 3e-3);
  EXPECT_EQ(found.faults, std::vector<std::string>{});
}

const std::string nitride =
    "wavelength: 1.55\nmaterials: {oxide: {index: 1.444}, nitride: {index: 2}}\nbackground: oxide\n";
const std::string nitride_slab = nitride + "geometry: [{material: nitride, layer: {y: [-0.3, 0.3]}}]\n";

/// From bend_references.py.
struct BentSlab {
  double radius;
  bool magnetic;
  Phasor index;
};
const BentSlab bent_slabs[] = {{2, false, {1.907139, -1.924199e-2}}, {2, true, {1.847842, -3.786553e-2}},
                               {4, false, {1.856112, -1.124436e-3}}, {4, true, {1.794560, -3.874582e-3}},
                               {8, false, {1.841386, -2.833057e-6}}, {8, true, {1.776592, -4.320141e-5}}};
constexpr double bent_pipe_index = 0.7442056;
constexpr Phasor disc_index{1.737149, -9.619361e-4};

TEST(BentMode, OfASlabIsThatOfBesselAndHankel) {
  for (const auto& [radius, magnetic, index] : bent_slabs) {
    // The sign changes nothing in so symmetric a guide, and nor does the rectangle.
    for (const auto& [sign, side] : {std::pair{1, "1.5"}, {-1, "1.2"}}) {
      const PortMode mode = mode_of(
          flat(magnetic, nitride_slab + port(", bend_radius: " + std::to_string(sign * radius), side)));
      EXPECT_NEAR(figure("bent index", mode.index.real() - index.real()), 0, 2e-4) << radius;
      EXPECT_NEAR(figure("bend loss", mode.index.imag() / index.imag()), 1, 0.015) << radius;
    }
  }
  const PortMode weak =
      mode_of(flat(false,
                   "wavelength: 1.3\nmaterials: {a: {index: 1.6}, b: {index: 1.7}}\nbackground: a\n"
                   "geometry: [{material: b, layer: {y: [-0.5, 0.5]}}]\n" +
                       port(", bend_radius: 50", "2"),
                   0.02, 2));
  EXPECT_NEAR(weak.index.real(), 1.663035, 3e-5);
  EXPECT_NEAR(figure("bend loss", weak.index.imag() / -3.309326e-4), 1, 0.01);
}

TEST(BentMode, IsMeasuredAtTheCentreOfTheRectangleAndLeansOutwards) {
  // The core lies 0.2 further out than the centre, so at the radius 4.
  const std::string core = nitride + "geometry: [{material: nitride, layer: {y: [-0.5, 0.1]}}]\n";
  const PortModeSweep sweep = sweep_of(flat(false, core + port(", bend_radius: -3.8")));
  EXPECT_LT(std::abs(sweep.frequencies[0].modes[0].index * 3.8 / 4.0 - bent_slabs[2].index), 3e-4);
  const ModePicture& picture = sweep.pictures[0];
  const auto peak = std::ranges::max_element(picture.e, {}, [](const Phasor3& e) { return std::abs(e[2]); });
  EXPECT_LT(picture.columns[peak - picture.e.begin()], -0.24e-6);
}

TEST(BentMode, OfADiscClingsToItsRim) {
  const PortMode mode = mode_of(flat(
      false,
      nitride + "geometry: [{material: nitride, layer: {y: [-inf, 0]}}]\n" + port(", bend_radius: 4", "2"),
      0.01, 2));
  EXPECT_NEAR(mode.index.real(), disc_index.real(), 1e-4);
  EXPECT_NEAR(figure("disc loss", mode.index.imag() / disc_index.imag()), 1, 0.02);
}

TEST(BentMode, OfAMetalGuideIsThatOfBessel) {
  const PortMode mode = mode_of(pipe("frequency: 10 GHz\nboundary: {y: pec, z: pec}\n", ", bend_radius: 20"));
  EXPECT_NEAR(figure("bent WR-90", mode.index.real()), bent_pipe_index, 3e-4);
  EXPECT_EQ(mode.index.imag(), 0);
}

/// A quarter of a ring round the origin.
std::string quarter_ring(bool magnetic, const std::string& first_radius, const std::string& behind = "0.1") {
  return std::string("units: um\nboundary: {z: ") + (magnetic ? "pmc" : "pec") + "}\n" + nitride +
         "mesh: {cells_per_wavelength: 20, z: {lines: [0, 0.1], cells: 1}, region: {from: [-" + behind +
         ", -0.1, 0], to: [5.6, 5.6, 0.1]}}" + R"(
geometry:
  - {material: nitride, cylinder: {from: [0, 0, -1], to: [0, 0, 1], radius: 4.3}}
  - {material: oxide, cylinder: {from: [0, 0, -1], to: [0, 0, 1], radius: 3.7}}
ports:
  - {type: wave, from: [0, 2.5, 0], to: [0, 5.5, 0.1], direction: +x, bend_radius: )" +
         first_radius + R"(}
  - {type: wave, from: [2.5, 0, 0], to: [5.5, 0, 0.1], direction: +y, bend_radius: 4}
)";
}

TEST_P(WarpedPorts, QuarterOfARingCarriesItsBentModeAlone) {
  for (const auto& [radius, magnetic, index] : std::span(bent_slabs).subspan(2, 2)) {
    const FrequencyResults found = solve(quarter_ring(magnetic, "4"));
    const Phasor expected = std::exp(Phasor(0, -2 * pi / 1.55) * index * (pi / 2 * radius));
    // Twenty cells to a wavelength slow the wave by 0.3%, which also lowers its loss.
    EXPECT_NEAR(figure("ring S21", std::abs(found.s[1][0] / expected)), 1, 0.01);
    EXPECT_NEAR(figure("ring phase", std::arg(found.s[1][0] / expected)), 0, 0.2);
    EXPECT_LT(figure("ring S11", std::abs(found.s[0][0])), 5e-3);
    EXPECT_NEAR(figure("ring power", found.solves[0].power->accepted), 1, 0.005);
    EXPECT_EQ(found.faults, std::vector<std::string>{});
  }
}

TEST_P(WarpedPorts, MetalBendReflectsNoneOfItsBentMode) {
  // The second port lies in the face of the mesh.
  const FrequencyResults found = solve(R"(units: mm
frequency: 10 GHz
boundary: {z: pec}
mesh: {cells_per_wavelength: 30, z: {lines: [0, 2], cells: 2}, region: {from: [-35, 0, 0], to: [3, 35, 2]}}
geometry:
  - {material: pec, cylinder: {from: [0, 0, -1], to: [0, 0, 3], radius: 35}}
  - {material: vacuum, cylinder: {from: [0, 0, -1], to: [0, 0, 3], radius: 31.43}}
  - {material: pec, cylinder: {from: [0, 0, -1], to: [0, 0, 3], radius: 8.57}}
ports:
  - {type: wave, from: [0, 8.57, 0], to: [0, 31.43, 2], direction: -x, bend_radius: 20}
  - {type: wave, from: [-31.43, 0, 0], to: [-8.57, 0, 2], direction: +y, bend_radius: -20}
)");
  EXPECT_LT(figure("metal bend S11", std::abs(found.s[0][0])), 5e-4);
  EXPECT_LT(figure("metal bend S21",
                   std::abs(found.s[1][0] -
                            std::polar(1.0, -bent_pipe_index * model::vacuum_wavenumber(1e10) * pi * 0.01))),
            0.01);
  for (const SolveResults& solve : found.solves)
    EXPECT_NEAR(figure("radiated", solve.power->radiated), 0, 5e-5);
}

TEST_P(WarpedPorts, BentLineKeepsItsPowerHoweverNearTheFace) {
  // The ports lie one cell and three cells from their faces.
  const FrequencyResults found = solve(R"(units: mm
frequency: 5 GHz
boundary: {zmin: pec}
mesh: {cells_per_wavelength: 12, region: {from: [-1, -3, 0], to: [14, 14, 4]}}
materials: {board: {eps: 4.4}}
geometry:
  - {material: board, layer: {z: [0, 0.5]}}
  - {material: pec, trace: {z: [0.5, 0.5], width: 1, points: [[-3, 8], [8, 8], [8, -3]], bend_radius: 8}}
ports:
  - {type: wave, from: [0, 4, 0], to: [0, 12, 3], direction: +x, bend_radius: 8}
  - {type: wave, from: [4, 0, 0], to: [12, 0, 3], direction: +y, bend_radius: 8}
)");
  for (const SolveResults& solve : found.solves)
    EXPECT_NEAR(figure("balance", solve.power->accepted - solve.power->lost - solve.power->radiated), 0,
                5e-3);
}

TEST(BentMode, IsRefusedWhereItCannotBeRight) {
  const auto refused = [](const std::string& refusal, const std::vector<std::string>& words) {
    return warns({refusal}, words);
  };
  const auto slab = [](const std::string& keys) { return flat(false, nitride_slab + port(keys), 0.05); };
  EXPECT_TRUE(refused(refusal_of(quarter_ring(false, "-4")), {"'port 1'", "does not follow", "towards -y"}));
  EXPECT_TRUE(refused(refusal_of(quarter_ring(false, "12")), {"'port 1'", "does not follow"}));
  EXPECT_TRUE(refused(refusal_of(quarter_ring(false, "4", "5")), {"'port 1'", "half a radius"}));
  EXPECT_TRUE(
      refused(refusal_of(pipe("frequency: 10 GHz\nboundary: {y: pec, z: pec}\n", ", bend_radius: 20")),
              {"walls of the mesh"}));
  const std::string tight =
      "units: um\nboundary: {z: pmc}\nmesh: {cells_per_wavelength: 10, z: {lines: [0, 0.1], cells: 1}}\n" +
      nitride + R"(geometry:
  - {material: nitride, cylinder: {from: [0, -2, -1], to: [0, -2, 1], radius: 2.3}}
  - {material: oxide, cylinder: {from: [0, -2, -1], to: [0, -2, 1], radius: 1.7}}
)" + port(", bend_radius: 2", "1.2");
  EXPECT_TRUE(refused(refusal_of(tight), {"radiates", "-modes"}));
  EXPECT_TRUE(refused(refusal_of_modes(slab(", bend_radius: 1.5")), {"half the width"}));
  EXPECT_TRUE(refused(refusal_of_modes(slab(", bend_radius: 4, bend_axis: x")), {"its own direction"}));
  EXPECT_TRUE(refused(refusal_of_modes(slab(", bend_axis: y")), {"only beside 'bend_radius'"}));
  EXPECT_TRUE(refused(refusal_of_modes(flat(true, nitride_slab + port(", bend_radius: 4, bend_axis: y"))),
                      {"mirrored", "zmin"}));
  EXPECT_TRUE(
      refused(refusal_of_modes(flat(false, nitride_slab + "plane_wave: {from: {theta: 90, phi: 90}}\n")),
              {"no wave port"}));
}

TEST(BentMode, KeysAreWrittenOnlyWhereTheyAreUsed) {
  const auto written = [](const std::string& keys) {
    return deck::to_yaml(deck::parse_deck(flat(false, nitride_slab + port(keys))));
  };
  EXPECT_EQ(written("").find("bend"), std::string::npos);
  const deck::WavePort wave = *deck::parse_deck(written(", bend_radius: -4, bend_axis: y")).ports[0].wave;
  EXPECT_EQ(wave.bend_radius, -4e-6);
  EXPECT_EQ(wave.bend_axis, 1);
}

TEST(PortModesAlone, AreThoseOfTheWholeModel) {
  const std::string yaml = R"(units: mm
frequency: [1 GHz, 10 GHz]
boundary: {zmin: pec}
mesh: {cells_per_wavelength: 12}
materials: {board: {eps: 4.4, tan_delta: 0.02}, metal: {sigma: 5.8e7}}
geometry:
  - {material: board, layer: {z: [0, 0.8]}}
  - {material: metal, box: {from: [0, -0.75, 0.8], to: [20, 0.75, 0.835]}}
  - {material: pec, box: {from: [12, 0.75, 0.8], to: [13, 5, 0.8]}}
ports:
  - {from: [20, -0.75, 0], to: [20, 0.75, 0.8], direction: +z}
  - {type: wave, from: [0, -5, 0], to: [0, 5, 4], direction: +x}
)";
  const Model model = model_of(yaml);
  for (const FrequencyResults& frequency : sweep_of(yaml).frequencies) {
    const PortMode whole = analysis::port_modes(Problem(model, frequency.hz)).front();
    EXPECT_EQ(frequency.modes[0].port, 1);
    EXPECT_LT(std::abs(frequency.modes[0].index - whole.index), 1e-9);
    EXPECT_LT(std::abs(frequency.modes[0].impedance - whole.impedance), 1e-6);
  }
}

TEST(PortModesAlone, ModeThatOutgrowsItsRectangleIsAFault) {
  const PortModeSweep sweep =
      sweep_of(flat(true, "wavelength: [1, 1.1, 2.4]\n" + silicon + film + port("", "0.8")));
  EXPECT_TRUE(warns(sweep.frequencies.front().faults, {"'port 1'", "Enlarge"}));
}

OTH_ON_EACH_DEVICE(WarpedPorts);

}  // namespace
}  // namespace oth::test::guides
