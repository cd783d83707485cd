#pragma once

#include <string>

#include "yaml/tree.hpp"

namespace oth::deck::yaml {

/// The deck with the PATH=VALUE of one `-set` flag applied. Nodes are copied along the path, so other uses of
/// an anchor keep their value.
const Node* apply_override(Tree& tree, const Node* root, const std::string& assignment);

}  // namespace oth::deck::yaml
