#include "app/job_queue.hpp"

#include "app/stored_mesh.hpp"

namespace oth {

std::optional<Job> read_or_fail(JobQueue& queue, JobOrder order, const Options& options,
                                const JobQueue::Ended& ended) {
  std::optional<Job> job;
  const Outcome outcome = outcome_of([&] {
    Job read = read_job(std::move(order), options);
    read.phases.time("mesh", [&] { recall_mesh(read, options); });
    job = std::move(read);
    return ExitStatus::success;
  });
  if (!job) queue.submit_failure(outcome, ended);
  return job;
}

LocalQueue::LocalQueue(const Options& options, Console& console)
    : options_(options), console_(console), device_(options, options.gpu_ordinal.value_or(0)) {}

void LocalQueue::submit(Job job, std::size_t /*jobs*/, Ended ended) {
  Outcome outcome = attempt(console_, [&] { return run_job(job, *this, options_, console_); });
  outcome.seconds = job.phases.seconds().total;
  ended(outcome);
}

void LocalQueue::submit_failure(Outcome outcome, Ended ended) {
  conclude(console_, outcome);
  ended(outcome);
}

std::unique_ptr<Group> LocalQueue::hire(std::shared_ptr<Model> model) {
  return device_.session(std::move(model), {}, options_, console_);
}

std::unique_ptr<Group> LocalQueue::hire_partner(std::shared_ptr<Model> model,
                                                const deck::Refinement& /*refinement*/) {
  return device_.session(std::move(model), {}, options_, console_, true);
}

}  // namespace oth
