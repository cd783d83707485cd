#pragma once

#include "eigenmodes/pencil.hpp"

namespace oth::eigenmodes {

struct Found {
  /// The nearest first. There are fewer than were asked for if the range holds no more.
  std::vector<Mode> modes;
  /// False if the search was given up, so that others may lie nearer.
  bool complete = true;
};

/// The modes nearest to the shift, for materials that go on from its frequency as they begin.
Found search(const Setting& setting, Shift& shift);

/// The most fields that it holds at once, unless it meets modes of the PML.
int fields_in_search(int count);

}  // namespace oth::eigenmodes
