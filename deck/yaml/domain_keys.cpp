// The keys mesh, accuracy, boundary and pml.
#include <algorithm>

#include "deck/conventions.hpp"
#include "deck/yaml/table.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

using Faces = decltype(Description::boundary);
constexpr double default_accuracy = 0.02;
constexpr std::string_view boundary_names[] = {"pec", "pmc", "mur", "pml", "periodic"};

std::string mesh_lines(const Value& value, std::vector<double>& lines) {
  if (!value.reading()) return value.as(form::list(form::length, 2), lines);
  const std::vector<Entry> entries = value.entry->numbers();
  if (entries.size() < 2) value.entry->fail("needs two or more positions", "Is a comma missing?");
  limits::check(entries.size() - 1, limits::cells_per_axis, "cells along one axis", value.entry->where());
  for (const Entry& line : entries) {
    lines.push_back(line.length());
    if (lines.size() > 1 && lines.back() <= lines[lines.size() - 2]) {
      line.fail("is " + in_quotes(line.text()) + ", which is not above the line before it",
                "Give the lines in rising order, each once");
    }
  }
  return {};
}

std::string cell_counts(const Value& value, MeshAxis& axis) {
  constexpr form::Integer count{1, limits::cells_per_axis};
  const std::size_t spans = axis.lines.size() - 1;
  const bool one = value.reading() && spans == 1 && value.entry->is_scalar();
  if (value.reading() && !one && (!value.entry->is_list() || value.entry->items().size() != spans)) {
    value.entry->fail("must be a list of " + std::to_string(spans) +
                      ", one count for each span between the " + std::to_string(spans + 1) + " lines");
  }
  int only = 0;
  std::string text = value.either(one, count, only, form::list(count), axis.cells);
  if (one) axis.cells = {only};
  return text;
}

void mesh_axis_keys(Keys& keys, MeshAxis& axis) {
  keys.required("lines", axis.lines, mesh_lines, "Rising positions.");
  keys.optional("cells", axis, cell_counts, "Equal cells in each span (1).");
  if (!keys.reading()) return;
  axis.cells.resize(axis.lines.size() - 1, 1);
  axis.where = keys.entry().where();
}

void region_keys(Keys& keys, Bounds& region) {
  keys.required("from", region.low, form::array(form::length_or_infinity));
  keys.required("to", region.high, form::array(form::length_or_infinity));
  for (int axis = 0; keys.reading() && axis < 3; ++axis) {
    if (region.low[axis] > region.high[axis]) std::swap(region.low[axis], region.high[axis]);
  }
}

void mesh_keys(Keys& keys, std::array<MeshAxis, 3>& axes) {
  Description& deck = keys.deck();
  if (keys.reading()) axes.fill({.where = keys.entry().where()});
  for (int axis = 0; axis < 3; ++axis) {
    keys.written_if(!axes[axis].automatic())
        .optional(form::axis_names[axis], axes[axis], form::named("mesh_axis", mesh_axis_keys));
  }
  AutomaticMesh& guide = deck.automatic_mesh;
  const auto guiding = [&]() -> Keys& {
    return keys.only_if(deck.has_automatic_axis(),
                        "guides the automatic mesh, and all three axes have their lines given",
                        "Remove it, or an axis");
  };
  guiding().optional("cells_per_wavelength", guide.cells_per_wavelength, form::positive(), "(20)");
  keys.refuse_key(guide.cells_per_wavelength < 2, "cells_per_wavelength", "must be at least 2",
                  "20 suits most models");
  guiding().optional("max_ratio", guide.max_ratio, form::positive(), "Of neighbouring cells (1.4).");
  keys.refuse_key(guide.max_ratio < 1.05 || guide.max_ratio > 4, "max_ratio", "must be between 1.05 and 4");
  guiding().optional("min_cell", guide.min_cell, form::positive(dimension::length));
  guiding().optional("region", guide.region, region_keys);
  // Whoever says how fine the mesh is to be gets that mesh.
  if (keys.has("cells_per_wavelength") || keys.has("x") || keys.has("y") || keys.has("z"))
    guide.accuracy.reset();
  const bool averages = conventions(deck).averages_dielectrics;
  keys.written_if(averages).optional("smoothing", deck.smoothing, form::boolean,
                                     "Average dielectrics within a cell.");
  keys.refuse_key(deck.smoothing && !averages, "smoothing",
                  "needs rules: native, since OpenFDTD's rules average nothing");
}

