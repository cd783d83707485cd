#pragma once

#include <string>
#include <string_view>

#include "yaml/tree.hpp"

namespace oth::deck::yaml {

/// The text with plain line ends, once it is free of the faults that yaml-cpp misses or meets too late. It
/// takes seconds over a large file, so the limits that need no parser are checked here, in one quick pass.
std::string screened(std::string_view bytes, const Source& source);

[[noreturn]] void refuse_nesting(const Location& where);

}  // namespace oth::deck::yaml
