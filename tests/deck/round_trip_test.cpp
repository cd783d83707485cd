// to_yaml loses nothing, and no damage to a deck gets past DeckError.
#include <cmath>
#include <random>
#include <set>

#include "tests/deck/support.hpp"
#include "text/text.hpp"

namespace oth::deck::test {
namespace {

/// Each @ stands for a positive number, each ~ for one of either sign, and each $ for a name.
const std::string yaml_pattern = R"(title: $
parameters: {a: ~, b: @ GHz, c: (~ + @j) ohm, d: @ mm^2/s, m: @ S m^-1, f: sqrt(@ mm)}
frequency: {from: @ MHz, to: 2 GHz + @, points: 7}
sweep: {adaptive: 1e-4}
mesh:
  x: {lines: [-@, @ um], cells: 3}
  z: {lines: [-@ in, 0, @ mil]}
  cells_per_wavelength: 9 + @
  min_cell: @
  region: {from: [0, -inf, -@], to: [0, @, @]}
boundary: {x: periodic, y: periodic, zmin: pmc}
pml: {cells: 5, order: @}
materials:
  $: {index: @ - @j, tan_delta: @, sigma: @, thickness: @, mu: ~ - @j, sigma_m: @}
  poles: {debye: [{delta: @, tau: @ ps}], drude: [{plasma: @ eV, damping: @}],
          lorentz: [{delta: @, resonance: @ THz, damping: @}], dispersion: {a: @, b: @, c: @}}
  table: {table: {units: um, rows: [[@, @, @], [1e16, @, 0]]}}
background: poles
geometry:
  - {name: $, material: pec, box: {from: [~, ~, a], to: [~, ~, a]}, max_cell: @}
  - {material: table, layer: {y: [~, inf]}, repeat: {count: [1, 2, 1], step: [0, ~, 0]}}
  - {material: table, layer: {x: [-inf, inf]}}
  - {material: pec, wire: {points: [[~, ~, ~], [~, ~, ~], [~, ~, ~]]}}
  - {material: vacuum, sphere: {center: [~, ~, ~], radius: [@, @, @]}}
  - {material: pec, cylinder: {from: [~, ~, ~], to: [~, ~, ~], radius: @}}
  - {material: pec, prism: {axis: y, range: [~, ~], polygon: [[~, ~], [~, ~], [~, ~]]}}
  - {material: pec, frustum: {section: ellipse, axis: x, range: [~, ~], center: [~, ~], widths: [[@, @], [0, @]]}}
ports:
  - {name: $, from: [0, ~, 0], to: [0, ~, 0], impedance: @}
  - {from: [~, ~, 0], to: [~, ~, 0], direction: -x}
  - {type: wave, from: [~, ~, 1], to: [~, ~, 1], direction: -z, deembed: ~, target_index: @, impedance: @}
loads: [{name: $, from: [~, 0, 0], to: [~, 0, 0], r: @, l: @ nH, circuit: parallel}]
plane_wave: {from: {theta: @, phi: ~ rad}, polarization: lhcp}
currents:
  - {from: [~, ~, 0], to: [~, ~, 0], density: [~, ~j, 0]}
  - {at: [~, ~, ~], moment: [~ + @j, 0, j]}
edge_loads: [{axis: y, at: [~, ~, ~], c: @ pF}]
solver: {method: bicg, preconditioner: layered, tolerance: 1e-7, max_iterations: 123456789}
outputs:
  frequencies: [@ MHz, @ MHz]
  far_field: {theta: [~, ~], phi: {from: ~, to: ~, points: 9}}
  cuts: [{plane: horizontal, angle: ~}]
  probes: [[~, ~, ~]]
  lines: [{axis: y, at: [~, ~], component: Hz, incident: false}]
  planes: [{y: ~, window: [[~, ~], [~, ~]]}]
  volume: true
  orders: {reference: [-@, @]}
)";

const std::string ofd_pattern = R"(OpenFDTD 4 2
title = $
xmesh = -@ 3 @
ymesh = -@ 2 0 5 @
zmesh = -@ 1 @
material = 1 @ @ @ @ $
material = 2 @ @ @ @
geometry = 2 1 ~ ~ ~ ~ ~ ~
name = $
geometry = 3 2 ~ ~ ~ ~ ~ ~
geometry = 1 12 ~ ~ ~ ~ ~ ~
geometry = 0 32 ~ ~ ~ ~ ~ ~ ~ ~
geometry = 1 41 ~ ~ ~ ~ @ @ @ @
geometry = 1 52 ~ ~ ~ ~ @ @ @ @
feed = Y ~ ~ ~ ~ @ @
rfeed = @
load = X ~ ~ ~ L @
point = Z ~ ~ ~ -Z
abc = 1 5 @ 1e-5
frequency1 = @ 1e7 5
frequency2 = @ 1e7 2
plotfar1d = H 72 ~
plotnear1d = Ex Y ~ ~
plotnear2d = H Z ~
end
)";

