#pragma once

#include <mutex>

extern "C" {
int openblas_get_num_threads();
void openblas_set_num_threads(int count);
}

namespace oth {

/// Sets OpenBLAS's thread count for a scope. Its pool and OpenMP's both spin while they wait, so work that
/// alternates with our kernels is split by OpenMP and leaves OpenBLAS one thread.
///
/// The count belongs to the process, so of scopes that overlap, on any threads, the first sets it and the
/// last restores it.
class OpenBlasThreads {
 public:
  explicit OpenBlasThreads(int count) {
    const std::lock_guard lock(mutex_);
    if (scopes_++ > 0) return;
    before_ = openblas_get_num_threads();
    openblas_set_num_threads(count);
  }
  ~OpenBlasThreads() {
    const std::lock_guard lock(mutex_);
    if (--scopes_ == 0) openblas_set_num_threads(before_);
  }
  OpenBlasThreads(const OpenBlasThreads&) = delete;
  OpenBlasThreads& operator=(const OpenBlasThreads&) = delete;

 private:
  static inline std::mutex mutex_;
  static inline int scopes_ = 0;
  static inline int before_ = 0;
};

}  // namespace oth
