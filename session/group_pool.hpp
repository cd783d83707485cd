#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "session/group.hpp"

namespace oth {

/// Deals a job's solves to its groups, and hires more of them while solves wait and ranks are idle. A group
/// keeps to one frequency as long as it can, since the solves there share their set-up.
class GroupPool {
 public:
  struct Task {
    /// The caller's own number for it.
    std::size_t index = 0;
    double hz = 0;
    /// Whether the tasks at its frequency may go to several groups.
    bool shared = true;
  };

  struct Assignment {
    Group& group;
    /// The first group is 0, and is driven by the thread that called `run`. Each other has its own thread.
    std::size_t group_number;
    std::size_t task_index;
    /// Those that wait at the same frequency.
    std::vector<std::size_t> later_tasks;
  };

  using Work = std::function<void(const Assignment&)>;

  /// `first` is ready to solve. Without a crew it works alone.
  GroupPool(Group& first, Crew* crew);

  /// Returns when all tasks are done. After an error it begins no more, and then throws the first.
  void run(const std::vector<Task>& tasks, const Work& work);
  /// Whether work in progress should be cut short.
  bool failed() const { return failed_; }
  std::size_t size() const { return size_; }

 private:
  struct Member {
    Group* group;
    std::size_t number;
    std::unique_ptr<Group> hired;
    bool ready = false;
    bool busy = false;
    /// Of its last task.
    double hz = 0;
  };

  /// Whether there is one that any group may take.
  bool has_open_tasks() const {
    return !failed_ && (!fresh_.empty() || (shares_frequencies_ && !begun_.empty()));
  }
  Assignment assign(Member& member);
  Member* idle_member();
  /// The next task of a member. Idle groups are put to work on those after it.
  std::optional<Assignment> next(Member& member, const Work& work);
  void serve(Member& member, const std::optional<Assignment>& assignment, const Work& work);

  Crew* crew_;
  std::mutex mutex_;
  std::deque<Member> members_;
  std::atomic<std::size_t> size_ = 1;
  /// The tasks at frequencies that no group has begun, and the rest by frequency.
  std::deque<Task> fresh_;
  std::map<double, std::deque<std::size_t>> begun_;
  bool shares_frequencies_ = true;
  std::deque<std::jthread> threads_;
  std::exception_ptr error_;
  std::atomic<bool> failed_ = false;
};

}  // namespace oth
