#pragma once

#include "app/device_start.hpp"
#include "app/job.hpp"
#include "app/outcome.hpp"

namespace oth {

/// Where jobs go to be run. They are reported on the console, and end, in the order in which they came.
class JobQueue {
 public:
  using Ended = std::function<void(const Outcome&)>;

  virtual ~JobQueue() = default;

  /// Throws ResourceError if there is no device to solve on.
  virtual void require_device() = 0;
  /// May return before the job has ended. `jobs` is the size of its batch or study.
  virtual void submit(Job job, std::size_t jobs, Ended ended) = 0;
  /// In the place of a job that could not be read.
  virtual void submit_failure(Outcome outcome, Ended ended) = 0;
  /// Waits for all jobs.
  virtual void drain() = 0;
};

/// Reads a job, or else submits the failure.
std::optional<Job> read_or_fail(JobQueue& queue, JobOrder order, const Options& options,
                                const JobQueue::Ended& ended);

/// Runs each job at once, in this process.
class LocalQueue final : public JobQueue, private Crew {
 public:
  LocalQueue(const Options& options, Console& console);

  void require_device() override { device_.get(console_); }
  void submit(Job job, std::size_t jobs, Ended ended) override;
  void submit_failure(Outcome outcome, Ended ended) override;
  void drain() override {}

 private:
  int slabs() const override { return std::max(options_.slabs, 1); }
  std::unique_ptr<Group> hire(std::shared_ptr<Model> model) override;
  std::unique_ptr<Group> hire_partner(std::shared_ptr<Model> model,
                                      const deck::Refinement& refinement) override;

  const Options& options_;
  Console& console_;
  DeviceStart device_;
};

}  // namespace oth
