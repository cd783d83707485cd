// The keys mesh, boundary and pml.
#include <algorithm>

#include "deck/conventions.hpp"
#include "deck/yaml/names.hpp"
#include "deck/yaml/read.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

MeshAxis read_mesh_axis(const Entry& entry) {
  const Map keys = entry.map({"lines", "cells"});
  MeshAxis axis{.where = entry.where()};
  const std::vector<Entry> lines = keys["lines"].numbers();
  if (lines.size() < 2) keys["lines"].fail("needs two or more positions", "Is a comma missing?");
  limits::check(lines.size() - 1, limits::cells_per_axis, "cells along one axis", axis.where);
  for (const Entry& line : lines) {
    const double position = line.length();
    if (!axis.lines.empty() && position <= axis.lines.back()) {
      line.fail("is " + in_quotes(line.text()) + ", which is not above the line before it",
                "Give the lines in rising order, each once");
    }
    axis.lines.push_back(position);
  }
  const std::size_t spans = lines.size() - 1;
  const auto cells = keys.find("cells");
  if (!cells) {
    axis.cells.assign(spans, 1);
  } else if (spans == 1 && cells->is_scalar()) {
    axis.cells.push_back(cells->integer(1, limits::cells_per_axis));
  } else {
    if (!cells->is_list() || cells->items().size() != spans) {
      cells->fail("must be a list of " + std::to_string(spans) + ", one count for each span between the " +
                  std::to_string(lines.size()) + " lines");
    }
    for (const Entry& count : cells->items()) axis.cells.push_back(count.integer(1, limits::cells_per_axis));
  }
  return axis;
}

Box read_region(const Entry& entry) {
  const Map keys = entry.map({"from", "to"});
  const std::vector<Entry> from = keys["from"].items(3), to = keys["to"].items(3);
  Box region;
  for (int axis = 0; axis < 3; ++axis) {
    const double a = from[axis].length_or_infinity(), b = to[axis].length_or_infinity();
    region.from[axis] = std::min(a, b);
    region.to[axis] = std::max(a, b);
  }
  return region;
}

AutomaticMesh read_automatic_mesh(const Map& keys) {
  AutomaticMesh mesh;
  if (const auto density = keys.find("cells_per_wavelength")) {
    mesh.cells_per_wavelength = density->positive();
    if (mesh.cells_per_wavelength < 2) density->fail("must be at least 2", "20 suits most models");
  }
  if (const auto ratio = keys.find("max_ratio")) {
    mesh.max_ratio = ratio->positive();
    if (mesh.max_ratio < 1.05 || mesh.max_ratio > 4) ratio->fail("must be between 1.05 and 4");
  }
  if (const auto width = keys.find("min_cell")) mesh.min_cell = width->positive(dimension::length);
  if (const auto region = keys.find("region")) mesh.region = read_region(*region);
  return mesh;
}

void read_mesh(const Entry& entry, Description& deck) {
  const Map keys =
      entry.map({"x", "y", "z", "cells_per_wavelength", "max_ratio", "min_cell", "region", "smoothing"});
  for (int axis = 0; axis < 3; ++axis) {
    const auto lines = keys.find(names::axes[axis]);
    deck.mesh[axis] = lines ? read_mesh_axis(*lines) : MeshAxis{.where = entry.where()};
  }
  deck.automatic_mesh = read_automatic_mesh(keys);
  for (const std::string_view key : {"cells_per_wavelength", "max_ratio", "min_cell", "region"}) {
    if (keys.find(key) && !deck.has_automatic_axis()) {
      keys[key].fail("guides the automatic mesh, and all three axes have their lines given",
                     "Remove it, or an axis");
    }
  }
  if (const auto smoothing = keys.find("smoothing")) {
    deck.smoothing = smoothing->boolean();
    if (deck.smoothing && !conventions(deck).averages_dielectrics)
      smoothing->fail("needs rules: native, since OpenFDTD's rules average nothing");
  }
}

void read_boundary(const Entry& entry, Description& deck) {
  deck.boundary_where = entry.where();
  if (entry.is_scalar()) {
    const auto kind = entry.choice<Boundary>(names::boundaries);
    if (kind == Boundary::periodic)
      entry.fail("needs its periodic axes named", "Write {x: periodic, y: periodic}");
    deck.boundary.fill({kind, kind});
    return;
  }
  const Map keys = entry.map({"all", "x", "y", "z", "xmin", "xmax", "ymin", "ymax", "zmin", "zmax"});
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name(names::axes[axis]);
    auto& ends = deck.boundary[axis];
    for (int end = 0; end < 2; ++end) {
      // From the general to the particular, whatever their order in the deck.
      for (const std::string& key : {std::string("all"), name, name + (end == 0 ? "min" : "max")}) {
        if (const auto kind = keys.find(key)) ends[end] = kind->choice<Boundary>(names::boundaries);
      }
    }
    if ((ends[0] == Boundary::periodic) != (ends[1] == Boundary::periodic)) {
      entry.fail("makes only one end of " + name + " periodic", "Write " + name + ": periodic");
    }
  }
}

Pml read_pml(const Entry& entry) {
  const Map keys = entry.map({"cells", "order", "reflection"});
  Pml pml;
  if (const auto cells = keys.find("cells")) pml.cells = cells->integer(1, limits::pml_cells);
  if (const auto order = keys.find("order")) pml.order = order->non_negative();
  if (const auto reflection = keys.find("reflection")) {
    pml.reflection = reflection->positive();
    if (pml.reflection >= 1)
      reflection->fail("must be less than 1", "It is an amplitude ratio, such as 1e-5");
  }
  return pml;
}

}  // namespace

void read_domain(const Map& top, Description& deck) {
  deck.smoothing = conventions(deck).averages_dielectrics;
  deck.mesh.fill({.where = deck.where});
  if (const auto mesh = top.find("mesh")) read_mesh(*mesh, deck);
  deck.boundary_where = deck.where;
  if (const auto boundary = top.find("boundary")) read_boundary(*boundary, deck);
  if (const auto pml = top.find("pml")) deck.pml = read_pml(*pml);
}

}  // namespace oth::deck::yaml
