// The shapes stl and voxels.
#include <cmath>
#include <filesystem>

#include "deck/imports.hpp"
#include "deck/yaml/read.hpp"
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

void choose_listed_materials(const Entry& list, const VoxelValues& read, const MaterialIndex& material_index,
                             Voxels& voxels) {
  for (const Entry& name : list.items())
    voxels.listed.push_back(name.is_null() ? transparent : material_index(name));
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

Polyhedron read_stl_body(const Entry& entry, Description& deck) {
  const Map keys = entry.map({"file", "units"});
  const std::string path = path_beside_deck(keys["file"], deck);
  const Unit unit = unit_of_file(keys, deck);
  Polyhedron shape{absolute_path(path), keys.find("units") ? keys["units"].text() : deck.units.name};
  shape.surface = std::make_shared<Surface>(read_stl(path, unit, entry.where()));
  deck.notes.push_back(size_report(shape, deck));
  return shape;
}

Voxels read_voxel_body(const Entry& entry, const MaterialIndex& material_index, Description& deck) {
  const Map keys = entry.map({"file", "dataset", "from", "to", "materials"});
  const std::string path = path_beside_deck(keys["file"], deck);
  Voxels voxels{absolute_path(path), keys["dataset"].name(), {keys["from"].point(), keys["to"].point()}};
  for (int axis = 0; axis < 3; ++axis) {
    if (voxels.box.from[axis] >= voxels.box.to[axis]) entry.fail("needs 'from' below 'to' on every axis");
  }
  VoxelValues read = read_voxels(path, voxels.dataset, entry.where());
  if (const auto list = keys.find("materials")) {
    choose_listed_materials(*list, read, material_index, voxels);
  } else {
    add_permittivities(entry, read, voxels, deck);
  }
  voxels.array = std::make_shared<VoxelArray>(std::move(read.array));
  return voxels;
}

}  // namespace oth::deck::yaml
