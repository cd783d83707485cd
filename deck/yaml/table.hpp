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

void output_keys(Keys& keys, Outputs& outputs);
/// The box with these opposite corners. Limits that differ by rounding are made equal.
Box box_between(const Vec3& one, const Vec3& other);
void edge_keys(Keys& keys, EdgeSite& edge);
void stl_keys(Keys& keys, Polyhedron& shape);
/// Adds a material to the deck for each permittivity.
void voxel_keys(Keys& keys, Voxels& voxels);
/// A range of positive frequencies, or of vacuum wavelengths, in Hz. Warns of values that lie very far from
/// each other or from the deck's band.
std::string band(const Value& value, std::vector<double>& frequencies);

}  // namespace oth::deck::yaml
