#pragma once

#include <cstddef>
#include <span>

namespace oth {

struct Message {
  int peer;
  void* data;
  std::size_t bytes;
};

/// Carries bytes between the processes that share a solve. `Ranks` is the handle that other code uses.
/// Any count of bytes must be accepted, 2 GiB and more included.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int count() const = 0;
  /// Whether a Message may point into a GPU's memory. The collectives always get host memory.
  virtual bool reaches_gpu_memory() const = 0;

  /// Returns at once. Messages from one rank to another arrive in order. None is empty or to this rank.
  virtual void start(std::span<const Message> sends, std::span<const Message> receives) = 0;
  /// Waits for the messages of the last `start`, before any other call.
  virtual void finish() = 0;

  /// `all` receives `bytes` from each rank in turn.
  virtual void all_gather(const void* mine, void* all, std::size_t bytes) = 0;
  virtual void broadcast(void* data, std::size_t bytes, int root) = 0;
};

}  // namespace oth
