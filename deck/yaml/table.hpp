#pragma once

#include <string>
#include <vector>

#include "deck/yaml/forms.hpp"

namespace oth::deck::yaml {

/// Reads a parsed deck. What concerns several maps at once is left to `validate`.
Description read_description(const Node& root, const std::string& path,
                             const std::vector<Parameter>& study_point);

// The rows of the deck's top map, in their order.
void domain_keys(Keys& keys, Description& deck);
void material_keys(Keys& keys, Description& deck);
void geometry_keys(Keys& keys, Description& deck);
void source_keys(Keys& keys, Description& deck);
void port_group_keys(Keys& keys, Description& deck);

void output_keys(Keys& keys, Outputs& outputs);
/// The box with these opposite corners. Limits that differ by rounding are made equal.
Bounds box_between(const Vec3& one, const Vec3& other);
void edge_keys(Keys& keys, EdgeSite& edge);
/// A row for each shape but voxels.
void shape_keys(Keys& keys, Shape& shape);
void placement_keys(Keys& keys, geometry::Placement& placement);
void stl_keys(Keys& keys, Polyhedron& shape);
/// Adds a material to the deck for each permittivity.
void voxel_keys(Keys& keys, Voxels& voxels);
/// A range of positive frequencies, or of vacuum wavelengths, in Hz. Warns of values that lie very far from
/// each other or from the deck's band.
std::string band(const Value& value, std::vector<double>& frequencies);

/// The row of one alternative of a variant. Returns whether it has been read.
template <class Kind, class Variant, class Form>
bool alternative_key(Keys& keys, std::string_view key, Variant& variant, const Form& form,
                     std::string_view help = {}, bool written = true) {
  Kind* const held = keys.writing() ? std::get_if<Kind>(&variant) : nullptr;
  Kind read{};
  if (!keys.written_if(held && written).optional(key, held ? *held : read, form, help)) return false;
  variant = std::move(read);
  return true;
}

}  // namespace oth::deck::yaml
