#include "app/program.hpp"

#include <cstdio>
#include <cstdlib>

#include "app/batch.hpp"
#include "app/signals.hpp"
#include "blas/control_groups.hpp"
#include "deck/deck.hpp"
#include "hdf5/object.hpp"
#include "io/atomic_file.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

void print_result(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw_file_error("write", "the standard output");
  }
}

std::string converted_deck(const Options& options, Console& console) {
  const deck::Description description = deck::read_deck(options.decks.front(), options.overrides);
  for (const std::string& warning : description.warnings) console.warn(warning);
  if (!description.study.empty()) console.warn("only the first case of the study is printed");
  return deck::to_yaml(description);
}

ExitStatus run_alone(const Options& options, Console& console) {
  if (options.slabs > 1 && options.action != Options::Action::check) {
    throw UsageError("-slabs needs one process for each slab: run oth_cuda_mpi under mpirun or srun");
  }
  if (options.host_buffers) console.notice("-host-buffers has no effect: this program is one process");
  if (options.needs_device()) handle_stop_signals();
  // The GPU starts sooner without the queues that our two streams leave idle.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0);
  LocalQueue queue(options, console);
  if (options.threads > 0 || std::getenv("OMP_NUM_THREADS") == nullptr) {
    set_cpu_threads(options.threads > 0 ? options.threads : threads_within_quota(cpu_threads()));
  }
  return run_batch(queue, options, console);
}

ExitStatus run_with(const Options& options, Console& console, const Program& program) {
  using Action = Options::Action;
  for (const std::string& notice : options.notices) console.notice(notice);
  if (options.needs_deck() && options.action != Action::convert) return program.run_decks(options, console);
  if (!program.speaks) return ExitStatus::success;
  if (options.action == Action::help) {
    print_result(usage_text());
  } else if (options.action == Action::schema) {
    print_result(deck::json_schema());
  } else if (options.action == Action::version) {
    print_result(
        fmt::format("oth_cuda {} ({})\n", program_version(), built_with_cuda ? "GPU and CPU" : "CPU only"));
  } else {
    print_result(converted_deck(options, console));
  }
  return ExitStatus::success;
}

}  // namespace

ExitStatus run_program(const std::vector<std::string>& arguments) {
  return run_program(arguments, {.run_decks = run_alone});
}

ExitStatus run_program(const std::vector<std::string>& arguments, const Program& program) {
  reserve_standard_streams();
  skip_hdf5_exit_handler();
  Options options;
  try {
    options = parse_options(arguments.empty() ? std::vector<std::string>{"-help"} : arguments);
  } catch (const UsageError& error) {
    if (program.speaks) Console(options).error(error.what());
    return ExitStatus::bad_input;
  }
  Console console(options, program.speaks ? Console::Forward{} : [](Console::Level, std::string_view) {});
  const ExitStatus status = attempt(console, [&] { return run_with(options, console, program); }).status;
  if (program.speaks && options.prompt && status != ExitStatus::stopped) {
    std::fputs("Press Enter to exit.\n", stderr);
    std::getchar();
  }
  // Without arguments the usage is printed, but nothing was solved.
  return arguments.empty() ? ExitStatus::bad_input : as_reported(status);
}

}  // namespace oth
