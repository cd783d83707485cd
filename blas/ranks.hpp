#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "blas/transport.hpp"

namespace oth {

/// What one rank has sent.
struct Traffic {
  double bytes = 0;
  /// Batches of messages, and collective calls: each costs one latency.
  double exchanges = 0;
  double collectives = 0;
};

/// The processes that share a solve; by default, this one alone. Copies are handles to the same ones.
///
/// The calls that move data are collective: every rank makes them, in the same order and from one thread,
/// and gets the same bits. They take host memory.
class Ranks {
 public:
  Ranks() = default;
  explicit Ranks(std::shared_ptr<Transport> transport);

  int rank() const { return rank_; }
  int count() const { return count_; }
  bool several() const { return count_ > 1; }
  bool is_first() const { return rank_ == 0; }
  Traffic traffic() const;

  /// One value from each rank.
  template <class T>
  std::vector<T> all_gather(const T& mine) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(count_, mine);
    gather_bytes(&mine, all.data(), sizeof(T));
    return all;
  }

  /// The lists of all ranks, of any lengths, end to end.
  template <class T>
  std::vector<T> concatenate(std::vector<T> mine) const {
    if (!several()) return mine;
    std::vector<T> all;
    for (int root = 0; root < count_; ++root) {
      std::vector<T> part = root == rank_ ? mine : std::vector<T>{};
      broadcast(part, root);
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

  /// Gives every rank the root's value. A vector or a string takes the root's length.
  template <class T>
  void broadcast(T& value, int root = 0) const {
    if constexpr (requires { value.resize(0); }) {
      static_assert(std::is_trivially_copyable_v<typename T::value_type>);
      std::size_t size = value.size();
      broadcast(size, root);
      value.resize(size);
      broadcast_bytes(value.data(), size * sizeof(typename T::value_type), root);
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      broadcast_bytes(&value, sizeof(T), root);
    }
  }

  /// Adds up over the ranks, in their order, values that are made of doubles.
  template <class T>
  void sum(std::span<T> values) const {
    static_assert(alignof(T) >= alignof(double) && !std::is_integral_v<T>);
    sum_doubles(values.data(), values.size_bytes() / sizeof(double));
  }

  double sum(double value) const;
  double min(double value) const;
  bool any(bool condition) const;

  /// Point to point, as in Transport. For device memory, see Exchange.
  void start(std::span<const Message> sends, std::span<const Message> receives) const;
  void finish() const;
  bool reaches_gpu_memory() const;

 private:
  struct State;
  void gather_bytes(const void* mine, void* all, std::size_t bytes) const;
  void broadcast_bytes(void* data, std::size_t bytes, int root) const;
  void sum_doubles(void* values, std::size_t count) const;

  std::shared_ptr<State> state_;
  int rank_ = 0;
  int count_ = 1;
};

}  // namespace oth
