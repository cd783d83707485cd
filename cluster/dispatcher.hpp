#pragma once

#include <deque>
#include <set>

#include "app/job_queue.hpp"
#include "cluster/plan.hpp"
#include "cluster/protocol.hpp"

namespace oth::mpi {

/// Gives each job one group of ranks as soon as they are idle. When no job waits, those that run may have the
/// rest. The oldest job speaks on the console, and what the others say is held until their turn.
class Dispatcher final : public JobQueue {
 public:
  Dispatcher(Post& post, const Resources& resources, const Options& options, Console& console);

  /// Machine has seen to that.
  void require_device() override {}
  void submit(Job job, std::size_t jobs, Ended ended) override;
  void submit_failure(Outcome outcome, Ended ended) override;
  void drain() override;

  /// The status of the error that left ranks waiting, if one did. The other jobs were then stopped.
  std::optional<ExitStatus> stranded_by() const { return stranded_by_; }

 private:
  struct Entry {
    Ended ended;
    /// Its driver's comes first. None if it failed before it got any.
    std::vector<int> ranks;
    std::vector<std::pair<Console::Level, std::string>> held_text;
    std::optional<Outcome> outcome;
    /// Of a study's case.
    std::function<void(const RunResults&)> on_results;
    std::unique_ptr<Model> model;
    std::unique_ptr<RunResults> results;
  };

  std::vector<int> take_idle(int count);
  void await_news(bool may_lend);
  void end(Entry& entry, Reader& reader);
  void report_in_turn();

  Post& post_;
  const Resources& resources_;
  const Options& options_;
  Console& console_;
  std::set<int> idle_;
  std::deque<Entry> entries_;
  std::optional<ExitStatus> stranded_by_;
};

}  // namespace oth::mpi
