#include <random>

#include "oth/deck_solver.hpp"
#include "session/adaptive_sweep.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

using Response = std::function<Phasor(double hz)>;

enum class Samples { plain, with_slopes, in_pairs };

struct Swept {
  AdaptiveOutcome outcome;
  int solves = 0;
  double error = 0;
};

/// From 5 to 10 GHz, with the noise that a solver's tolerance leaves.
Swept sweep_response(const Response& response, int points, std::vector<double> always_solved = {},
                     Samples samples = Samples::plain) {
  Swept swept;
  FrequencyResults last;
  std::mt19937 random(1);
  AdaptiveRequest request{
      .always_solved = std::move(always_solved),
      .in_pairs = samples == Samples::in_pairs,
      .solve = [&](const std::vector<double>& frequencies) { swept.solves += frequencies.size(); },
      .results = [&](double hz) -> const FrequencyResults& {
        last = {.hz = hz, .s = {{response(hz) + std::polar(1e-6, double(random() % 1000))}}};
        if (samples != Samples::with_slopes) return last;
        const auto ohms = [](Phasor reflection) { return 50.0 * (1.0 + reflection) / (1.0 - reflection); };
        last.zin = {{ohms(last.s[0][0])}};
        const Phasor slope = (ohms(response(hz + 50)) - ohms(response(hz - 50))) / 100.0;
        last.solves = {{.impedance_slope = slope * (1.0 + std::polar(1e-5, double(random() % 1000)))}};
        return last;
      }};
  for (int i = 0; i < points; ++i) request.frequencies.push_back(5e9 + 5e9 * i / (points - 1));
  swept.outcome = sweep_adaptively(request);
  for (const FrequencyResults& point : swept.outcome.interpolated) {
    swept.error = std::max(swept.error, std::abs(point.s[0][0] - response(point.hz)));
  }
  EXPECT_EQ(swept.solves + swept.outcome.interpolated.size(), points);
  return swept;
}

/// A dip of the given depth and loaded Q in a total reflection.
Phasor resonance(double hz, double centre, double q, double depth) {
  return 1.0 - depth / Phasor(1, q * (hz / centre - centre / hz));
}

Phasor line_delay(double hz, double seconds) { return std::polar(1.0, -2 * std::numbers::pi * hz * seconds); }

TEST(AdaptiveSweep, AResonatorBehindALineNeedsFewSolves) {
  const Swept swept =
      sweep_response([](double hz) { return resonance(hz, 7.5e9, 30, 0.9) * line_delay(hz, 2e-10); }, 401);
  EXPECT_TRUE(swept.outcome.fit.converged);
  EXPECT_LE(swept.solves, 20);
  EXPECT_LT(swept.error, 1e-4);
}

TEST(AdaptiveSweep, FindsAResonanceOfQ5000WhereverItLies) {
  std::mt19937 random(5000);
  for (int trial = 0; trial < 120; ++trial) {
    const double centre = 5.05e9 + 4.9e9 * (random() % 10000) / 10000;
    const Swept swept = sweep_response(
        [&](double hz) {
          return resonance(hz, centre, 5000, 0.5) * resonance(hz, 7e9, 10, 0.6) * line_delay(hz, 1e-10);
        },
        4001, {}, static_cast<Samples>(trial % 3));
    EXPECT_LT(swept.error, 1e-3) << centre;
    EXPECT_LE(swept.solves, 30) << centre;
  }
}

TEST(AdaptiveSweep, SlopesNearlyHalveTheSolvesOfALongEcho) {
  const Response echo = [](double hz) {
    return 0.3 * line_delay(hz, 3e-9) + 0.5 * resonance(hz, 7e9, 10, 0.6);
  };
  const Swept plain = sweep_response(echo, 401);
  const Swept sloped = sweep_response(echo, 401, {}, Samples::with_slopes);
  EXPECT_LT(sloped.error, 1e-3);
  EXPECT_LT(sloped.solves, 0.6 * plain.solves);
}

