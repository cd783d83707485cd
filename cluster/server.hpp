#pragma once

#include <thread>

#include "cluster/machine.hpp"
#include "cluster/protocol.hpp"
#include "session/session.hpp"

namespace oth::mpi {

/// Carries out the orders that a rank gets.
class Server {
 public:
  Server(Post& post, Machine& machine, const Options& options, Console& console);

  /// Until the order to quit, whose status it returns.
  ExitStatus run();

 private:
  /// This rank's part in a group.
  struct Seat {
    Ranks ranks;
    std::unique_ptr<Session> session;
  };

  void start_driver(Reader& reader);
  /// Returns the answer.
  std::string carry_out(Order order, Reader& reader, int driver);
  void open(Reader& reader);
  SolveObserver observer_for(int driver);
  /// Of a result that the whole group has, only the first rank sends its copy.
  std::string answer_once(const auto& value) const {
    return seat_->ranks.is_first() ? pack(Reply::answer, value) : pack(Reply::answer);
  }

  Post& post_;
  Machine& machine_;
  const Options& options_;
  Console& console_;
  Seat own_;
  Seat partner_;
  /// The one that the order in hand is for.
  Seat* seat_ = &own_;
  std::jthread driver_;
};

}  // namespace oth::mpi
