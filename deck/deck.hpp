#pragma once

#include <string>
#include <vector>

#include "deck/description.hpp"

namespace oth::deck {

/// Whether the name ends in .oth or .ofd, in either case.
bool is_openthfd_path(const std::string& path);

/// Reads and validates a YAML, .oth or .ofd deck, or throws DeckError. Each override is the PATH=VALUE of a
/// `-set` flag, and names a key of the YAML form. A `study_point` gives one value for each axis of the
/// deck's study, and the result is that combination, with no study.
Description read_deck(const std::string& path, const std::vector<std::string>& overrides = {},
                      const std::vector<Parameter>& study_point = {});

/// The file as it is, for `parse_deck`. Throws DeckError.
std::string read_deck_bytes(const std::string& path);

/// As `read_deck`, for a deck in memory. `path` names it in messages, and files are looked for beside it.
Description parse_deck(const std::string& bytes, const std::string& path = "deck.yaml",
                       const std::vector<std::string>& overrides = {},
                       const std::vector<Parameter>& study_point = {});

/// YAML with every default filled in, which needs no other file but STL and voxel files, and reads back to
/// the same description. Expressions are written as their values, so a study is left out.
std::string to_yaml(Description deck);

/// The JSON Schema of a YAML deck.
std::string json_schema();

/// Sixteen hex digits that change with anything that changes the fields, `frequencies` included. The title,
/// the names of bodies, materials and loads, solver and sweep settings and `outputs` do not count.
std::string fingerprint(const Description& deck);

}  // namespace oth::deck
