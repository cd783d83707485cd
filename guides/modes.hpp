#pragma once

#include <optional>

#include "guides/section.hpp"

namespace oth::model {

/// The first modes, by falling index. Modes of equal index are told apart in a fixed way: those with less E
/// along the guide first, then those with more along u. Signs are arbitrary. Throws std::runtime_error if
/// there are not so many.
std::vector<GuideMode> solve_modes(const GuideSection& section, double wavenumber, int count);

/// The mode whose E is most like the guess's, sought from the guess's wavenumber. Empty if it is not found.
std::optional<GuideMode> mode_like(const GuideSection& section, double wavenumber, const GuideMode& guess);

/// About `count` modes whose indices are nearest to this one. Throws std::runtime_error.
std::vector<GuideMode> modes_near(const GuideSection& section, double wavenumber, double index, int count);

/// A section at some frequency.
struct SectionAt {
  const GuideSection& section;
  double wavenumber = 0;
};

/// The derivative of a mode's wavenumber by that of vacuum, from its own fields and the materials at two
/// frequencies close by. Its real part is the group index.
Phasor wavenumber_slope(const SectionAt& own, const GuideMode& mode, const SectionAt& below,
                        const SectionAt& above);

/// By edge: j times the derivative of h along the guide, where the transverse E is this.
std::vector<Phasor> admitted(const GuideSection& section, double wavenumber, const std::vector<Phasor>& e);

/// By node: a mode's E along the guide.
std::vector<Phasor> axial_field(const GuideSection& section, const GuideMode& mode);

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
