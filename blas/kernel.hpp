#pragma once

#include <array>
#include <bit>

#include "blas/complex.hpp"

// A kernel is a small struct of pointers and numbers, with
//   static constexpr const char* name;    for the profile
//   static constexpr int bytes;           memory traffic per point
//   OTH_HD void operator()(Index) const;  the body; it takes a Site when run over a Lattice
//   OTH_HD bool begin();                  optional: loads device scalars; false skips the launch
//   OTH_HD auto column(Site) const;       optional: a body for one GPU thread to run from this site upwards
// No point may read what another point writes. The body of a reduction returns a double, a Complex or
// a struct of them, which the launcher adds up.

namespace oth {

template <class Sum>
inline constexpr int terms_in = sizeof(Sum) / sizeof(double);  // NOLINT(bugprone-sizeof-expression)

/// A reduction's result, as the doubles that are summed one by one.
template <class Sum>
using Terms = std::array<double, terms_in<Sum>>;

template <class Sum>
OTH_HD Terms<Sum> to_terms(const Sum& sum) {
  return __builtin_bit_cast(Terms<Sum>, sum);
}

template <class Sum>
OTH_HD Sum from_terms(const Terms<Sum>& terms) {
  return __builtin_bit_cast(Sum, terms);
}

/// Starts to bring memory into a GPU's L2 cache. Any address will do.
OTH_HD void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// Starts to bring a small struct, which all the lanes of a GPU's warp will read, into their L1 cache.
template <class Shared>
OTH_HD void prefetch_whole([[maybe_unused]] const Shared& shared) {
#ifdef __CUDA_ARCH__
  const char* const part =
      reinterpret_cast<const char*>(&shared) + threadIdx.x % 8 * (sizeof(Shared) - 1) / 7;
  asm volatile("prefetch.global.L1 [%0];" ::"l"(part));
#endif
}

template <class Kernel>
OTH_HD bool begin_kernel(Kernel& kernel) {
  if constexpr (requires { kernel.begin(); }) {
    return kernel.begin();
  } else {
    return true;
  }
}

}  // namespace oth
