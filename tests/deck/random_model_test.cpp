// A random valid model converges or says why not, and is the same model after -convert.
#include <cmath>
#include <cstdlib>
#include <random>

#include "tests/deck/support.hpp"
#include "tests/physics/physics_test.hpp"
#include "text/text.hpp"

namespace oth::deck::test {
namespace {

/// Decks of about 8 x 8 x 8 cells in a cube of 20 mm. In a pattern, ~ is a coordinate and @ a size.
class RandomDeck {
 public:
  explicit RandomDeck(int seed) : random_(seed) {}

  std::string text() {
    std::string deck =
        "units: mm\npml: {cells: 3}\nfrequency: " + pick({"100 MHz", "3 GHz", "8 GHz"}) + "\nmesh:\n";
    for (const std::string axis : {"x", "y", "z"}) {
      deck += "  " + axis + ": {lines: [-10, " + pick({"-2", "0", "1"}) + ", 10], cells: [4, " +
              pick({"3", "4", "5"}) + "]}\n";
    }
    deck += "boundary: " + pick({"pml", "pml", "mur", "{zmin: pec}", "{all: mur, xmin: pmc}",
                                 "{x: periodic, y: periodic}", "{x: pec, y: pmc}"});
    deck += R"(
materials:
  glass: {eps: 1 + @}
  tissue: {eps: 10*@, sigma: @}
  gold: {eps: -2*@ - 1j}
  ferrite: {eps: 2, mu: @ - 0.5j}
  water: {eps: 5, debye: [{delta: 70, tau: @ ps}]}
  copper: {sigma: 5.8e7}
geometry:
)";
    for (int count = 1 + random_() % 4; count > 0; --count) deck += "  - {material: " + body() + "}\n";
    return filled(deck + source());
  }

 private:
  /// The distributions of <random> differ between libraries, and the engine does not.
  double uniform(double low, double high) { return low + (high - low) * (random_() % 10'000) / 10'000; }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string body() {
    if (random_() % 4 == 0) {
      const std::string metal = pick({"pec, ", "copper, "});
      return metal + pick({"wire: {points: [[~, ~, ~], [~, ~, ~], [~, ~, ~]]}",
                           "box: {from: [-@, -@, 2], to: [@, @, 2]}"});
    }
    const std::string material =
        pick({"pec", "copper", "glass", "glass", "tissue", "gold", "ferrite", "water", "vacuum"});
    return material + ", " +
           pick({"box: {from: [-@, ~, -@], to: [@, 7, @]}",
                 "sphere: {center: [~/2, ~/2, ~/2], radius: [@, @, @]}",
                 "cylinder: {from: [~, ~, -5], to: [~, ~, 5], radius: [@, @/2]}",
                 "layer: {z: [-inf, -@ - 2]}",
                 "prism: {axis: y, range: [-@, @], polygon: [[-@, -@], [@, -@], [~, @]]}",
                 "box: {from: [-7, -@, -@], to: [-4, @, @]}, repeat: {count: [2, 1, 1], step: [2*@, 0, 0]}"});
  }

  std::string source() {
    return pick({"plane_wave: {from: {theta: 8*@, phi: 20*~}, polarization: phi}",
                 "plane_wave: {from: {theta: 0}, polarization: rhcp}",
                 "currents: [{at: [~, ~, 7], moment: [~, ~j, ~]}]",
                 "currents: [{from: [-@, -@, 7], to: [@, @, 7], density: [1, ~j, 0]}]",
                 "ports: [{from: [0, 0, 0], to: [0, 0, 2 + @]}, {from: [5, -@, 5], to: [5, @, 5]}]"});
  }

  std::string filled(const std::string& pattern) {
    std::string text;
    for (const char c : pattern)
      text += c == '~'   ? rounded_text(uniform(-6, 6))
              : c == '@' ? rounded_text(uniform(2, 5))
                         : std::string(1, c);
    return text;
  }

  std::mt19937 random_;
};

class RandomModel : public oth::test::PhysicsTest {
 protected:
  /// Of the first source.
  SolveResults solved(const Description& deck) const {
    Model model(deck);
    model.rasterise();
    return oth::test::session_of(device, model, {.max_iterations = 500})
        .solve_frequency(deck.frequencies[0])
        .solves[0];
  }
};

// OTH_RANDOM_MODELS asks for more of them.
TEST_P(RandomModel, ConvergesOrSaysWhyNotAndSurvivesConversion) {
  const char* asked = std::getenv("OTH_RANDOM_MODELS");
  const int trials = asked ? std::atoi(asked) : 16;
  int converged = 0, refused = 0;
  for (int seed = 0; seed < trials; ++seed) {
    const std::string text = RandomDeck(seed).text() + "\noutputs: {probes: [[3, -4, 9]]}";
    SCOPED_TRACE(text);
    const Description deck = parse_deck(text), converted = parse_deck(to_yaml(deck));
    ASSERT_TRUE(converted == deck);
    SolveResults found;
    if (const std::string message = refusal([&] { found = solved(deck); }); message != "(accepted)") {
      EXPECT_TRUE(message.starts_with("deck.yaml:")) << message;
      ++refused;
    } else if (!found.report.converged()) {
      EXPECT_NE(found.report.explanation, "");
    } else {
      ++converged;
      EXPECT_LE(found.report.residual, 1e-6);
      for (const Phasor e : found.probes[0].e) EXPECT_TRUE(std::isfinite(std::norm(e)));
      if (seed % 4 == 0) {
        EXPECT_EQ(solved(converted).probes[0].e, found.probes[0].e);
      }
    }
  }
  oth::test::figure("refused", refused);
  EXPECT_GT(oth::test::figure("converged", converged), trials / 2);
}

OTH_ON_EACH_DEVICE(RandomModel);

}  // namespace
}  // namespace oth::deck::test
