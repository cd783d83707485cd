#include "session/group_pool.hpp"

#include <algorithm>

namespace oth {

GroupPool::GroupPool(Group& first, Crew* crew) : crew_(crew) {
  members_.push_back({.group = &first, .number = 0, .ready = true});
}

void GroupPool::run(const std::vector<Task>& tasks, const Work& work) {
  fresh_.assign(tasks.begin(), tasks.end());
  shares_frequencies_ = std::ranges::all_of(tasks, &Task::shared);
  members_.front().busy = true;
  serve(members_.front(), std::nullopt, work);
  // No task is left, so no thread is added.
  threads_.clear();
  if (error_) std::rethrow_exception(error_);
}

GroupPool::Assignment GroupPool::assign(Member& member) {
  if (!begun_.contains(member.hz) && !fresh_.empty()) {
    member.hz = fresh_.front().hz;
    for (; !fresh_.empty() && fresh_.front().hz == member.hz; fresh_.pop_front()) {
      begun_[member.hz].push_back(fresh_.front().index);
    }
  } else if (!begun_.contains(member.hz)) {
    member.hz =
        std::ranges::max_element(begun_, {}, [](const auto& entry) { return entry.second.size(); })->first;
  }
  std::deque<std::size_t>& waiting = begun_[member.hz];
  Assignment assignment{*member.group, member.number, waiting.front(), {waiting.begin() + 1, waiting.end()}};
  waiting.pop_front();
  if (waiting.empty()) begun_.erase(member.hz);
  return assignment;
}

GroupPool::Member* GroupPool::idle_member() {
  if (const auto idle = std::ranges::find(members_, false, &Member::busy); idle != members_.end())
    return &*idle;
  std::unique_ptr<Group> hired = crew_ != nullptr ? crew_->hire_idle() : nullptr;
  if (!hired) return nullptr;
  Group* const group = hired.get();
  return &members_.emplace_back(Member{.group = group, .number = size_++, .hired = std::move(hired)});
}

std::optional<GroupPool::Assignment> GroupPool::next(Member& member, const Work& work) {
  const std::lock_guard lock(mutex_);
  member.busy = has_open_tasks() || (!failed_ && begun_.contains(member.hz));
  if (!member.busy) return std::nullopt;
  Assignment own = assign(member);
  while (Member* const other = has_open_tasks() ? idle_member() : nullptr) {
    other->busy = true;
    threads_.emplace_back([this, other, assignment = assign(*other), &work, threads = cpu_threads()] {
      set_cpu_threads(threads);
      serve(*other, assignment, work);
    });
  }
  return own;
}

void GroupPool::serve(Member& member, const std::optional<Assignment>& assignment, const Work& work) {
  try {
    if (!std::exchange(member.ready, true)) {
      member.group->claim_device();
      member.group->rasterise();
    }
    if (assignment) work(*assignment);
    while (const std::optional<Assignment> further = next(member, work)) work(*further);
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failed_.exchange(true)) error_ = std::current_exception();
  }
}

}  // namespace oth
