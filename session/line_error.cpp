#include "session/line_error.hpp"

#include <map>
#include <set>

#include "session/port_modes.hpp"

namespace oth {

MeshError line_error(const deck::Description& unmeshed, const Model& model,
                     const std::vector<FrequencyResults>& solved, double hz) {
  std::map<double, const FrequencyResults*> known;
  for (const FrequencyResults& results : solved) {
    if (!results.modes.empty()) known[results.hz] = &results;
  }
  const std::set<double> compared{known.begin()->first, hz, known.rbegin()->first};

  deck::Description halved = model.description();
  halved.frequencies.assign(compared.begin(), compared.end());
  halved.outputs = {};
  for (int axis = 0; axis < 3; ++axis) {
    if (!unmeshed.mesh[axis].automatic()) continue;
    for (int& cells : halved.mesh[axis].cells) cells *= 2;
  }

  const double error_per_change = 1 / (1 - std::pow(2, -estimating_order));
  MeshError worst;
  for (const FrequencyResults& finer : solve_port_modes(Model(std::move(halved))).frequencies) {
    for (std::size_t n = 0; n < finer.modes.size(); ++n) {
      const Reading own = line_reading(known.at(finer.hz)->modes[n]);
      const double size =
          error_per_change * std::abs(std::abs(finer.modes[n].impedance) - std::abs(own.value)) / own.scale;
      if (size > worst.size) worst = {.size = size, .hz = finer.hz, .name = own.name};
    }
  }
  return worst;
}

}  // namespace oth
