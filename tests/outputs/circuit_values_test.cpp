#include "network/circuit_values.hpp"

#include "network/mixed_mode.hpp"
#include "session/sweep.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

/// Plates 1 mm apart between magnetic walls: an exact line of 75 ohms in vacuum, and of 50 ohms in `fill`.
std::string plates(const std::string& frequency, const std::string& rest, int lines = 1) {
  const std::string count = std::to_string(lines);
  return "units: mm\nfrequency: " + frequency + R"(
parameters: {width: 376.730313 / 75}
boundary: {x: pmc, y: pmc, z: pec}
materials: {fill: {eps: 2.25}}
mesh:
  x: {lines: [0, 90], cells: [180]}
  y: {lines: [0, width], cells: [1]}
  z: {lines: [0, )" +
         count + "], cells: [" + count + "]}\n" + rest;
}

constexpr const char* end_ports = R"(ports:
  - {name: near, from: [0, 0, 0], to: [0, width, 1], direction: +z}
  - {name: far, from: [90, 0, 0], to: [90, width, 1], direction: +z}
)";
constexpr const char* wide_band = "{from: 0.1 GHz, to: 15 GHz, points: 150}";
constexpr const char* filled_ends = R"(geometry:
  - {material: fill, layer: {x: [-inf, 25]}}
  - {material: fill, layer: {x: [65, inf]}}
)";

class CircuitValues : public PhysicsTest {
 protected:
  RunResults swept(const Model& model) const {
    Session session = session_of(device, model);
    return sweep(model, session);
  }

  /// When the echo from the end of a path of that optical length comes back.
  static double ohms_at(const Tdr& tdr, const Tdr::Trace& trace, double millimetres) {
    const double seconds = 2e-3 * millimetres / deck::speed_of_light;
    const auto after = std::ranges::lower_bound(tdr.seconds, seconds) - tdr.seconds.begin();
    return std::lerp(trace.at(after), trace.at(after - 1),
                     (tdr.seconds[after] - seconds) / (tdr.seconds[1] - tdr.seconds[0]));
  }
};

TEST_P(CircuitValues, TdrShowsEachSectionOfALine) {
  const Model model = model_of(
      plates(wide_band, std::string(end_ports) + filled_ends + "sweep: adaptive\noutputs: {tdr: true}\n"));
  const RunResults run = swept(model);
  ASSERT_TRUE(run.converged());
  const Tdr& tdr = run.tdr.value();
  for (const Tdr::Trace& trace : tdr.ports) {
    EXPECT_NEAR(figure("first section", ohms_at(tdr, trace, 19)), 50, 0.2);
    EXPECT_NEAR(figure("second section", ohms_at(tdr, trace, 57)), 75, 0.3);
    // The second step is seen through the first: 0.2 - 0.2 (1 - 0.2^2).
    EXPECT_NEAR(figure("third section", ohms_at(tdr, trace, 96)), 50 * 1.008 / 0.992, 0.2);
    EXPECT_NEAR(trace.back(), 50, 0.2);
    // Half of the first step.
    EXPECT_NEAR(ohms_at(tdr, trace, 37.5), 50 * 1.1 / 0.9, 1);
  }
}

TEST_P(CircuitValues, TwoLikeLinesAreAPairOfTwiceAndHalfTheirImpedance) {
  const Model model = model_of(plates(wide_band, std::string(end_ports) + R"(
  - {name: near2, from: [0, 0, 1], to: [0, width, 2], direction: -z}
  - {name: far2, from: [90, 0, 1], to: [90, width, 2], direction: -z}
geometry: [{material: pec, layer: {z: [1, 1]}}]
pairs: [[near, near2], [far, far2]]
sweep: adaptive
outputs: {tdr: {rise_time: 100 ps, duration: 1 ns}}
)",
                                      2));
  const RunResults run = swept(model);
  const Tdr& tdr = run.tdr.value();
  EXPECT_NEAR(tdr.seconds.back(), 1e-9, 13e-12);
  EXPECT_NEAR(figure("differential", ohms_at(tdr, tdr.differential[0], 45)), 150, 0.2);
  EXPECT_NEAR(figure("common", ohms_at(tdr, tdr.common[1], 45)), 37.5, 0.05);
  const FrequencyResults& any = run.frequencies[40];
  EXPECT_LT(std::abs(mixed_s(model.description(), any, WaveKind::differential, WaveKind::differential)[1][0] -
                     any.s[1][0]),
            1e-4);
  EXPECT_LT(std::abs(mixed_s(model.description(), any, WaveKind::common, WaveKind::differential)[1][0]),
            1e-4);
}