TEST(AdaptiveSweep, SolvesEverythingAndSaysSoIfNoFitHolds) {
  const Swept swept =
      sweep_response([](double hz) { return std::polar(1.0, std::fmod(hz * hz * 1e-15, 97)); }, 150);
  EXPECT_EQ(swept.solves, 150);
  EXPECT_TRUE(contains(swept.outcome.warning, "has not converged"));
}

TEST(AdaptiveSweep, AFlatResponseAndAShortSweepAreExact) {
  EXPECT_LT(sweep_response([](double /*hz*/) { return 0.5; }, 101).error, 1e-5);
  EXPECT_EQ(sweep_response([](double hz) { return line_delay(hz, 1e-9); }, 3, {7.5e9}).solves, 3);
}

TEST(PortSlopes, AreThoseOfTwoSolvesCloseTogether) {
  const std::string board = R"(units: mm
frequency: [2.9997 GHz, 3 GHz, 3.0003 GHz]
mesh: {x: {lines: [-12, 12], cells: [8]}, y: {lines: [-12, 12], cells: [8]}, z: {lines: [-6, 9], cells: [5]}}
materials: {lossy: {eps: 4, sigma: 0.05}, copper: {sigma: 5.8e7}}
geometry:
  - {material: lossy, box: {from: [-9, -9, 0], to: [9, 9, 3]}}
  - {material: pec, box: {from: [-9, -9, 0], to: [9, 9, 0]}}
  - {material: copper, box: {from: [-6, 0, 3], to: [6, 3, 3]}}
ports: [{from: [-6, 0, 0], to: [-6, 3, 3], direction: z}, {from: [6, 0, 0], to: [6, 0, 3], impedance: 75}]
)";
  const std::string rod =
      "OpenFDTD 4 2\nxmesh = -0.03 6 0.03\nymesh = -0.03 6 0.03\nzmesh = -0.045 9 0.045\n"
      "geometry = 1 1 0 0 0 0 -0.025 0.025\nfeed = Z 0 0 0 1 20 50\n"
      "frequency1 = 2.9997e9 3.0003e9 2\n";
  // A port on a wire is a voltage in series, and the third is a current beside its resistance.
  const std::string wires = R"(units: mm
frequency: [2.9997 GHz, 3 GHz, 3.0003 GHz]
mesh: {x: {lines: [-24, 24], cells: [8]}, y: {lines: [-18, 18], cells: [6]}, z: {lines: [-36, 36], cells: [12]}}
geometry:
  - {material: pec, wire: {points: [[-12, 0, -24], [-12, 0, 24]], radius: 0.3}, repeat: {count: 2, step: [12, 0, 0]}}
ports: [{from: [-12, 0, -3], to: [-12, 0, 3]}, {from: [0, 0, -3], to: [0, 0, 3], impedance: 75}, {from: [12, 0, 0], to: [12, 0, 6]}]
)";
  for (const std::string& text : {board, wires, rod + "end\n", rod + "rfeed = 30\nend\n"}) {
    const DeckSolver solver(deck::parse_deck(text, "d", {"sweep=adaptive", "solver.tolerance=1e-10"}),
                            Device::cpu());
    const FrequencyResults below = solver.solve(2.9997e9), middle = solver.solve(3e9),
                           above = solver.solve(3.0003e9);
    for (std::size_t i = 0; i < middle.zin.size(); ++i) {
      const Phasor secant = (above.zin[i].impedance - below.zin[i].impedance) / 6e5;
      EXPECT_LT(std::abs(middle.solves[i].impedance_slope.value_or(0) / secant - 1.0), 1e-4) << text;
      if (i == 0) continue;
      const Phasor transfer = (above.s[i][i - 1] - below.s[i][i - 1]) / 6e5;
      EXPECT_LT(std::abs(middle.solves[i].transfer_slope.value_or(0) / transfer - 1.0), 1e-4) << i << text;
    }
  }
}

using AdaptiveRun = ProgramTest;

