#include "blas/ranks.hpp"

#include <algorithm>
#include <cstring>

namespace oth {

struct Ranks::State {
  std::shared_ptr<Transport> transport;
  Traffic traffic;
};

Ranks::Ranks(std::shared_ptr<Transport> transport)
    : state_(std::make_shared<State>()), rank_(transport->rank()), count_(transport->count()) {
  state_->transport = std::move(transport);
}

Traffic Ranks::traffic() const { return several() ? state_->traffic : Traffic{}; }

void Ranks::gather_bytes(const void* mine, void* all, std::size_t bytes) const {
  if (!several()) return;
  state_->transport->all_gather(mine, all, bytes);
  state_->traffic.bytes += static_cast<double>(bytes) * (count_ - 1);
  ++state_->traffic.collectives;
}

void Ranks::broadcast_bytes(void* data, std::size_t bytes, int root) const {
  if (!several() || bytes == 0) return;
  state_->transport->broadcast(data, bytes, root);
  if (rank_ == root) state_->traffic.bytes += static_cast<double>(bytes) * (count_ - 1);
  ++state_->traffic.collectives;
}

// MPI's own reduction need not give each rank the same bits, and ranks that differ would part ways.
void Ranks::sum_doubles(void* values, std::size_t count) const {
  if (!several()) return;
  constexpr std::size_t chunk = 1 << 14;
  std::vector<double> all(std::min(chunk, count) * count_);
  for (std::size_t first = 0; first < count; first += chunk) {
    const std::size_t length = std::min(chunk, count - first);
    void* const mine = static_cast<char*>(values) + first * sizeof(double);
    gather_bytes(mine, all.data(), length * sizeof(double));
    for (int rank = 1; rank < count_; ++rank) {
      for (std::size_t i = 0; i < length; ++i) all[i] += all[rank * length + i];
    }
    std::memcpy(mine, all.data(), length * sizeof(double));
  }
}

double Ranks::sum(double value) const {
  sum_doubles(&value, 1);
  return value;
}

double Ranks::min(double value) const { return std::ranges::min(all_gather(value)); }
bool Ranks::any(bool condition) const { return sum(condition ? 1.0 : 0.0) > 0; }

void Ranks::start(std::span<const Message> sends, std::span<const Message> receives) const {
  if (!several()) return;
  state_->transport->start(sends, receives);
  for (const Message& message : sends) state_->traffic.bytes += static_cast<double>(message.bytes);
  ++state_->traffic.exchanges;
}

void Ranks::finish() const {
  if (several()) state_->transport->finish();
}

bool Ranks::reaches_gpu_memory() const { return several() && state_->transport->reaches_gpu_memory(); }

}  // namespace oth
