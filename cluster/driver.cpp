#include "cluster/driver.hpp"

#include "cluster/remote_group.hpp"

namespace oth::mpi {
namespace {

class RemoteCrew final : public Crew {
 public:
  RemoteCrew(Post& post, const Job& job, const std::vector<int>& first_ranks, int slabs,
             std::atomic<bool>& stranded)
      : post_(post), job_(job), first_ranks_(first_ranks), slabs_(slabs), stranded_(stranded) {}

  int slabs() const override { return slabs_; }

  std::unique_ptr<Group> hire(std::shared_ptr<Model> /*model*/) override {
    return std::make_unique<RemoteGroup>(post_, first_ranks_, job_, stranded_);
  }

  std::unique_ptr<Group> hire_idle() override {
    post_.send(0, Topic::news, pack(News::wants_ranks, slabs_));
    std::vector<int> ranks;
    unpack(post_.receive(Topic::idle_ranks).bytes, ranks);
    return ranks.empty() ? nullptr : std::make_unique<RemoteGroup>(post_, std::move(ranks), job_, stranded_);
  }

 private:
  Post& post_;
  const Job& job_;
  const std::vector<int>& first_ranks_;
  int slabs_;
  std::atomic<bool>& stranded_;
};

/// A study gathers no near fields.
std::string study_results(const RunResults& run) {
  std::vector<FrequencyResults> frequencies;
  for (const FrequencyResults& frequency : run.frequencies) {
    for (SolveResults& solve : frequencies.emplace_back(frequency).solves) solve.planes = solve.lines = {};
  }
  return pack(News::results, run.warnings, frequencies, run.complete, run.fit);
}

}  // namespace

void drive(Post& post, const Options& options, const JobOrder& order, const std::vector<int>& ranks,
           int slabs) {
  Console console(options, [&](Console::Level level, std::string_view text) {
    post.send(0, Topic::news, pack(News::text, level, std::string(text)));
  });
  std::atomic<bool> stranded = false;
  const Outcome outcome = attempt(console, [&] {
    Job job = read_job_again(order, options, post.rank());
    if (!order.study_point.empty()) {
      job.on_results = [&](const RunResults& run) { post.send(0, Topic::news, study_results(run)); };
    }
    RemoteCrew crew(post, job, ranks, slabs, stranded);
    return run_job(job, crew, options, console);
  });
  post.send(0, Topic::news, pack(News::ended, outcome, stranded.load()));
}

}  // namespace oth::mpi
