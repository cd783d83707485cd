#include "blas/exchange.hpp"

namespace oth {

void Exchange::send(int peer, const void* data, std::size_t bytes) {
  if (bytes > 0) sends_.push_back({peer, const_cast<void*>(data), bytes});
}

void Exchange::receive(int peer, void* data, std::size_t bytes) {
  if (bytes > 0) receives_.push_back({peer, data, bytes});
}

void Exchange::deliver_own_messages() {
  const auto own = [&](const Message& message) { return message.peer == device_.ranks().rank(); };
  auto receive = receives_.begin();
  for (const Message& send : sends_) {
    if (!own(send)) continue;
    receive = std::find_if(receive, receives_.end(), own);
    if (receive->data != send.data) device_.backend().copy(receive->data, send.data, send.bytes);
    ++receive;
  }
  std::erase_if(sends_, own);
  std::erase_if(receives_, own);
}

void Exchange::start() {
  deliver_own_messages();
  const Ranks& ranks = device_.ranks();
  if (!ranks.several()) return;
  const TraceRange range("start messages");
  Backend& backend = device_.backend();
  if (!backend.is_gpu() || ranks.reaches_gpu_memory()) {
    backend.synchronize();
    return ranks.start(sends_, receives_);
  }
  std::size_t bytes = 0;
  for (const auto* list : {&sends_, &receives_}) {
    for (const Message& message : *list) bytes += message.bytes;
  }
  char* room = static_cast<char*>(backend.staging(bytes));
  for (Message& message : sends_) {
    backend.copy(room, message.data, message.bytes);
    message.data = room;
    room += message.bytes;
  }
  for (const Message& message : receives_) {
    staged_.push_back({message.peer, room, message.bytes});
    room += message.bytes;
  }
  ranks.start(sends_, staged_);
}

void Exchange::finish() {
  if (!device_.ranks().several()) return;
  const TraceRange range("wait for messages");
  device_.ranks().finish();
  for (std::size_t i = 0; i < staged_.size(); ++i) {
    device_.backend().copy(receives_[i].data, staged_[i].data, staged_[i].bytes);
  }
}

Shares even_shares(const IndexRange& items, int ranks) {
  Shares shares;
  const auto cut = [&](int rank) { return items.first + items.size() * rank / ranks; };
  for (int rank = 0; rank < ranks; ++rank) shares.push_back({cut(rank), cut(rank + 1)});
  return shares;
}

void redistribute(const Device& device, const void* from, const Shares& held, void* to, const Shares& wanted,
                  std::size_t item_bytes) {
  const IndexRange have = held[device.ranks().rank()];
  const IndexRange want = wanted[device.ranks().rank()];
  Exchange exchange(device);
  for (int peer = 0; peer < device.ranks().count(); ++peer) {
    const IndexRange out = wanted[peer].within(have);
    const IndexRange in = held[peer].within(want);
    exchange.send(peer, static_cast<const char*>(from) + (out.first - have.first) * item_bytes,
                  out.size() * item_bytes);
    exchange.receive(peer, static_cast<char*>(to) + (in.first - want.first) * item_bytes,
                     in.size() * item_bytes);
  }
  exchange.run();
}

}  // namespace oth
