#include "app/batch.hpp"
#include "app/program.hpp"
#include "app/signals.hpp"
#include "blas/errors.hpp"
#include "cluster/dispatcher.hpp"
#include "cluster/server.hpp"
#include "results/text.hpp"

namespace oth::mpi {
namespace {

/// A signal to any rank stops them all: it goes to rank 0, and from there to the others.
void relay_signals(Post& post, const std::stop_token& quit) {
  while (!quit.stop_requested() && !stop_requested()) {
    const auto letter = post.receive_until(Post::Clock::now() + std::chrono::milliseconds(20), Topic::stop);
    if (letter) request_stop(Reader(*letter).next<int>());
  }
  if (quit.stop_requested()) return;
  if (post.rank() != 0) post.send(0, Topic::stop, pack(stop_signal()));
  for (int rank = 1; post.rank() == 0 && rank < post.count(); ++rank) {
    post.send(rank, Topic::stop, pack(stop_signal()));
  }
}

void dispatch(Post& post, const Machine& machine, const Options& options, Console& console) {
  console.say(machine.summary());
  Dispatcher dispatcher(post, machine.resources(), options, console);
  const ExitStatus status = attempt(console, [&] { return run_batch(dispatcher, options, console); }).status;
  if (const auto cause = dispatcher.stranded_by()) abort_all(*cause);
  for (int rank = 0; rank < post.count(); ++rank) post.send(rank, Topic::order, pack(Order::quit, status));
}

ExitStatus run_on_ranks(const World& world, const Options& options, Console& console) {
  if (!world.allows_threads()) {
    throw ResourceError("this MPI does not offer MPI_THREAD_MULTIPLE, which oth_cuda_mpi needs");
  }
  if (options.slabs > world.all().count() && options.action != Options::Action::check) {
    throw UsageError(fmt::format("-slabs {} needs that many ranks, and {} were started", options.slabs,
                                 world.all().count()));
  }
  Machine machine(world, options, console);
  Post post([&] { machine.prepare_thread(); });
  const std::jthread relay([&](const std::stop_token& quit) { relay_signals(post, quit); });
  std::jthread dispatcher;
  if (post.rank() == 0) {
    dispatcher = std::jthread([&, threads = cpu_threads()] {
      set_cpu_threads(threads);
      dispatch(post, machine, options, console);
    });
  }
  return Server(post, machine, options, console).run();
}

}  // namespace
}  // namespace oth::mpi

int main(int argc, char** argv) {
  using namespace oth;
  reserve_standard_streams();
  handle_stop_signals();  // MPI may take seconds to start.
  const mpi::World world;
  const Program program{.speaks = world.all().is_first(),
                        .run_decks = [&](const Options& options, Console& console) {
                          return mpi::run_on_ranks(world, options, console);
                        }};
  return static_cast<int>(run_program({argv + 1, argv + argc}, program));
}
