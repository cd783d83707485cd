#include "operators/slab_joins.hpp"

#include "blas/launch.hpp"

namespace oth {

SlabJoins::SlabJoins(const Device& device, Index modes)
    : device_(device),
      modes_(even_shares({0, modes}, device.ranks().count())),
      own_modes_(modes_[device.ranks().rank()].size()),
      carries_(device, modes),
      links_(device, own_modes_ * device.ranks().count()),
      chains_(links_.like()) {}

void SlabJoins::learn_links() { transpose(links_, Way::to_chains); }

void SlabJoins::join() {
  transpose(chains_, Way::to_chains);
  const int slabs = device_.ranks().count();
  for_each(device_, Columns{own_modes_, slabs},
           kernels::FollowChains{slabs, own_modes_, links_.data(), chains_.data()});
  transpose(chains_, Way::to_slabs);
}

void SlabJoins::transpose(Buffer<kernels::Carries>& chains, Way way) {
  Exchange exchange(device_);
  for (int peer = 0; peer < device_.ranks().count(); ++peer) {
    Message out{peer, carries_.data() + modes_[peer].first, modes_[peer].size() * sizeof(kernels::Carries)};
    Message in{peer, chains.data() + peer * own_modes_, own_modes_ * sizeof(kernels::Carries)};
    if (way == Way::to_slabs) std::swap(out, in);
    exchange.send(peer, out.data, out.bytes);
    exchange.receive(peer, in.data, in.bytes);
  }
  exchange.run();
}

}  // namespace oth
