#pragma once

#include "results/solution.hpp"

namespace oth::analysis {

PortMode port_mode(const model::Guide& guide, const model::PortWave& wave, double hz);
/// Of each wave port.
std::vector<PortMode> port_modes(const Problem& problem);

/// The mode of the `guide`th wave port in the port's plane, as a line of the mode's impedance.
Terminal wave_terminal(const Solution& solution, int guide);
/// What reads its voltage and its current.
std::array<Functional, 2> terminal_functionals(const Problem& problem, int guide);

/// In watts: what that mode carries out through the face of the mesh behind its port.
double power_behind(const Solution& solution, int guide);

}  // namespace oth::analysis
