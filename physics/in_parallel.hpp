#pragma once

#include <exception>
#include <vector>

namespace oth::model {

/// Runs `job(0)` to `job(count - 1)` on the host's threads, and throws the error of the first that fails.
template <class Job>
void in_parallel(std::size_t count, const Job& job) {
  std::vector<std::exception_ptr> errors(count);
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::size_t n = 0; n < count; ++n) {
    try {
      job(n);
    } catch (...) {
      errors[n] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace oth::model
