#pragma once

#include <optional>

#include "guides/section.hpp"

namespace oth::model {

/// The first modes, by falling index. Modes of equal index are told apart in a fixed way: those with less E
/// along the guide first, then those with more along u. Signs are arbitrary. Throws std::runtime_error if
/// there are not so many.
std::vector<GuideMode> solve_modes(const GuideSection& section, double wavenumber, int count);

/// Of the `count` modes that are nearest to their cut-off, on either side.
std::vector<std::complex<double>> wavenumbers_near_cutoff(const GuideSection& section, double wavenumber,
                                                          int count);

/// A guide that is filled with one medium has the same fields at every frequency. If both sections are such,
/// this takes a mode of the second to the first.
std::optional<GuideMode> mode_of_filled_guide(const GuideSection& section, double wavenumber,
                                              const GuideSection& known_section, double known_wavenumber,
                                              const GuideMode& known);

/// The vacuum wavenumber at which the mode of this number, from 1, is cut off, if the materials keep their
/// values.
double cutoff_wavenumber(const GuideSection& section, int number);

}  // namespace oth::model
