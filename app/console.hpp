#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "app/options.hpp"

namespace oth {

/// Call this before any file is opened. A file would otherwise take the number of a standard stream that is
/// closed, and with it all that is printed.
void reserve_standard_streams();

/// What the program says: the report on stdout, notices, warnings and errors on stderr, and all in oth.log.
/// Several threads may speak at once.
class Console {
 public:
  enum class Level { report, notice, warning, error };
  /// Takes the place of stdout and stderr.
  using Forward = std::function<void(Level, std::string_view text)>;
  /// Follows the solves: the number of the present one, how many are planned or 0, its iteration and
  /// residual.
  using Counter = std::function<void(std::size_t, std::size_t, Index, double)>;

  explicit Console(const Options& options, Forward forward = {});
  ~Console();

  /// Text that has its final form.
  void print(Level level, std::string_view text);
  /// One or more lines of the report.
  void say(std::string_view text);
  /// Only with -verbose.
  void detail(std::string_view text);
  void notice(std::string_view text);
  void warn(std::string_view text);
  void error(std::string_view text);

  /// Whether someone is watching a terminal, on which `show_status` works.
  bool interactive() const;
  /// A line that the next one overwrites, and that stays out of the log.
  void show_status(std::string_view text);

  /// For a caller that shows progress in its own way.
  void count_with(Counter counter) { counter_ = std::move(counter); }
  void count(std::size_t solve, std::size_t planned, const Progress& progress) const {
    if (counter_) counter_(solve, planned, progress.iteration, progress.residual);
  }

  /// The log starts with what has been said since the last `close_log`. Throws ResourceError.
  void open_log(const std::filesystem::path& path, bool extend);
  bool has_log() const;
  /// Throws ResourceError if the log lost a line.
  void require_whole_log() const;
  void close_log();

 private:
  struct State;
  std::unique_ptr<State> state_;
  Counter counter_;
};

}  // namespace oth
