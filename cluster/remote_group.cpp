#include "cluster/remote_group.hpp"

namespace oth::mpi {
namespace {

/// How long the others may take to fail as well, before they count as waiting for the rank that did. A fault
/// in the deck is found by all of them.
std::chrono::seconds grace_after(const Outcome& failure) {
  return std::chrono::seconds(failure.status == ExitStatus::bad_input ? 60 : 2);
}

template <class T>
T value_in(const Letter& answer) {
  Reader reader(answer);
  reader.next<Reply>();
  return reader.next<T>();
}

}  // namespace

RemoteGroup::RemoteGroup(Post& post, Team& team, JobOrder order, std::atomic<bool>& stranded)
    : post_(post), team_(team), ranks_(team.ranks), order_(std::move(order)), stranded_(stranded) {}

RemoteGroup::~RemoteGroup() {
  // The answers show that the ranks are free for another job.
  outcome_of([&] {
    call(ranks_, pack(Order::close), Work::apart);
    return ExitStatus::success;
  });
}

std::vector<Letter> RemoteGroup::call(std::span<const int> ranks, const std::string& order, Work work,
                                      const SolveObserver& observer) {
  const std::lock_guard lock(team_.mutex);
  if (team_.stranding_failure) throw Failure(*team_.stranding_failure);
  const std::string addressed = order_.partner ? pack(Order::for_partner) + order : order;
  for (const int rank : ranks) post_.send(rank, Topic::order, addressed);

  std::vector<Letter> answers(ranks.size());
  std::optional<Outcome> failure;
  auto deadline = Post::Clock::time_point::max();
  for (std::size_t ended = 0; ended < ranks.size();) {
    std::optional<Letter> letter = post_.receive_until(deadline, Topic::reply, ranks);
    if (!letter) {
      team_.stranding_failure = failure;
      stranded_ = true;
      break;
    }
    Reader reader(*letter);
    switch (reader.next<Reply>()) {
      case Reply::progress:
        if (!observer.progress(reader.next<Progress>())) post_.send(letter->sender, Topic::cancel, {});
        break;
      case Reply::note:
        observer.note(reader.next<std::string>());
        break;
      case Reply::failure:
        ++ended;
        if (failure) break;
        failure = reader.next<Outcome>();
        if (work == Work::collective) deadline = Post::Clock::now() + grace_after(*failure);
        break;
      case Reply::answer:
        ++ended;
        const auto place = std::ranges::find(ranks, letter->sender) - ranks.begin();
        answers[place] = std::move(*letter);
    }
  }
  if (failure) throw Failure(*failure);
  return answers;
}

template <class T>
T RemoteGroup::ask(const std::string& order, Work work, const SolveObserver& observer) {
  return value_in<T>(call(ranks_, order, work, observer).front());
}

void RemoteGroup::open_once() {
  if (std::exchange(opened_, true)) return;
  call(ranks_, pack(Order::open, order_, ranks_), Work::apart);
}

std::string RemoteGroup::claim_device() {
  open_once();
  return ask<std::string>(pack(Order::claim_device), Work::apart);
}

std::vector<std::string> RemoteGroup::rasterise() {
  open_once();
  std::vector<std::string> warnings;
  for (const Letter& answer : call(ranks_, pack(Order::rasterise), Work::collective)) {
    Reply reply{};
    unpack(answer.bytes, reply, elements_.emplace_back(), warnings);
  }
  return warnings;
}

std::future<MeshedGeometry> RemoteGroup::geometry() {
  return std::async(std::launch::deferred,
                    [this] { return ask<MeshedGeometry>(pack(Order::geometry), Work::collective); });
}

std::vector<int> RemoteGroup::materials(const Box& nodes) {
  return ask<std::vector<int>>(pack(Order::materials, nodes), Work::collective);
}

void RemoteGroup::begin(const SolveKey& key) { call(ranks_, pack(Order::begin, key), Work::apart); }

void RemoteGroup::read_field(std::span<Complex> piece, Index first) {
  for (std::size_t slab = 0; slab < ranks_.size(); ++slab) {
    const IndexRange part = elements_[slab].within({first, first + std::ssize(piece)});
    if (part.size() == 0) continue;
    const auto answers = call({&ranks_[slab], 1}, pack(Order::read_field, part), Work::apart);
    std::ranges::copy(value_in<std::vector<Complex>>(answers.front()), piece.begin() + (part.first - first));
  }
}

void RemoteGroup::write_field(std::span<const Complex> piece, Index first) {
  for (std::size_t slab = 0; slab < ranks_.size(); ++slab) {
    const IndexRange part = elements_[slab].within({first, first + std::ssize(piece)});
    if (part.size() == 0) continue;
    const std::vector<Complex> values(piece.begin() + (part.first - first),
                                      piece.begin() + (part.last - first));
    call({&ranks_[slab], 1}, pack(Order::write_field, part.first, values), Work::apart);
  }
}

SolveReport RemoteGroup::solve(const std::vector<int>& later_sources, const SolveObserver& observer) {
  return ask<SolveReport>(pack(Order::solve, later_sources), Work::collective, observer);
}

SolveResults RemoteGroup::analyse() { return ask<SolveResults>(pack(Order::analyse), Work::collective); }

NearField RemoteGroup::near_field(const Box& nodes) {
  return ask<NearField>(pack(Order::near_field, nodes), Work::collective);
}

FieldVariation RemoteGroup::variation() {
  return ask<FieldVariation>(pack(Order::variation), Work::collective);
}

EigenmodeResults RemoteGroup::eigenmodes(const SolveObserver& observer) {
  return ask<EigenmodeResults>(pack(Order::eigenmodes), Work::collective, observer);
}

std::vector<RankUsage> RemoteGroup::usage() {
  std::vector<RankUsage> all;
  for (const Letter& answer : call(ranks_, pack(Order::usage), Work::apart)) {
    all.emplace_back(value_in<RankUsage>(answer)).rank = answer.sender;
  }
  return all;
}

std::string RemoteGroup::profile() { return ask<std::string>(pack(Order::profile), Work::apart); }

}  // namespace oth::mpi