std::string filled(const std::string& pattern, std::mt19937_64& random) {
  static const char* const names[] = {"no", "1e3", "a: b", "# x", "null", "<<", "\u00E9 \\\" [{",
                                      "*a", "-",   "~"};
  std::string text;
  for (const char c : pattern) {
    if (c == '$') {
      text.append("\"").append(names[random() % std::size(names)]).append("\"");
    } else if (c == '@' || c == '~') {
      const double size = std::exp(std::uniform_real_distribution(-4.0, 4.0)(random));
      text.append(c == '~' && random() % 2 ? "-" : "")
          .append(random() % 2 ? exact_text(size) : rounded_text(size));
    } else {
      text += c;
    }
  }
  return text;
}

TEST(RoundTrip, KeepsEveryBitOfRandomDecks) {
  static const std::string units[] = {"m", "cm", "mm", "um", "nm", "in", "mil"};
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 140; ++trial) {
    const std::string text = trial % 2 ? filled(ofd_pattern, random)
                                       : "units: " + units[trial % 7] + "\n" + filled(yaml_pattern, random);
    Description deck = parse_deck(text);
    const std::string written = to_yaml(deck);
    const Description again = parse_deck(written);
    deck.warnings = again.warnings;
    ASSERT_TRUE(again == deck) << text << written;
    ASSERT_EQ(to_yaml(again), written);
    ASSERT_EQ(fingerprint(again), fingerprint(deck));
  }
}

TEST(RoundTrip, HoldsForDamagedDecksThatAreStillRead) {
  const std::string marks = "[]{}:,-#&*!|>'\"\t\n =.ej09\xC3";
  std::mt19937_64 random(3);
  int refused = 0;
  const int trials = 1500;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = filled(trial % 2 ? ofd_pattern : yaml_pattern, random);
    text.replace(random() % text.size(), random() % 3, random() % 2, marks[random() % marks.size()]);
    Description deck;
    if (refusal([&] { deck = parse_deck(text); }) != "(accepted)") {
      ++refused;
      continue;
    }
    const Description again = parse_deck(to_yaml(deck));
    deck.warnings = again.warnings;
    ASSERT_TRUE(again == deck) << text;
  }
  EXPECT_GT(refused, trials / 10);
  EXPECT_LT(refused, trials * 9 / 10);
}

TEST(Fingerprint, FollowsTheFieldsAndNothingElse) {
  const std::string more = "materials: {a: {eps: 2}}\ngeometry: [{material: a, layer: {z: [0, 1]}}]\n";
  const auto print = [&](const std::string& change) { return fingerprint(deck_with(more, {change})); };
  const std::string original = fingerprint(deck_with(more));
  EXPECT_EQ(original.size(), 16);
  for (const char* change : {"title=b", "geometry.0.name=b", "solver.method=bicg", "outputs.volume=true",
                             "frequency=3e9", "geometry.0.layer.z.1=0.1 cm"}) {
    EXPECT_EQ(print(change), original) << change;
  }
  std::set<std::string> prints{original};
  for (const char* change :
       {"frequency=3.0000001 GHz", "materials.a.eps=2.000001", "geometry.0.layer.z.1=2",
        "geometry.0.material=pec", "boundary=mur", "pml.cells=9", "mesh.x.cells=21", "mesh.smoothing=false",
        "rules=openfdtd", "units=cm", "background=a", "plane_wave.polarization=phi"}) {
    EXPECT_TRUE(prints.insert(print(change)).second) << change;
  }
}

}  // namespace
}  // namespace oth::deck::test
