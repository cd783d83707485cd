#pragma once

#include <string_view>

namespace oth {

enum class Method { automatic, cocg, bicg, bicgstab };
enum class Preconditioner { automatic, none, layered, reduced, slab };

/// As decks and results spell them.
inline constexpr std::string_view method_names[] = {"auto", "cocg", "bicg", "bicgstab"};
inline constexpr std::string_view preconditioner_names[] = {"auto", "none", "layered", "reduced", "slab"};

inline const char* name_of(Method method) { return method_names[static_cast<int>(method)].data(); }
inline const char* name_of(Preconditioner preconditioner) {
  return preconditioner_names[static_cast<int>(preconditioner)].data();
}

}  // namespace oth
