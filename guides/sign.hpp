#pragma once

#include "guides/section.hpp"

namespace oth::model {

/// The sign of a mode that is no line's: that of its mean transverse E or, if that vanishes, of its first
/// lobe. Unlike the sign of the largest E, it does not hang on the mesh.
bool has_positive_field(const GuideSection& section, const GuideMode& mode);

}  // namespace oth::model
