#pragma once

#include <mutex>

extern "C" {
int openblas_get_parallel();
int openblas_get_num_threads();
void openblas_set_num_threads(int count);
}

namespace oth {

/// Sets OpenBLAS's thread count for a scope. Its pool and OpenMP's both spin while they wait, so work that
/// alternates with our kernels is split by OpenMP and leaves OpenBLAS one thread.
///
/// The count belongs to the process, so of scopes that overlap, on any threads, the first sets it and the
/// last restores it.
///
/// An OpenMP build of OpenBLAS is left alone. It has no pool of its own, and up to 0.3.21 setting its count
/// sets OpenMP's too, which would leave our kernels one thread.
class OpenBlasThreads {
 public:
  explicit OpenBlasThreads(int count) {
    if (!has_own_pool()) return;
    const std::lock_guard lock(mutex_);
    if (scopes_++ > 0) return;
    before_ = openblas_get_num_threads();
    openblas_set_num_threads(count);
  }
  ~OpenBlasThreads() {
    if (!has_own_pool()) return;
    const std::lock_guard lock(mutex_);
    if (--scopes_ == 0) openblas_set_num_threads(before_);
  }
  OpenBlasThreads(const OpenBlasThreads&) = delete;
  OpenBlasThreads& operator=(const OpenBlasThreads&) = delete;

 private:
  /// 0 is a serial build, and 2 one with OpenMP.
  static bool has_own_pool() { return openblas_get_parallel() == 1; }

  static inline std::mutex mutex_;
  static inline int scopes_ = 0;
  static inline int before_ = 0;
};

}  // namespace oth