TEST_P(CircuitValues, ATdrWhoseSweepMissesTheRingingIsAFault) {
  // The echoes between two ends of 5 ohms outlast what steps of 0.5 GHz can follow.
  const Model model = model_of(plates("{from: 0.5 GHz, to: 6 GHz, points: 12}", R"(ports:
  - {name: near, from: [0, 0, 0], to: [0, width, 1], direction: +z, impedance: 5}
loads: [{from: [90, 0, 0], to: [90, width, 1], direction: +z, r: 5}]
outputs: {tdr: true}
)"));
  EXPECT_TRUE(warns(swept(model).faults(), {"the TDR of port 'near' cannot be right"}));
}

TEST_P(CircuitValues, GroupDelayIsTheTimeOfFlightOrAbsent) {
  const std::string line = std::string(end_ports) + "background: fill\n";
  const Model model = model_of(plates("[1 GHz, 1.1 GHz, 1.3 GHz, 1.4 GHz, 3.7 GHz]", line));
  const RunResults run = swept(model);
  const GroupDelay delay(model, run.frequencies);
  // Each port replaces half a cell's capacitance, and so a quarter of a cell's delay.
  const double flight = 1.5 * 0.08975 / deck::speed_of_light;
  for (int n = 0; n < 3; ++n) EXPECT_NEAR(figure("delay", delay(n, 1, 0) / flight), 1, 3e-4);
  // Over the last step the phase turns once and a little, which would pass for a little.
  EXPECT_TRUE(std::isnan(delay(4, 1, 0)));
}

TEST_P(CircuitValues, AMeanderDoesNotPassForAShortLine) {
  // Its 311 mm take 1.04 ns, so the phase turns once in 1 GHz, and that of its echo in half of that.
  const auto meander = [](const std::string& sweep) {
    return model_of(sweep + R"(
units: mm
boundary: {x: pmc, y: pmc, z: pec}
mesh: {x: {lines: [0, 65], cells: 65}, y: {lines: [0, 19], cells: 19}, z: {lines: [-0.5, 0.5], cells: 2}}
geometry:
  - material: pec
    trace: {z: 0, width: 1, points: [[0, 1.5], [61.5, 1.5], [61.5, 5.5], [3.5, 5.5], [3.5, 9.5], [61.5, 9.5], [61.5, 13.5],
                                     [3.5, 13.5], [3.5, 17.5], [65, 17.5]]}
ports:
  - {from: [0, 1, -0.5], to: [0, 2, 0], direction: +z, impedance: 65}
  - {from: [65, 17, -0.5], to: [65, 18, 0], direction: +z, impedance: 65}
)");
  };
  const Model stepped = meander("frequency: [0.9 GHz, 1 GHz, 2 GHz, 3 GHz]");
  const RunResults run = swept(stepped);
  const double flight = 0.311 / deck::speed_of_light;
  EXPECT_NEAR(figure("dwell", run.frequencies[0].solves[0].dwell_seconds / flight), 1, 0.1);
  const GroupDelay delay(stepped, run.frequencies);
  EXPECT_NEAR(figure("delay", delay(0, 1, 0) / flight), 1, 0.05);
  EXPECT_TRUE(std::isnan(delay(2, 1, 0)));

  const Model probed = meander("frequency: {from: 0.48 GHz, to: 3.84 GHz, points: 8}\noutputs: {tdr: true}");
  EXPECT_TRUE(
      warns(swept(probed).faults(), {"the TDR of port 'port 1' cannot be right", "its echoes take 2"}));
}

TEST_P(CircuitValues, AShortLineIsAnInductorOrACapacitor) {
  const auto equivalent = [&](const std::string& load) {
    const Model model =
        model_of(plates("5 MHz", R"(ports: [{from: [0, 0, 0], to: [0, width, 1], direction: +z}]
loads: [{from: [90, 0, 0], to: [90, width, 1], direction: +z, )" +
                                     load + "}]\n"));
    return series_equivalents(model.description(), solve_at(device, model, 5e6), 0).at(0);
  };
  const double henries = 75 * 0.09 / deck::speed_of_light;
  const SeriesEquivalent coil = equivalent("r: 0.02");
  EXPECT_NEAR(figure("L", coil.henries / henries), 1, 2e-4);
  EXPECT_NEAR(figure("Q", coil.q / (deck::angular_frequency(5e6) * henries / 0.02)), 1, 5e-4);
  EXPECT_TRUE(std::isnan(coil.farads));
  const SeriesEquivalent plate = equivalent("c: 10 pF");
  EXPECT_NEAR(figure("C", plate.farads / (10e-12 + 0.0895 / 75 / deck::speed_of_light)), 1, 1e-3);
  EXPECT_TRUE(std::isnan(plate.henries));
}

TEST(CircuitRequests, AreRefusedBeforeAnySolve) {
  const auto refusal = [](const std::string& frequency, const std::string& more) {
    return std::vector{refusal_of(plates(frequency, end_ports + more))};
  };
  const std::string tdr = "outputs: {tdr: true}";
  EXPECT_TRUE(
      warns(refusal("{from: 2 GHz, to: 20 GHz, points: 901}", tdr), {":13:", "from near zero", "Start at"}));
  EXPECT_TRUE(warns(refusal("{from: 1 MHz, to: 20 GHz, points: 21}", tdr), {"small steps"}));
  EXPECT_TRUE(warns(refusal("1 MHz", tdr), {"small steps"}));
  EXPECT_TRUE(warns(refusal(wide_band, "outputs: {tdr: {rise_time: 10 ps}}"), {"Sweep to 100 GHz"}));
  EXPECT_TRUE(warns(refusal(wide_band, "outputs: {tdr: {duration: 2}}"), {"unit"}));
  EXPECT_TRUE(warns(refusal("1 GHz", "pairs: [[near, fra]]"), {":13:", "'fra'", "no port", "far"}));
  EXPECT_TRUE(warns(refusal("1 GHz", "pairs: [[near, near]]"), {"second time"}));
  EXPECT_TRUE(warns(refusal("1 GHz", "pairs: [[near, far], [far, near]]"), {"second time"}));
  EXPECT_TRUE(
      warns(refusal("1 GHz",
                    "  - {name: odd, from: [9, 0, 0], to: [9, 0, 1], impedance: 75}\npairs: [[near, odd]]"),
            {"different reference"}));
  EXPECT_TRUE(warns(refusal("1 GHz", "drives: [{weights: {naer: 1}}]"), {"'naer'", "near"}));
  EXPECT_TRUE(warns(refusal("1 GHz", "drives: [{weights: {near: 0}}]"), {"drives no port"}));
  EXPECT_TRUE(
      warns(refusal("1 GHz", "drives: [{name: far, weights: {near: 1}}]"), {"name of another source"}));
  EXPECT_TRUE(warns(refusal("1 GHz", "outputs: {surface_currents: true}"), {"need a body of metal"}));
}

TEST(CircuitRequests, ReadBackAndLeaveTheFingerprintAlone) {
  const std::string plain = plates(wide_band, end_ports);
  deck::Description asking = deck::parse_deck(plain + R"(pairs: [[far, near]]
drives: [{name: "a: b", weights: {far: 0.5-1j}}, {weights: {near: 1, far: -1}}]
outputs: {tdr: {duration: 1 ns}, sar: true, surface_currents: true}
)",
                                              "deck.yaml", {"materials.fill.density=1040"});
  EXPECT_EQ(asking.drives.at(0).weights, (std::vector<Phasor>{0, {0.5, -1}}));
  EXPECT_TRUE(deck::parse_deck(deck::to_yaml(asking)) == asking);
  EXPECT_EQ(deck::fingerprint(asking), deck::fingerprint(deck::parse_deck(plain)));
}

OTH_ON_EACH_DEVICE(CircuitValues);

}  // namespace
}  // namespace oth::test
