#pragma once

#include <functional>
#include <vector>

#include "mesh/lines.hpp"
#include "mesh/size_field.hpp"
#include "mesh/survey.hpp"

// The finer and coarser relatives of an automatic mesh, on which its error is measured.
namespace oth::model::automatic {

/// Wires, ports and loads that have no width. They act as rods whose radius is a share of the cells beside
/// them, so other cells there would make another model.
std::vector<Bounds> hairlines(const deck::Description& deck, const std::vector<Part>& parts,
                              const std::vector<ThinWire>& wires);

/// By cell of an axis: whether it lies beside a hairline.
std::vector<bool> held_cells(const std::vector<double>& nodes, int axis,
                             const std::vector<Bounds>& hairlines);

/// The axis as the deck's `refinement` wants it. `rule` is the mesher, which takes further limits.
deck::MeshAxis resized_axis(const Survey& survey, int axis,
                            const std::function<RuledAxis(const std::vector<Limit>&)>& rule);

}  // namespace oth::model::automatic
