// Random models keep the laws that need no reference. A model may be refused, or have a fault, but must not
// break a law in silence.
#include <cmath>
#include <cstdlib>
#include <optional>

#include "tests/laws/readings.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

constexpr double solver_tolerance = 1e-9;
/// For what holds exactly on the grid.
constexpr double exact = 1e-5;
/// The shares of the materials in a cell are rounded to a millionth, which a resonance magnifies.
constexpr double rounded_shares = 1e-4;

/// An absorbing face in a near field gives or takes some power. The program lets this share pass.
constexpr double boundary_error = 0.01;

double power_tolerance(const Sketch& sketch) { return sketch.closed ? exact : boundary_error; }

int from_environment(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value ? std::atoi(value) : otherwise;
}

/// Each choice of mirrors and of axes comes round in turn, with each kind of model.
std::vector<std::pair<std::string, Frame>> other_frames(int seed) {
  const int turn = seed / Sketch::kinds, mirrors = 1 + turn % 7;
  constexpr std::array<std::array<int, 3>, 5> orders{{{2, 0, 1}, {1, 0, 2}, {1, 2, 0}, {2, 1, 0}, {0, 2, 1}}};
  return {{"mirrored", {.signs = {mirrors & 4 ? -1 : 1, mirrors & 2 ? -1 : 1, mirrors & 1 ? -1 : 1}}},
          {"moved", {.shift = {13.7, -101.3, 7.9 * (1 + turn % 11)}}},
          {"with its axes exchanged", {.axes = orders[turn % orders.size()]}}};
}

/// The most power that comes out of two ports for each watt that goes in: the top eigenvalue of S^H S.
double greatest_gain(const std::vector<std::vector<Phasor>>& s) {
  const double first = std::norm(s[0][0]) + std::norm(s[1][0]),
               second = std::norm(s[0][1]) + std::norm(s[1][1]);
  const Phasor mixed = std::conj(s[0][0]) * s[0][1] + std::conj(s[1][0]) * s[1][1];
  return (first + second) / 2 + std::hypot((first - second) / 2, std::abs(mixed));
}

Phasor reaction(const deck::Vec3& moment, const Phasor3& e) {
  return moment[0] * e[0] + moment[1] * e[1] + moment[2] * e[2];
}

void expect_passive(const SolveResults& solve, const Sketch& sketch) {
  if (const auto& power = solve.power) {
    const double scale = power_scale(solve, sketch);
    EXPECT_GT(power->accepted, -power_tolerance(sketch) * scale);
    EXPECT_GT(power->radiated, -power_tolerance(sketch) * scale);
    for (const auto& [name, watts] : power->lost_by_body) EXPECT_GT(watts, -exact * scale) << name;
    EXPECT_NEAR(power->accepted, power->radiated + power->lost, exact * scale);
  }
  if (const auto& sections = solve.cross_section) {
    EXPECT_GE(sections->absorption, 0);
    EXPECT_GE(sections->scattering, 0);
  }
  if (solve.reflectance) {
    EXPECT_LT(*solve.reflectance + solve.transmittance.value_or(0), 1 + 2 * boundary_error);
  }
}

void expect_no_loss(const FrequencyResults& results, const Sketch& sketch) {
  for (std::size_t driven = 0; const SolveResults& solve : results.solves) {
    if (const auto& power = solve.power) {
      // What a wave port takes includes what the PML behind it sends back.
      const bool guide = sketch.kind == Sketch::Kind::wave_ports;
      const double slack = (guide ? boundary_error : exact) * power_scale(solve, sketch);
      const double into_idle_port = results.s.empty() ? 0 : std::norm(results.s[1 - driven][driven]);
      EXPECT_NEAR(power->lost, into_idle_port, slack);
      if (sketch.closed) {
        EXPECT_NEAR(power->accepted, into_idle_port, slack);
      }
    }
    if (solve.cross_section) {
      EXPECT_EQ(solve.cross_section->absorption, 0);
    }
    if (solve.reflectance) {
      EXPECT_NEAR(*solve.reflectance + solve.transmittance.value_or(0), 1, 2 * boundary_error);
    }
    ++driven;
  }
}

class Laws : public DeviceTest {
 protected:
  /// Nothing if the deck is refused.
  std::optional<FrequencyResults> solved(const std::string& deck) const {
    try {
      const Model model = model_of(deck);
      return solve_at(device, model, model.description().frequencies[0], {.tolerance = solver_tolerance});
    } catch (const deck::DeckError&) {
      return std::nullopt;
    }
  }

  void expect_reciprocal(const FrequencyResults& results, const Sketch& sketch) const {
    if (!results.s.empty()) {
      EXPECT_LT(std::abs(results.s[0][1] - results.s[1][0]), exact);
    }
    if (sketch.reciprocal_deck.empty()) return;
    const std::optional<FrequencyResults> back = solved(sketch.reciprocal_deck);
    if (!back) return;  // The probe lies in metal.
    const Phasor3 &there = results.solves[0].probes[0].e, &here = back->solves[0].probes[0].e;
    EXPECT_LE(std::abs(reaction(sketch.reciprocal_moment, there) - reaction(sketch.moment, here)),
              exact * (length_of(there) + length_of(here) + 1));
  }

