#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "deck/description.hpp"
#include "deck/yaml/entry.hpp"

namespace oth::deck::yaml {

/// Reads a parsed deck. What concerns several keys at once is left to `validate`.
Description read_description(const Node& root, const std::string& path,
                             const std::vector<Parameter>& study_point);

/// Finds materials by name.
class MaterialIndex {
 public:
  explicit MaterialIndex(const std::vector<Material>& materials);
  /// The index of the material that the entry names.
  int operator()(const Entry& name) const;

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, int> indices_;
};

// The parts of read_description, in the order it calls them. Each takes the deck's top map.
void read_domain(const Map& top, Description& deck);
void read_materials(const Map& top, Description& deck);
void read_geometry(const Map& top, Description& deck);
void read_sources(const Map& top, Description& deck);
void read_outputs(const Map& top, Description& deck);

Polyhedron read_stl_body(const Entry& entry, Description& deck);
/// Adds a material to the deck for each permittivity.
Voxels read_voxel_body(const Entry& entry, const MaterialIndex& material_index, Description& deck);

/// The path that an entry gives, which is relative to the deck's folder.
std::string path_beside_deck(const Entry& file, const Description& deck);
/// The unit under the key `units`, or else the deck's.
Unit unit_of_file(const Map& keys, const Description& deck);
/// The keys `from` and `to` as the opposite corners of a box. Limits that differ by rounding are made equal.
Box read_corners(const Map& keys);
/// The keys `axis` and `at`.
EdgeSite read_edge(const Map& keys);
/// A range of positive frequencies, or of vacuum wavelengths, in Hz. Warns of values that lie very far from
/// each other or from the deck's band.
std::vector<double> read_band(const Entry& range, Description& deck);

}  // namespace oth::deck::yaml
