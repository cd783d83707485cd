#include "cluster/world.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace oth::mpi {
namespace {

/// MPI counts in ints, so longer data goes in pieces.
constexpr std::size_t longest_message = std::size_t{1} << 30;

template <class Work>
void for_each_piece(void* data, std::size_t bytes, const Work& work) {
  for (std::size_t offset = 0; offset < bytes; offset += longest_message) {
    work(static_cast<char*>(data) + offset, static_cast<int>(std::min(longest_message, bytes - offset)));
  }
}

class MpiTransport final : public Transport {
 public:
  /// Takes over the communicator.
  MpiTransport(MPI_Comm communicator, bool reaches_gpu_memory)
      : communicator_(communicator), reaches_gpu_memory_(reaches_gpu_memory) {
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &count_);
  }
  ~MpiTransport() override { MPI_Comm_free(&communicator_); }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;

  int rank() const override { return rank_; }
  int count() const override { return count_; }
  bool reaches_gpu_memory() const override { return reaches_gpu_memory_; }

  void start(std::span<const Message> sends, std::span<const Message> receives) override {
    for (const Message& message : receives) {
      for_each_piece(message.data, message.bytes, [&](char* piece, int bytes) {
        MPI_Irecv(piece, bytes, MPI_BYTE, message.peer, 0, communicator_, &requests_.emplace_back());
      });
    }
    for (const Message& message : sends) {
      for_each_piece(message.data, message.bytes, [&](char* piece, int bytes) {
        MPI_Isend(piece, bytes, MPI_BYTE, message.peer, 0, communicator_, &requests_.emplace_back());
      });
    }
  }

  void finish() override {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

  void all_gather(const void* mine, void* all, std::size_t bytes) override {
    if (bytes * count_ <= longest_message) {
      const int size = static_cast<int>(bytes);
      MPI_Allgather(mine, size, MPI_BYTE, all, size, MPI_BYTE, communicator_);
      return;
    }
    std::memcpy(static_cast<char*>(all) + rank_ * bytes, mine, bytes);
    for (int root = 0; root < count_; ++root) broadcast(static_cast<char*>(all) + root * bytes, bytes, root);
  }

  void broadcast(void* data, std::size_t bytes, int root) override {
    for_each_piece(data, bytes,
                   [&](char* piece, int size) { MPI_Bcast(piece, size, MPI_BYTE, root, communicator_); });
  }

 private:
  MPI_Comm communicator_;
  bool reaches_gpu_memory_;
  int rank_ = 0;
  int count_ = 1;
  std::vector<MPI_Request> requests_;
};

}  // namespace

World::World() {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  allows_threads_ = level == MPI_THREAD_MULTIPLE;
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
  all_ = Ranks(std::make_shared<MpiTransport>(communicator, false));
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &communicator);
  node_ = Ranks(std::make_shared<MpiTransport>(communicator, false));
}

World::~World() {
  all_ = node_ = {};
  MPI_Finalize();
}

Ranks join_group(const std::vector<int>& members, bool reaches_gpu_memory) {
  if (members.size() == 1) return {};
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &group);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &communicator);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return Ranks(std::make_shared<MpiTransport>(communicator, reaches_gpu_memory));
}

void abort_all(ExitStatus status) {
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status));
  std::_Exit(static_cast<int>(status));
}

}  // namespace oth::mpi
