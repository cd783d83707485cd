#include "app/console.hpp"

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <unistd.h>

#include <fstream>
#include <mutex>

#include "io/atomic_file.hpp"
#include "results/text.hpp"

namespace oth {

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // It gets the lowest free number. Opened the wrong way round, it fails as the closed stream would.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

struct Console::State {
  spdlog::logger out{"out", std::make_shared<spdlog::sinks::stdout_color_sink_st>()};
  spdlog::logger err{"err", std::make_shared<spdlog::sinks::stderr_color_sink_st>()};
  Forward forward;
  std::mutex mutex;
  bool verbose = false;
  bool interactive = false;
  bool status_shown = false;

  std::filesystem::path log_path;
  std::ofstream log;
  std::string unlogged;
  int log_error = 0;

  void draw_status(std::string_view text) {
    // Wrapping is off meanwhile, so a narrow terminal cuts the line short.
    std::fputs(fmt::format("\r\x1b[K\x1b[?7l{}\x1b[?7h", text).c_str(), stdout);
    std::fflush(stdout);
    status_shown = !text.empty();
  }

  void show(Level level, spdlog::string_view_t text) {
    static constexpr spdlog::level::level_enum levels[] = {spdlog::level::info, spdlog::level::info,
                                                           spdlog::level::warn, spdlog::level::err};
    if (status_shown) draw_status({});
    (level == Level::report ? out : err).log(levels[static_cast<int>(level)], text);
  }

  void write_log() {
    if (!log.is_open()) return;
    if (log && !(log << unlogged << std::flush)) log_error = errno;
    unlogged.clear();
  }
};

Console::Console(const Options& options, Forward forward) : state_(std::make_unique<State>()) {
  state_->forward = std::move(forward);
  state_->out.set_pattern("%v");
  state_->err.set_pattern("%^%v%$");
  if (options.quiet) {
    state_->out.set_level(spdlog::level::off);
    state_->err.set_level(spdlog::level::warn);
  }
  state_->verbose = options.verbose;
  state_->interactive = !options.quiet && !state_->forward && isatty(STDOUT_FILENO) != 0;
}

Console::~Console() = default;

void Console::print(Level level, std::string_view text) {
  if (text.empty()) return;
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::lock_guard lock(state_->mutex);
  if (state_->forward) {
    state_->forward(level, text);
  } else {
    state_->show(level, {text.data(), text.size()});
  }
  state_->unlogged.append(text) += '\n';
  state_->write_log();
}

void Console::say(std::string_view text) { print(Level::report, text); }

void Console::detail(std::string_view text) {
  if (state_->verbose) say(text);
}

void Console::notice(std::string_view text) { print(Level::notice, "notice: " + one_line(text)); }
void Console::warn(std::string_view text) { print(Level::warning, "warning: " + one_line(text)); }
// Scripts written for OpenTHFD look for the stars.
void Console::error(std::string_view text) { print(Level::error, "*** " + one_line(text)); }

bool Console::interactive() const { return state_->interactive; }
void Console::show_status(std::string_view text) {
  const std::lock_guard lock(state_->mutex);
  state_->draw_status(one_line(text));
}

void Console::open_log(const std::filesystem::path& path, bool extend) {
  state_->log_path = path;
  state_->log.open(path, extend ? std::ios::app : std::ios::trunc);
  if (!state_->log) throw_file_error("write", path);
  state_->write_log();
  require_whole_log();
}

bool Console::has_log() const { return state_->log.is_open(); }

void Console::require_whole_log() const {
  if (state_->log_error == 0) return;
  errno = state_->log_error;
  throw_file_error("write", state_->log_path);
}

void Console::close_log() {
  state_->log = {};
  state_->log_error = 0;
  state_->unlogged.clear();
}

}  // namespace oth
