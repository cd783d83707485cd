// Solves a deck, and compares the reflectance of a glass plate with Airy's formula.

#include <cstdio>
#include <numbers>
#include <oth/deck_solver.hpp>

namespace {

// oth::deck::read_deck takes a file's name instead.
constexpr const char* plate = R"(
units: nm
wavelength: {from: 500, to: 700, points: 5}
boundary: {x: periodic, y: periodic}
mesh:
  x: {lines: [0, 20], cells: [2]}
  y: {lines: [0, 20], cells: [2]}
  z: {lines: [-200, 450], cells: [260]}
materials:
  glass: {index: 1.5}
geometry:
  - {material: glass, box: {from: [0, 0, 0], to: [20, 20, 250]}}
plane_wave: {from: {theta: 0, phi: 0}, polarization: theta}
)";

double airy_reflectance(double nanometres) {
  const double face = (1 - 1.5) / (1 + 1.5);
  const std::complex<double> round_trip = std::polar(1.0, 4 * std::numbers::pi * 1.5 * 250 / nanometres);
  return std::norm(face * (1.0 - round_trip) / (1.0 - face * face * round_trip));
}

}  // namespace

int main() try {
  // oth::Device::gpu() solves on a GPU.
  const oth::DeckSolver solver(oth::deck::parse_deck(plate), oth::Device::cpu());
  for (const std::string& warning : solver.warnings()) std::printf("warning: %s\n", warning.c_str());

  bool agrees = true;
  for (const double hz : solver.frequencies()) {
    const oth::FrequencyResults results = solver.solve(hz);
    for (const std::string& warning : results.warnings) std::printf("warning: %s\n", warning.c_str());
    const double nanometres = 299792458e9 / hz;
    const double reflectance = results.solves[0].reflectance.value();
    std::printf("%.0f nm: reflectance %.4f, theory %.4f\n", nanometres, reflectance,
                airy_reflectance(nanometres));
    agrees &= std::abs(reflectance - airy_reflectance(nanometres)) < 1e-3;
  }
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
