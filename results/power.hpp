#pragma once

#include "results/solution.hpp"

namespace oth::analysis {

/// Of each port or feed.
std::vector<Terminal> terminals(const Solution& solution);

/// In watts, through the absorbing faces, apart from the modes of wave ports. Without `total` it is that of
/// a plane wave's scattered field.
double radiated_power(const Solution& solution, bool total);

/// Watts by the name of the body, load or idle port. The layers of an incident field are left out.
std::vector<std::pair<std::string, double>> lost_power(const Solution& solution);

/// Watts in the layers of a plane wave's incident field. Without `total`, of the scattered field alone.
double heat_in_layers(const Solution& solution, bool total);

/// Watts in the substances that are `wanted`, of the total field.
double heat_in(const Solution& solution, const std::vector<bool>& wanted);
/// By edge id: the watts that those take for each cubic metre and squared V/m.
std::vector<double> edge_losses(const Problem& problem, const std::vector<bool>& wanted);

/// In joules: twice the mean energy of E within the mesh, which in a wave or a resonance is all of its
/// energy.
double stored_energy(const Solution& solution);

/// For ports, feeds and currents.
PowerBalance power_balance(const Solution& solution, const std::vector<Terminal>& terminals);
/// In volt-amperes, edge by edge.
double apparent_power_of_currents(const Solution& solution);

}  // namespace oth::analysis
