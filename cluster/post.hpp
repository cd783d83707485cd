#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace oth::mpi {

/// Each has one reader on a rank, or one for each sender.
enum class Topic { order, reply, cancel, news, idle_ranks, stop };

struct Letter {
  Topic topic = Topic::order;
  int sender = 0;
  std::string bytes;
};

/// Messages of any length between any threads of any ranks, in the order of sending. MPI's own waits spin, so
/// one thread collects the letters with pauses between, and readers sleep. Making and ending it are
/// collective.
class Post {
 public:
  using Clock = std::chrono::steady_clock;

  /// A thread calls `prepare_thread` before it calls MPI.
  explicit Post(std::function<void()> prepare_thread);
  ~Post();

  int rank() const;
  int count() const;

  void send(int to, Topic topic, std::string bytes);
  /// No senders stand for any.
  Letter receive(Topic topic, std::span<const int> senders = {});
  std::optional<Letter> receive_until(Clock::time_point deadline, Topic topic,
                                      std::span<const int> senders = {});

 private:
  struct Office;
  std::unique_ptr<Office> office_;
};

}  // namespace oth::mpi
