#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "blas/backend.hpp"
#include "blas/device.hpp"
#include "blas/host_memory.hpp"
#include "blas/stopwatch.hpp"

namespace oth {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t cache_line = 64;

/// Splits a block among the threads, so that each touches first the pages it will work on.
template <class Work>
void for_each_page(std::size_t bytes, const Work& work) {
#pragma omp parallel for schedule(static) if (bytes > huge_page)
  for (std::size_t offset = 0; offset < bytes; offset += huge_page) {
    work(offset, std::min(huge_page, bytes - offset));
  }
}

class HostBackend final : public Backend {
 public:
  bool is_gpu() const override { return false; }
  std::string name() const override { return "CPU, " + std::to_string(cpu_threads()) + " threads"; }

  std::string identity() const override { return {}; }
  Rates rates() const override { return cpu_rates; }
  std::size_t free_bytes() const override { return free_host_bytes(); }

  void* allocate(std::size_t bytes) override {
    const bool large = bytes >= 2 * huge_page;
    // Linux would grant the block, and kill the process when it is filled.
    if (large && bytes > free_bytes()) return nullptr;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? huge_page : cache_line, bytes) != 0) return nullptr;
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void release(void* memory) noexcept override { std::free(memory); }

  void zero(void* memory, std::size_t bytes) override {
    for_each_page(bytes, [&](std::size_t offset, std::size_t count) {
      std::memset(static_cast<char*>(memory) + offset, 0, count);
    });
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    for_each_page(bytes, [&](std::size_t offset, std::size_t count) {
      std::memcpy(static_cast<char*>(to) + offset, static_cast<const char*>(from) + offset, count);
    });
  }

  void* result_slot() override { return result_.data(); }
  void* staging(std::size_t bytes) override {
    staging_.resize(std::max(bytes, staging_.size()));
    return staging_.data();
  }
  void synchronize() override {}
  void start_timer() override { timer_ = {}; }
  double stop_timer() override { return timer_.seconds(); }
  std::unique_ptr<Backend> second_queue() const override { return std::make_unique<HostBackend>(); }

 private:
  alignas(cache_line) std::array<char, result_bytes> result_{};
  std::vector<char> staging_;
  Stopwatch timer_;
};

}  // namespace

std::unique_ptr<Backend> make_host_backend() { return std::make_unique<HostBackend>(); }

}  // namespace oth
