#pragma once

#include <algorithm>
#include <vector>

#include "blas/complex.hpp"
#include "blas/device.hpp"

namespace oth {

/// Messages between the memories of a device's ranks. They pass through the host if the transport cannot
/// reach a GPU. Kernels that touch none of them may be launched between `start` and `finish`.
class Exchange {
 public:
  explicit Exchange(Device device) : device_(std::move(device)) {}

  /// The peer may be this rank.
  void send(int peer, const void* data, std::size_t bytes);
  void receive(int peer, void* data, std::size_t bytes);

  void start();
  void finish();
  void run() {
    start();
    finish();
  }

 private:
  void deliver_own_messages();

  Device device_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  /// In host memory, one for each of `receives_`. Empty if they arrive in place.
  std::vector<Message> staged_;
};

/// The items from `first` up to, not including, `last`.
struct IndexRange {
  Index first = 0;
  Index last = 0;

  Index size() const { return last - first; }
  bool contains(Index item) const { return item >= first && item < last; }
  /// The part that lies in `other`. An empty one still lies within it.
  IndexRange within(const IndexRange& other) const {
    return {std::clamp(first, other.first, other.last), std::clamp(last, other.first, other.last)};
  }
  friend bool operator==(const IndexRange&, const IndexRange&) = default;
};

/// The items that each rank has.
using Shares = std::vector<IndexRange>;

/// In rank order, and as even as can be.
Shares even_shares(const IndexRange& items, int ranks);

/// Copies items of `item_bytes` each from the ranks that hold them to those that want them. Shares that are
/// wanted may overlap.
void redistribute(const Device& device, const void* from, const Shares& held, void* to, const Shares& wanted,
                  std::size_t item_bytes);

}  // namespace oth
