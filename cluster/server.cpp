#include "cluster/server.hpp"

#include "app/signals.hpp"
#include "cluster/driver.hpp"

namespace oth::mpi {

Server::Server(Post& post, Machine& machine, const Options& options, Console& console)
    : post_(post), machine_(machine), options_(options), console_(console) {}

ExitStatus Server::run() {
  while (true) {
    const Letter letter = post_.receive(Topic::order);
    Reader reader(letter);
    auto order = reader.next<Order>();
    seat_ = order == Order::for_partner ? &partner_ : &own_;
    if (order == Order::for_partner) order = reader.next<Order>();
    if (order == Order::quit) return reader.next<ExitStatus>();
    if (order == Order::drive) {
      start_driver(reader);
      continue;
    }
    std::string answer;
    Outcome outcome = outcome_of([&] {
      answer = carry_out(order, reader, letter.sender);
      return ExitStatus::success;
    });
    if (outcome.status != ExitStatus::success) {
      // A fault in the deck is the same on every rank.
      if (outcome.status != ExitStatus::bad_input)
        outcome.message = rank_name(post_.rank()) + ": " + outcome.message;
      answer = pack(Reply::failure, outcome);
    }
    post_.send(letter.sender, Topic::reply, std::move(answer));
  }
}

void Server::start_driver(Reader& reader) {
  auto order = reader.next<JobOrder>();
  auto ranks = reader.next<std::vector<int>>();
  const int slabs = reader.next<int>();
  driver_ = std::jthread(
      [this, order = std::move(order), ranks = std::move(ranks), slabs, threads = cpu_threads()] {
        set_cpu_threads(threads);
        drive(post_, options_, order, ranks, slabs);
      });
}

std::string Server::carry_out(Order order, Reader& reader, int driver) {
  std::unique_ptr<Session>& session = seat_->session;
  switch (order) {
    case Order::open:
      open(reader);
      break;
    case Order::claim_device:
      return answer_once(session->claim_device());
    case Order::rasterise: {
      const std::vector<std::string> warnings = session->rasterise();
      return pack(Reply::answer, session->elements(), warnings);
    }
    case Order::geometry:
      return answer_once(session->geometry().get());
    case Order::materials:
      return answer_once(session->materials(reader.next<Box>()));
    case Order::begin:
      session->begin(reader.next<SolveKey>());
      break;
    case Order::read_field: {
      const auto part = reader.next<IndexRange>();
      std::vector<Complex> values(part.size());
      session->read_field(values, part.first);
      return pack(Reply::answer, values);
    }
    case Order::write_field: {
      const auto first = reader.next<Index>();
      session->write_field(reader.next<std::vector<Complex>>(), first);
      break;
    }
    case Order::solve:
      return answer_once(session->solve(reader.next<std::vector<int>>(), observer_for(driver)));
    case Order::eigenmodes:
      return answer_once(session->eigenmodes(observer_for(driver)));
    case Order::analyse:
      return answer_once(session->analyse());
    case Order::near_field:
      return answer_once(session->near_field(reader.next<Box>()));
    case Order::variation:
      return answer_once(session->variation());
    case Order::usage:
      return pack(Reply::answer, session->usage().front());
    case Order::profile:
      return answer_once(session->profile());
    case Order::close:
      session.reset();
      seat_->ranks = {};
      break;
    case Order::quit:
    case Order::drive:
    case Order::for_partner:
      throw std::logic_error("this order is not a group's");
  }
  return pack(Reply::answer);
}

void Server::open(Reader& reader) {
  const auto order = reader.next<JobOrder>();
  // First, since the others wait for it whether or not this rank can read the deck.
  seat_->ranks = join_group(reader.next<std::vector<int>>(), machine_.messages_reach_gpu());
  const Job job = read_job_again(order, options_, post_.rank());
  seat_->session = machine_.device().session(std::make_shared<Model>(job_model(job, options_)), seat_->ranks,
                                             options_, console_, order.partner);
}

SolveObserver Server::observer_for(int driver) {
  const auto cancelled = [this] { return post_.receive_until({}, Topic::cancel).has_value(); };
  while (cancelled()) {  // These came too late for the last solve.
  }
  auto progress = [this, driver, cancelled,
                   next_report = Post::Clock::time_point{}](const Progress& state) mutable {
    if (!seat_->ranks.is_first() || Post::Clock::now() < next_report) return !stop_requested();
    next_report = Post::Clock::now() + std::chrono::milliseconds(100);
    post_.send(driver, Topic::reply, pack(Reply::progress, state));
    return !cancelled() && !stop_requested();
  };
  const auto note = [this, driver](const std::string& text) {
    if (seat_->ranks.is_first()) post_.send(driver, Topic::reply, pack(Reply::note, text));
  };
  return {progress, note};
}

}  // namespace oth::mpi
