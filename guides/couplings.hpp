#pragma once

#include <map>

#include "guides/section.hpp"

namespace oth::model {

/// What oblique interfaces add to the diagonal permittivity of a section, which makes it the solver's tensor.
class Couplings {
 public:
  explicit Couplings(const GuideSection& section);

  /// Calls `use(column, value)` for what they add to the row of a transverse edge.
  template <class Use>
  void for_row(int edge, const Use& use) const {
    for (auto entry = entries_.lower_bound({edge, 0}); entry != entries_.end() && entry->first.first == edge;
         ++entry)
      use(entry->first.second, entry->second);
  }

 private:
  void add_cell(const GuideSection& section, int node);

  std::map<std::pair<int, int>, Phasor> entries_;
};

}  // namespace oth::model
