#pragma once

#include <algorithm>
#include <deque>

#include "blas/backend.hpp"

namespace oth {

/// Device memory that was released, kept for the next request of the same size. Each solve of a sweep makes
/// the same requests, and a GPU's driver is slow to meet them. CUDA's own pools are not used, because
/// CUDA-aware MPI cannot share their memory between processes.
class SpareBlocks {
 public:
  SpareBlocks(Backend& backend, std::size_t most_bytes) : backend_(backend), most_bytes_(most_bytes) {}
  SpareBlocks(const SpareBlocks&) = delete;
  SpareBlocks& operator=(const SpareBlocks&) = delete;
  ~SpareBlocks() { shrink_to(0); }

  std::size_t bytes() const { return bytes_; }

  /// Null if there is none of this size.
  void* take(std::size_t bytes) {
    const auto found = std::ranges::find(blocks_, bytes, &Block::bytes);
    if (found == blocks_.end()) return nullptr;
    void* const memory = found->memory;
    blocks_.erase(found);
    bytes_ -= bytes;
    return memory;
  }

  void put(void* memory, std::size_t bytes) {
    if (bytes > most_bytes_) return backend_.release(memory);
    shrink_to(most_bytes_ - bytes);
    if (blocks_.size() == most_blocks) release_oldest();
    blocks_.push_front({memory, bytes});
    bytes_ += bytes;
  }

  void shrink_to(std::size_t bytes) {
    while (bytes_ > bytes) release_oldest();
  }

  void keep_none() {
    most_bytes_ = 0;
    shrink_to(0);
  }

 private:
  static constexpr std::size_t most_blocks = 512;

  struct Block {
    void* memory;
    std::size_t bytes;
  };

  void release_oldest() {
    backend_.release(blocks_.back().memory);
    bytes_ -= blocks_.back().bytes;
    blocks_.pop_back();
  }

  Backend& backend_;
  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  /// The newest first.
  std::deque<Block> blocks_;
};

}  // namespace oth
