#include "operators/slabs.hpp"

namespace oth {

Slabs::Slabs(const Ranks& ranks, const Box& whole, bool periodic)
    : ranks_(ranks),
      whole_(whole),
      periodic_(periodic),
      planes_(even_shares({whole.low[2], whole.high[2]}, ranks.count())) {}

int Slabs::owner(int plane) const {
  return static_cast<int>(std::ranges::upper_bound(planes_, plane, {}, &IndexRange::last) - planes_.begin());
}

Box Slabs::share_of(Box box) const {
  const IndexRange mine = IndexRange{box.low[2], box.high[2]}.within(planes_[ranks_.rank()]);
  box.low[2] = static_cast<int>(mine.first);
  box.high[2] = static_cast<int>(mine.last);
  return box;
}

Slabs Slabs::restricted_to(const Box& box) const {
  Slabs part = *this;
  part.whole_ = box;
  part.periodic_ = periodic_ && box.size(2) == whole_.size(2);
  for (IndexRange& planes : part.planes_) planes = planes.within({box.low[2], box.high[2]});
  return part;
}

void Slabs::clear_upper_ghost(const Device& device, const Complex* field) const {
  // Ghosts are a cache of the field, not part of its value.
  device.backend().zero(const_cast<Complex*>(field) + layout().size(),
                        layout().plane_stride() * sizeof(Complex));
}

bool Slabs::hand_over_upper_ghost(const Device& device, Complex* field) const {
  ghost_messages(device, field, sizeof(Complex), Ghosts::handed_over).run();
  const Box mine = layout().box;
  return !mine.empty() && (periodic_ || mine.low[2] != whole_.low[2]);
}

Exchange Slabs::ghost_messages(const Device& device, void* field, std::size_t value_bytes,
                               Ghosts ghosts) const {
  Exchange exchange(device.among(ranks_));
  const Box mine = layout().box;
  if (mine.empty()) return exchange;
  const std::size_t bytes = layout().plane_stride() * value_bytes;
  char* const first = static_cast<char*>(field);
  char* const end = first + mine.size(2) * bytes;
  const bool lowest = mine.low[2] == whole_.low[2];
  const bool highest = mine.high[2] == whole_.high[2];
  const int below = owner((lowest ? whole_.high[2] : mine.low[2]) - 1);
  const int above = owner(highest ? whole_.low[2] : mine.high[2]);
  const std::size_t to_below = lowest && !periodic_ ? 0 : bytes;
  const std::size_t to_above = highest && !periodic_ ? 0 : bytes;
  // Both neighbours may be one rank, so all messages that go up come before those that go down.
  exchange.send(above, ghosts == Ghosts::handed_over ? end : end - bytes, to_above);
  exchange.receive(below, first - bytes, to_below);
  if (ghosts == Ghosts::both) {
    exchange.send(below, first, to_below);
    exchange.receive(above, end, to_above);
  }
  return exchange;
}

}  // namespace oth