/// From the general to the particular, whatever their order in the deck.
void face_keys(Keys& keys, Faces& faces) {
  static constexpr std::string_view ends[3][2] = {{"xmin", "xmax"}, {"ymin", "ymax"}, {"zmin", "zmax"}};
  const auto kind = form::named("boundary", form::choice<Boundary>(boundary_names));
  if (Boundary all{}; keys.written_if(false).optional("all", all, kind)) faces.fill({all, all});
  for (int axis = 0; axis < 3; ++axis) {
    auto& [low, high] = faces[axis];
    const std::string name(form::axis_names[axis]);
    if (keys.written_if(low == high).optional(form::axis_names[axis], low, kind)) high = low;
    for (int end = 0; end < 2; ++end)
      keys.written_if(low != high).optional(ends[axis][end], faces[axis][end], kind);
    keys.refuse((low == Boundary::periodic) != (high == Boundary::periodic),
                "makes only one end of " + name + " periodic", "Write " + name + ": periodic");
  }
}

std::string boundaries(const Value& value, Faces& faces) {
  Boundary all = faces[0][0];
  const std::array ends{all, all};
  // One word where possible, so that `-set boundary.all=...` is not outranked by the axes' own keys.
  const bool word = value.reading() ? value.entry->is_scalar()
                                    : all != Boundary::periodic && faces == Faces{ends, ends, ends};
  std::string text = value.either(word, form::choice<Boundary>(boundary_names), all, face_keys, faces);
  if (word && all == Boundary::periodic)
    value.entry->fail("needs its periodic axes named", "Write {x: periodic, y: periodic}");
  if (word) faces.fill({all, all});
  return text;
}

void pml_keys(Keys& keys, Pml& pml) {
  keys.optional("cells", pml.cells, form::Integer{1, limits::pml_cells}, "(8)");
  keys.optional("order", pml.order, form::non_negative(), "(2)");
  keys.optional("reflection", pml.reflection, form::positive(), "(1e-5)");
  keys.refuse_key(pml.reflection >= 1, "reflection", "must be less than 1",
                  "It is an amplitude ratio, such as 1e-5");
}

std::string accuracy_or_off(const Value& value, std::optional<double>& accuracy) {
  static constexpr std::string_view words[] = {"off"};
  const bool off = value.reading() && value.entry->is_scalar() && value.entry->text() == words[0];
  int word = 0;
  double target = accuracy.value_or(0);
  std::string text = value.either(off, form::choice<int>(words), word, form::real(), target);
  if (value.reading()) accuracy = off ? std::nullopt : std::optional(target);
  return text;
}

}  // namespace

void domain_keys(Keys& keys, Description& deck) {
  if (keys.reading()) deck.smoothing = conventions(deck).averages_dielectrics;
  std::optional<double>& accuracy = deck.automatic_mesh.accuracy;
  if (keys.reading()) accuracy = default_accuracy;
  keys.optional("mesh", deck.mesh, form::block(mesh_keys), "An axis left out is meshed automatically.");
  keys.optional("accuracy", accuracy, accuracy_or_off,
                "The error that the automatic mesh may leave, or off (0.02, unless mesh has lines or "
                "cells_per_wavelength).");
  keys.refuse_key(accuracy && !(*accuracy >= 1e-4 && *accuracy <= 0.5), "accuracy",
                  "must be between 0.0001 and 0.5", "Write 0.02 for 2%, or off");
  keys.refuse_key(accuracy && !deck.has_automatic_axis(), "accuracy",
                  "is met by refining the automatic mesh, and all three axes have their lines given",
                  "Remove it, or an axis");
  if (const auto given = keys.optional("boundary", deck.boundary, boundaries))
    deck.boundary_where = given->where();
  keys.optional("pml", deck.pml, pml_keys);
}

}  // namespace oth::deck::yaml
