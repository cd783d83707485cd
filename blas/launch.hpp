#pragma once

#include "blas/buffer.hpp"
#include "blas/host_launch.hpp"
#include "blas/kernel.hpp"
#include "blas/lattice.hpp"

namespace oth {

namespace cuda {

/// Defined in blas/cuda/launch.cuh. Each folder instantiates it for its kernels in one .cu file.
template <class Kernel>
struct Launcher {
  static void run(const Device& device, Index count, const Kernel& kernel, void* sum);
  static void run(const Device& device, const Columns& columns, const Kernel& kernel, void* sum) {
    run(device, columns.count, kernel, sum);
  }
  static void run(const Device& device, const Lattice& lattice, const Kernel& kernel, void* sum);
};

}  // namespace cuda

namespace detail {

inline Index points_in(Index count) { return count; }
inline Index points_in(const Columns& columns) { return columns.count * columns.length; }
inline Index points_in(const Lattice& lattice) { return lattice.sites(); }

template <class Range, class Kernel, class Sum>
void launch(const Device& device, const Range& range, const Kernel& kernel, Sum* sum) {
  device.run(Kernel::name, static_cast<double>(points_in(range)) * Kernel::bytes, 0, [&] {
    if constexpr (built_with_cuda) {
      if (device.is_gpu()) return cuda::Launcher<Kernel>::run(device, range, kernel, sum);
    }
    if constexpr (requires { run_on_host(range, kernel, sum); }) {
      run_on_host(range, kernel, sum);
    } else {
      host::run(range, kernel, sum);
    }
  });
}

}  // namespace detail

/// Runs a kernel (see kernel.hpp) at each point of `range`, which is a count, Columns or a Lattice.
template <class Range, class Kernel>
void for_each(const Device& device, const Range& range, const Kernel& kernel) {
  detail::launch(device, range, kernel, static_cast<void*>(nullptr));
}

/// Adds up what the kernel returns, in a fixed order and over the device's ranks, into device memory. Every
/// reduction ends here.
template <class Range, class Kernel, class Sum>
void reduce(const Device& device, const Range& range, const Kernel& kernel, Sum* device_sum) {
  detail::launch(device, range, kernel, device_sum);
  if (device.ranks().several()) device.sum_over_ranks(device_sum, terms_in<Sum>);
}

/// As `reduce`, and waits for the result.
template <class Sum, class Range, class Kernel>
Sum reduce_to_host(const Device& device, const Range& range, const Kernel& kernel) {
  static_assert(sizeof(Sum) <= Backend::result_bytes);
  Sum* const slot = static_cast<Sum*>(device.backend().result_slot());
  reduce(device, range, kernel, slot);
  Sum sum{};
  device.backend().copy(&sum, slot, sizeof(Sum));
  return sum;
}

}  // namespace oth