  void expect_same(const std::optional<FrequencyResults>& results, const Sketch& sketch, const Sketch& placed,
                   const Frame& frame) const {
    const std::optional<FrequencyResults> other = solved(placed.deck);
    ASSERT_EQ(other.has_value(), results.has_value()) << "only one of the two is refused";
    if (!results) return;
    EXPECT_EQ(other->faults.empty(), results->faults.empty());
    const auto found = readings_of(*other, placed, frame);
    for (const auto& [name, reading] : readings_of(*results, sketch, {})) {
      ASSERT_TRUE(found.contains(name)) << name;
      const Phasor value = found.at(name).value;
      EXPECT_LE(std::abs(value - reading.value), rounded_shares * reading.scale)
          << name << " is " << value << ", and was " << reading.value;
    }
  }

  /// Returns whether the model gave results without a fault.
  bool check(int seed) const {
    const Sketch sketch = sketch_of(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + sketch.deck);
    const std::optional<FrequencyResults> results = solved(sketch.deck);
    for (const auto& [name, frame] : other_frames(seed)) {
      SCOPED_TRACE(name);
      expect_same(results, sketch, sketch_of(seed, frame), frame);
    }
    if (!results || !results->faults.empty()) return false;
    expect_reciprocal(*results, sketch);
    for (const SolveResults& solve : results->solves) expect_passive(solve, sketch);
    if (!results->s.empty()) {
      EXPECT_LT(greatest_gain(results->s), 1 + power_tolerance(sketch));
    }
    if (sketch.lossless) expect_no_loss(*results, sketch);
    return true;
  }
};

// OTH_RANDOM_MODELS asks for more of them, and OTH_FIRST_SEED for others.
TEST_P(Laws, HoldForRandomModels) {
  const int first = from_environment("OTH_FIRST_SEED", 0), count = from_environment("OTH_RANDOM_MODELS", 60);
  int sound = 0;
  for (int seed = first; seed < first + count; ++seed) sound += check(seed);
  EXPECT_GE(figure("models with results and no fault", sound), count / 2);
}

// Each has a trimmed metal staircase, a thin cone, a sharp prism or rims that tie, which few of the first
// models have.
TEST_P(Laws, HoldForCurvedBodies) {
  for (const int seed : {33, 92, 95, 112, 139, 585, 780, 990}) check(seed);
}

// A tilted cone comes near cells that a sphere cuts. Equally near rims differ in whether they see a gap, in
// the media beside them, and in whether they form a corner.
TEST_P(Laws, HoldWhereTheOrderOfTheAxesCouldChoose) {
  for (const int seed : {147, 164, 266, 479, 643, 769, 867}) EXPECT_TRUE(check(seed));
}

// Moving it changes which of its sides is the longer by rounding.
TEST_P(Laws, HoldForASquareBar) { EXPECT_TRUE(check(923)); }

// A slanted wire leaves the end of a port, within a cell of its edges.
TEST_P(Laws, HoldForAWireBesideAPort) { EXPECT_TRUE(check(965)); }

// The mesh is too coarse for the field at the tip of a lossy prism, whose loss comes out negative.
TEST_P(Laws, NegativeLossIsAFault) {
  const FrequencyResults results = solved(sketch_of(606).deck).value();
  ASSERT_EQ(results.faults.size(), 1);
  EXPECT_NE(results.faults[0].find("body 2"), std::string::npos);
}

// The port is idle, so it is a resistor.
TEST_P(Laws, HoldForACurrentBesideAPort) {
  const FrequencyResults results = solved(R"(units: mm
frequency: 8 GHz
mesh: {x: &axis {lines: [-6, 6], cells: [6]}, y: *axis, z: *axis}
boundary: mur
ports: [{from: [0, 0, 0], to: [0, 0, 2], impedance: 50}]
currents: [{at: [1, 0.5, 1], moment: [0, 0, 1]}])")
                                       .value();
  ASSERT_EQ(results.solves.size(), 2);
  const auto& port = results.solves[1].terminals.at(0);
  EXPECT_LT(std::abs(port.voltage / port.current + 50.0), 50 * exact);
}

// Half of each side face is glass, so either medium could be the one that the face is made for.
TEST_P(Laws, HoldForALayerThatCrossesAMurFace) {
  const auto accepted = [&](const std::string& glass, const std::string& height) {
    return solved(R"(units: mm
frequency: 8 GHz
mesh: {x: &axis {lines: [-6, 6], cells: [6]}, y: *axis, z: *axis}
boundary: mur
materials: {glass: {eps: 9}}
geometry: [{material: glass, layer: {z: )" +
                  glass + "}}]\ncurrents: [{at: [1, 0, " + height + "], moment: [1, 0, 0]}]")
        .value()
        .solves[0]
        .power->accepted;
  };
  EXPECT_NEAR(accepted("[-inf, 0]", "2") / accepted("[0, inf]", "-2"), 1, exact);
}

OTH_ON_EACH_DEVICE(Laws);

}  // namespace
}  // namespace oth::test
