#include "cluster/dispatcher.hpp"

#include <csignal>

#include "app/signals.hpp"

namespace oth::mpi {

Dispatcher::Dispatcher(Post& post, const Resources& resources, const Options& options, Console& console)
    : post_(post), resources_(resources), options_(options), console_(console) {
  for (int rank = 0; rank < post.count(); ++rank) idle_.insert(rank);
}

void Dispatcher::submit(Job job, std::size_t jobs, Ended ended) {
  Entry entry{.ended = std::move(ended), .on_results = std::move(job.on_results)};
  const Outcome outcome = outcome_of([&] {
    auto model = std::make_unique<Model>(job_model(job, options_));
    const bool modes_alone = options_.action == Options::Action::modes;
    const int slabs = modes_alone ? 1 : choose_slabs(*model, options_, resources_, jobs);
    if (entry.on_results) entry.model = std::move(model);
    job.order.digest = deck_digest(job.description);
    const int ranks = options_.action == Options::Action::check ? 1 : slabs;
    while (std::ssize(idle_) < ranks && !stop_requested()) await_news(false);
    throw_if_stop_requested();
    entry.ranks = take_idle(ranks);
    post_.send(entry.ranks.front(), Topic::order, pack(Order::drive, job.order, entry.ranks, slabs));
    return ExitStatus::success;
  });
  if (outcome.status == ExitStatus::success) {
    entries_.push_back(std::move(entry));
    return;
  }
  submit_failure(outcome, std::move(entry.ended));
  if (outcome.status == ExitStatus::stopped) drain();
}

void Dispatcher::submit_failure(Outcome outcome, Ended ended) {
  entries_.push_back({.ended = std::move(ended), .outcome = std::move(outcome)});
  report_in_turn();
}

void Dispatcher::drain() {
  while (!entries_.empty()) await_news(true);
}

std::vector<int> Dispatcher::take_idle(int count) {
  // The lowest, which are likely to share a node.
  const auto end = std::next(idle_.begin(), count);
  std::vector<int> ranks(idle_.begin(), end);
  idle_.erase(idle_.begin(), end);
  return ranks;
}

void Dispatcher::await_news(bool may_lend) {
  const Letter letter = post_.receive(Topic::news);
  Entry& entry = *std::ranges::find_if(
      entries_, [&](const Entry& other) { return !other.outcome && other.ranks.front() == letter.sender; });
  Reader reader(letter);
  switch (reader.next<News>()) {
    case News::text: {
      const auto level = reader.next<Console::Level>();
      entry.held_text.emplace_back(level, reader.next<std::string>());
      break;
    }
    case News::wants_ranks: {
      const int wanted = reader.next<int>();
      const bool granted = may_lend && std::ssize(idle_) >= wanted && !stop_requested();
      const std::vector<int> ranks = take_idle(granted ? wanted : 0);
      entry.ranks.insert(entry.ranks.end(), ranks.begin(), ranks.end());
      post_.send(letter.sender, Topic::idle_ranks, pack(ranks));
      break;
    }
    case News::results: {
      entry.results = std::make_unique<RunResults>(RunResults{.model = *entry.model});
      RunResults& run = *entry.results;
      News kind{};
      unpack(letter.bytes, kind, run.warnings, run.frequencies, run.complete, run.fit, run.accuracy,
             run.eigenmodes);
      break;
    }
    case News::ended:
      end(entry, reader);
  }
  report_in_turn();
}

void Dispatcher::end(Entry& entry, Reader& reader) {
  entry.outcome = reader.next<Outcome>();
  if (!reader.next<bool>()) {
    idle_.insert(entry.ranks.begin(), entry.ranks.end());
    return;
  }
  stranded_by_ = stranded_by_.value_or(entry.outcome->status);
  entry.held_text.emplace_back(
      Console::Level::notice, "notice: other ranks were waiting for the one that failed, so all are stopped");
  request_stop(SIGTERM);
}

void Dispatcher::report_in_turn() {
  while (!entries_.empty()) {
    Entry& oldest = entries_.front();
    for (const auto& [level, text] : std::exchange(oldest.held_text, {})) console_.print(level, text);
    if (!oldest.outcome) return;
    // A driver has printed its own error.
    conclude(console_, oldest.ranks.empty() ? *oldest.outcome : Outcome{});
    if (oldest.results) oldest.on_results(*oldest.results);
    oldest.ended(*oldest.outcome);
    entries_.pop_front();
  }
}

}  // namespace oth::mpi
