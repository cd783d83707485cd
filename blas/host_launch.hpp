#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "blas/kernel.hpp"
#include "blas/lattice.hpp"

// GCC compiles each loop twice, and the loader picks the version that the processor can run.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__CUDACC__)
#define OTH_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#define OTH_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#else
#define OTH_VECTORISED
#define OTH_INDEPENDENT_ITERATIONS
#endif

namespace oth::host {

/// Points that one vectorised loop covers. Sums are formed per run, so the thread count cannot change them.
inline constexpr int run_length = 256;
/// Memory traffic below which waking the threads costs more than it saves.
inline constexpr Index threaded_bytes = 1 << 17;

template <class Sum>
using Partial = Terms<std::conditional_t<std::is_void_v<Sum>, double, Sum>>;

template <std::size_t count>
void add_to(std::array<double, count>& total, const std::array<double, count>& part) {
  for (std::size_t t = 0; t < count; ++t) total[t] += part[t];
}

/// Runs `body(0)` to `body(count - 1)`, and adds what it returns to `total`.
template <class Sum, class Body>
OTH_HD void run_points(int count, const Body& body, Partial<Sum>& total) {
  if constexpr (std::is_void_v<Sum>) {
    OTH_INDEPENDENT_ITERATIONS
    for (int i = 0; i < count; ++i) body(i);
  } else {
    // Storing the terms keeps the order of addition out of the vectorised loop.
    constexpr int lanes = 8;
    double values[terms_in<Sum>][run_length + lanes];
    OTH_INDEPENDENT_ITERATIONS
    for (int i = 0; i < count; ++i) {
      const Terms<Sum> terms = to_terms<Sum>(body(i));
      for (int t = 0; t < terms_in<Sum>; ++t) values[t][i] = terms[t];
    }
    for (int t = 0; t < terms_in<Sum>; ++t) {
      double sums[lanes] = {};
      std::fill_n(values[t] + count, lanes, 0.0);
      for (int i = 0; i < count; i += lanes) {
        for (int lane = 0; lane < lanes; ++lane) sums[lane] += values[t][i + lane];
      }
      for (const double sum : sums) total[t] += sum;
    }
  }
}

template <class Sum, class Kernel>
OTH_VECTORISED Partial<Sum> run_span(const Kernel& shared, Index first, Index last) {
  const Kernel kernel = shared;  // A local copy cannot alias the arrays.
  Partial<Sum> total{};
  for (Index start = first; start < last; start += run_length) {
    const auto body = [&](int i) __attribute__((always_inline)) { return kernel(start + i); };
    run_points<Sum>(static_cast<int>(std::min<Index>(run_length, last - start)), body, total);
  }
  return total;
}

template <class Sum, class Kernel>
OTH_VECTORISED Partial<Sum> run_row(const Kernel& shared, const Lattice& lattice, int y, int z) {
  const Kernel kernel = shared;
  const int last = lattice.extent[0] - 1;
  Partial<Sum> total{};
  // The two ends wrap round, so they stay out of the vectorised loop.
  for (int x = 0; x <= last; x += std::max(last, 1)) {
    const auto end = [&](int) __attribute__((always_inline)) { return kernel(make_site(lattice, x, y, z)); };
    run_points<Sum>(1, end, total);
  }
  const Site origin = make_site(lattice, 0, y, z);
  for (int start = 1; start < last; start += run_length) {
    const auto inner = [&](int i) __attribute__((always_inline)) {
      return kernel(Site{{start + i, y, z},
                         origin.index + start + i,
                         {1, origin.next[1], origin.next[2]},
                         {-1, origin.previous[1], origin.previous[2]}});
    };
    run_points<Sum>(std::min(run_length, last - start), inner, total);
  }
  return total;
}

template <class Sum, class Task>
void run_tasks(Index count, Index bytes, const Task& task, Sum* sum) {
  if constexpr (std::is_void_v<Sum>) {
#pragma omp parallel for schedule(static) if (count > 1 && bytes > threaded_bytes)
    for (Index i = 0; i < count; ++i) task(i);
  } else {
    std::vector<Terms<Sum>> partials(count);
#pragma omp parallel for schedule(static) if (count > 1 && bytes > threaded_bytes)
    for (Index i = 0; i < count; ++i) partials[i] = task(i);
    Terms<Sum> total{};
    for (const Terms<Sum>& partial : partials) add_to(total, partial);
    *sum = from_terms<Sum>(total);
  }
}

template <class Kernel, class Sum>
void run(const Columns& columns, Kernel kernel, Sum* sum) {
  if (!begin_kernel(kernel)) return;
  const Index count = columns.count;
  // Points that move more bytes go out in smaller shares.
  const Index bytes = std::max(Kernel::bytes * columns.length, Index{1});
  const Index share = std::clamp(threaded_bytes / 2 / bytes, Index{4}, Index{4096});
  const auto task = [&](Index i) {
    return run_span<Sum>(kernel, i * share, std::min(count, (i + 1) * share));
  };
  run_tasks((count + share - 1) / share, count * bytes, task, sum);
}

template <class Kernel, class Sum>
void run(Index count, const Kernel& kernel, Sum* sum) {
  run(Columns{count, 1}, kernel, sum);
}

template <class Kernel, class Sum>
void run(const Lattice& lattice, Kernel kernel, Sum* sum) {
  if (!begin_kernel(kernel)) return;
  // Rows are walked in strips along z, so that a stencil finds the plane below still in the cache.
  constexpr int strip = 16;
  const int ny = lattice.extent[1];
  const int nz = lattice.planes();
  const auto task = [&](Index i) {
    const int first = static_cast<int>(i / nz) * strip;
    Partial<Sum> total{};
    for (int y = first; y < std::min(first + strip, ny); ++y) {
      add_to(total, run_row<Sum>(kernel, lattice, y, lattice.first_plane + static_cast<int>(i % nz)));
    }
    return total;
  };
  const Index tasks = lattice.sites() > 0 ? Index{(ny + strip - 1) / strip} * nz : 0;
  run_tasks(tasks, lattice.sites() * Kernel::bytes, task, sum);
}

}  // namespace oth::host
