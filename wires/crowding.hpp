#pragma once

#include "wires/wiring.hpp"

namespace oth::model::wires {

/// `mirrors` are by segment. None are found on wires that go on across a periodic end.
std::vector<Crowded> find_crowded(const Mesh& mesh, const Cluster& cluster, std::span<const Mirrors> mirrors);

}  // namespace oth::model::wires
