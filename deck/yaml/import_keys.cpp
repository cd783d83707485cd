// The shapes stl and voxels.
#include <cmath>
#include <filesystem>

#include "deck/imports.hpp"
#include "deck/yaml/table.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml {
namespace {

std::string size_report(const Polyhedron& shape, const Description& deck) {
  const auto& [from, to] = shape.surface->bounds;
  std::string text = "the STL file " + in_quotes(std::filesystem::path(shape.file).filename().string()) +
                     " has " + std::to_string(shape.surface->triangles.size()) + " facets and spans";
  for (int axis = 0; axis < 3; ++axis) {
    text += std::string(axis ? ", " : " ") + "xyz"[axis] + " " +
            rounded_text(from[axis] / deck.units.metres) + " to " +
            rounded_text(to[axis] / deck.units.metres);
  }
  return text + " " + deck.units.name;
}

/// So that the saved deck finds the file from any folder.
std::string absolute_path(const std::string& path) { return std::filesystem::absolute(path).string(); }

std::string voxel_material(const Value& value, int& index) {
  if (value.describing()) return R"({"anyOf": [{"type": "null"}, )" + form::material(value, index) + "]}";
  if (value.reading() && value.entry->is_null()) index = transparent;
  return index == transparent ? "null" : form::material(value, index);
}

void choose_listed_materials(const Entry& list, const VoxelValues& read, Voxels& voxels) {
  for (const std::complex<double> value : read.values) {
    const double number = value.real();
    if (value != std::round(number) || number < 0 || number >= std::ssize(voxels.listed)) {
      list.fail("has " + std::to_string(voxels.listed.size()) +
                " items, counted from 0, and the array holds " + rounded_text(number));
    }
    voxels.materials.push_back(voxels.listed[static_cast<std::size_t>(number)]);
  }
}

void add_permittivities(const Entry& entry, const VoxelValues& read, Voxels& voxels, Description& deck) {
  for (const std::complex<double> eps : read.values) {
    if (eps == 0.0)
      entry.fail("holds a permittivity of 0", "If the array numbers materials, list them under 'materials'");
    if (eps.imag() > 0) {
      entry.fail("holds a permittivity with gain",
                 "The time factor is exp(+jwt), so loss has a negative imaginary part");
    }
    voxels.materials.push_back(static_cast<int>(deck.materials.size()));
    const std::string loss = eps.imag() < 0 ? rounded_text(eps.imag()) + "j" : "";
    deck.materials.push_back({.name = "eps " + rounded_text(eps.real()) + loss,
                              .eps = eps,
                              .where = entry.where(),
                              .from_voxels = true});
  }
  limits::check(deck.materials.size() - (pec + 1), limits::materials, "materials", entry.where());
  if (read.rounded) {
    deck.notes.push_back("the permittivities of " + in_quotes(voxels.dataset) + " are rounded by up to " +
                         rounded_text(100 * voxel_rounding) + "%, to " + std::to_string(read.values.size()) +
                         " values");
  }
}

}  // namespace

void stl_keys(Keys& keys, Polyhedron& shape) {
  if (keys.reading()) shape.units = keys.deck().units.name;
  keys.required("file", shape.file, form::path);
  keys.optional("units", shape.units, form::length_unit);
  if (!keys.reading()) return;
  shape.surface =
      std::make_shared<Surface>(read_stl(shape.file, *find_unit(shape.units), keys.entry().where()));
  shape.file = absolute_path(shape.file);
  keys.deck().notes.push_back(size_report(shape, keys.deck()));
}

void voxel_keys(Keys& keys, Voxels& voxels) {
  keys.required("file", voxels.file, form::path);
  keys.required("dataset", voxels.dataset, form::name, "Indexed [z][y][x].");
  keys.required("from", voxels.box.low, form::point);
  keys.required("to", voxels.box.high, form::point);
  const auto list = keys.optional("materials", voxels.listed, form::list(voxel_material),
                                  "What 0, 1, ... stand for; null is transparent.");
  if (!keys.reading()) return;
  for (int axis = 0; axis < 3; ++axis)
    keys.refuse(voxels.box.low[axis] >= voxels.box.high[axis], "needs 'from' below 'to' on every axis");
  VoxelValues read = read_voxels(voxels.file, voxels.dataset, keys.entry().where());
  voxels.file = absolute_path(voxels.file);
  if (list) {
    choose_listed_materials(*list, read, voxels);
  } else {
    add_permittivities(keys.entry(), read, voxels, keys.deck());
  }
  voxels.array = std::make_shared<VoxelArray>(std::move(read.array));
}

}  // namespace oth::deck::yaml