TEST_F(AdaptiveRun, MatchesDirectSolvesAndMarksTheRest) {
  write("d.yaml", dipole_yaml("outputs: {frequencies: 2.33 GHz, probes: [[8, 8, 8]]}\n", 41));
  solve({"-dir", "direct", "d.yaml"});
  solve({"-set", "sweep=adaptive", "-solver", "d.yaml"});
  solve({"-set", "sweep=adaptive", "-post", "d.yaml"});
  const auto direct = results("direct")["frequencies"];
  const auto adaptive = results("d.results")["frequencies"];
  ASSERT_EQ(adaptive.size(), 42);
  int solved = 0;
  for (std::size_t i = 0; i < direct.size(); ++i) {
    EXPECT_EQ(adaptive[i]["hz"], direct[i]["hz"]);
    EXPECT_LT(std::abs(phasor(adaptive[i]["s"][0][0]) - phasor(direct[i]["s"][0][0])), 1e-5);
    EXPECT_LT(std::abs(phasor(adaptive[i]["zin"][0]) / phasor(direct[i]["zin"][0]) - 1.0), 2e-5);
    EXPECT_NE(adaptive[i].value("interpolated", false), adaptive[i].contains("solves"));
    solved += adaptive[i].contains("solves") ? 1 : 0;
  }
  EXPECT_TRUE(adaptive[14]["solves"][0].contains("probes"));
  EXPECT_LE(solved, 14);
}

// A probe near a corner of a cavity whose own Q is 10000 loads it to about half of that.
TEST_F(AdaptiveRun, FindsACavitysModeOfQ5000) {
  write("d.yaml", R"(units: mm
frequency: {from: 5 GHz, to: 10 GHz, points: 20001}
sweep: adaptive
boundary: pec
mesh: {x: {lines: [0, 30], cells: [12]}, y: {lines: [0, 24], cells: [12]}, z: {lines: [0, 12], cells: [6]}}
materials: {air: {tan_delta: 1e-4}}
background: air
ports: [{from: [2.5, 4, 0], to: [2.5, 4, 2]}]
)");
  solve({"-quiet", "d.yaml"});
  std::vector<double> absorbed;
  int solved = 0;
  const auto swept = results("d.results")["frequencies"];
  for (const auto& point : swept) {
    absorbed.push_back(1 - std::norm(phasor(point["s"][0][0])));
    solved += point.contains("solves") ? 1 : 0;
  }
  EXPECT_LE(solved, 20);
  const auto peak = std::ranges::max_element(absorbed);
  const auto& notch = swept[peak - absorbed.begin()];
  const double tm110 = 2.99792458e8 / 2 * std::hypot(1 / 0.030, 1 / 0.024);
  EXPECT_NEAR(notch["hz"], tm110, 0.005 * tm110);
  const double width =
      250e3 * std::ranges::count_if(absorbed, [&](double share) { return share > *peak / 2; });
  EXPECT_NEAR(tm110 / width, 5000, 1500);

  solve({"-set", "sweep=direct", "-set", "frequency=" + notch["hz"].dump(), "-dir", "direct", "d.yaml"});
  EXPECT_LT(std::abs(phasor(notch["s"][0][0]) - phasor(results("direct")["frequencies"][0]["s"][0][0])),
            1e-3);
}

TEST_F(AdaptiveRun, FollowsTheImpedanceOfAWaveguidesMode) {
  write("d.yaml", waveguide_yaml("{from: 8 GHz, to: 12 GHz, points: 81}") + "sweep: adaptive\n");
  solve({"d.yaml"});
  const auto swept = results("d.results")["frequencies"];
  int interpolated = 0;
  for (const auto& point : swept) {
    const double te10 = 376.73 / std::sqrt(1 - std::pow(6.557e9 / point["hz"].get<double>(), 2));
    EXPECT_LT(std::abs(phasor(point["zin"][0]) / te10 - 1.0), 0.01) << point["hz"];
    interpolated += point.contains("interpolated") ? 1 : 0;
  }
  EXPECT_GE(interpolated, 60);
}

}  // namespace
}  // namespace oth::test
