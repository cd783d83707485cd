#include "cluster/post.hpp"

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace oth::mpi {

struct Post::Office {
  /// A letter goes in parts of this length, and ends with a shorter one.
  static constexpr std::size_t part_bytes = std::size_t{1} << 28;

  MPI_Comm communicator = MPI_COMM_NULL;
  int rank = 0;
  int count = 1;
  std::function<void()> prepare_thread;
  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<Letter> letters;
  std::atomic<Clock::time_point> last_use = Clock::now();
  std::jthread collector;

  void deliver(Letter letter) {
    const std::lock_guard lock(mutex);
    letters.push_back(std::move(letter));
    arrived.notify_all();
  }

  void collect(const std::stop_token& stop) {
    using namespace std::chrono_literals;
    std::map<std::pair<int, int>, std::string> begun;
    prepare_thread();
    while (!stop.stop_requested()) {
      int found = 0;
      MPI_Message message = MPI_MESSAGE_NULL;
      MPI_Status status;
      MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator, &found, &message, &status);
      if (found == 0) {
        // Letters come in bursts.
        std::this_thread::sleep_for(
            std::clamp<Clock::duration>((Clock::now() - last_use.load()) / 8, 50us, 2ms));
        continue;
      }
      int length = 0;
      MPI_Get_count(&status, MPI_BYTE, &length);
      std::string& bytes = begun[{status.MPI_SOURCE, status.MPI_TAG}];
      bytes.resize(bytes.size() + length);
      MPI_Mrecv(bytes.data() + bytes.size() - length, length, MPI_BYTE, &message, MPI_STATUS_IGNORE);
      if (length < part_bytes) {
        deliver({static_cast<Topic>(status.MPI_TAG), status.MPI_SOURCE, std::exchange(bytes, {})});
      }
      last_use = Clock::now();
    }
  }
};

Post::Post(std::function<void()> prepare_thread) : office_(std::make_unique<Office>()) {
  office_->prepare_thread = std::move(prepare_thread);
  MPI_Comm_dup(MPI_COMM_WORLD, &office_->communicator);
  MPI_Comm_rank(office_->communicator, &office_->rank);
  MPI_Comm_size(office_->communicator, &office_->count);
  office_->collector = std::jthread([this](const std::stop_token& stop) { office_->collect(stop); });
}

Post::~Post() {
  MPI_Barrier(office_->communicator);  // No rank is left sending to one that no longer collects.
  office_->collector = {};
  MPI_Comm_free(&office_->communicator);
}

int Post::rank() const { return office_->rank; }
int Post::count() const { return office_->count; }

void Post::send(int to, Topic topic, std::string bytes) {
  office_->last_use = Clock::now();
  if (to == rank()) {
    office_->deliver({topic, to, std::move(bytes)});
    return;
  }
  office_->prepare_thread();
  for (std::size_t offset = 0; offset <= bytes.size(); offset += Office::part_bytes) {
    MPI_Send(bytes.data() + offset, static_cast<int>(std::min(Office::part_bytes, bytes.size() - offset)),
             MPI_BYTE, to, static_cast<int>(topic), office_->communicator);
  }
}

Letter Post::receive(Topic topic, std::span<const int> senders) {
  return *receive_until(Clock::time_point::max(), topic, senders);
}

std::optional<Letter> Post::receive_until(Clock::time_point deadline, Topic topic,
                                          std::span<const int> senders) {
  std::deque<Letter>& letters = office_->letters;
  std::deque<Letter>::iterator found;
  std::unique_lock lock(office_->mutex);
  const auto has_arrived = [&] {
    found = std::ranges::find_if(letters, [&](const Letter& letter) {
      return letter.topic == topic && (senders.empty() || std::ranges::count(senders, letter.sender) > 0);
    });
    return found != letters.end();
  };
  // A libstdc++ built for a glibc before 2.30, as conda's is, turns a deadline into one of the system's
  // clock. The last one overflows there, and the wait then spins with the mutex held.
  if (deadline == Clock::time_point::max()) {
    office_->arrived.wait(lock, has_arrived);
  } else if (!office_->arrived.wait_until(lock, deadline, has_arrived)) {
    return std::nullopt;
  }
  Letter letter = std::move(*found);
  letters.erase(found);
  return letter;
}

}  // namespace oth::mpi
