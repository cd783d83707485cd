#include "cluster/driver.hpp"

#include <deque>

#include "cluster/remote_group.hpp"

namespace oth::mpi {
namespace {

class RemoteCrew final : public Crew {
 public:
  RemoteCrew(Post& post, const Job& job, const std::vector<int>& first_ranks, int slabs,
             std::atomic<bool>& stranded)
      : post_(post), job_(job), first_{.ranks = first_ranks}, slabs_(slabs), stranded_(stranded) {}

  int slabs() const override { return slabs_; }

  std::unique_ptr<Group> hire(std::shared_ptr<Model> /*model*/) override {
    rehired_ = 0;
    return std::make_unique<RemoteGroup>(post_, first_, job_.order, stranded_);
  }

  std::unique_ptr<Group> hire_partner(std::shared_ptr<Model> /*model*/,
                                      const deck::Refinement& refinement) override {
    JobOrder order = job_.order;
    order.refinement = refinement;
    order.partner = true;
    return std::make_unique<RemoteGroup>(post_, first_, std::move(order), stranded_);
  }

  bool is_local() const override { return false; }

  std::unique_ptr<Group> hire_idle() override {
    if (rehired_ == lent_.size()) {
      post_.send(0, Topic::news, pack(News::wants_ranks, slabs_));
      std::vector<int> ranks;
      unpack(post_.receive(Topic::idle_ranks).bytes, ranks);
      if (ranks.empty()) return nullptr;
      lent_.emplace_back().ranks = std::move(ranks);
    }
    return std::make_unique<RemoteGroup>(post_, lent_[rehired_++], job_.order, stranded_);
  }

 private:
  Post& post_;
  const Job& job_;
  Team first_;
  /// The job keeps these to its end. So many of them work in the pass in hand.
  std::deque<Team> lent_;
  std::size_t rehired_ = 0;
  int slabs_;
  std::atomic<bool>& stranded_;
};

/// A study gathers no near fields.
std::string study_results(const RunResults& run) {
  std::vector<FrequencyResults> frequencies;
  for (const FrequencyResults& frequency : run.frequencies) {
    for (SolveResults& solve : frequencies.emplace_back(frequency).solves) {
      solve.planes = solve.lines = {};
      solve.currents = {};
    }
  }
  std::optional<EigenmodeResults> eigenmodes = run.eigenmodes;
  if (eigenmodes) {
    for (Eigenmode& mode : eigenmodes->modes) mode.field = {};
  }
  return pack(News::results, run.warnings, frequencies, run.complete, run.fit, run.accuracy, eigenmodes);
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
