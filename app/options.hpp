#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "deck/description.hpp"
#include "solver/options.hpp"

namespace oth {

/// Bad flags.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Options {
  enum class Action { run, solve_only, post, check, geometry, modes, convert, schema, help, version };
  enum class Processor { automatic, gpu, cpu };

  Action action = Action::run;
  std::vector<std::string> decks;
  /// PATH=VALUE, from `-set`.
  std::vector<std::string> overrides;

  OperatorMode mode = OperatorMode::matrix_free;
  Processor processor = Processor::automatic;
  std::optional<int> gpu_ordinal;
  /// 0 leaves those granted to the process.
  int threads = 0;
  /// The ranks that share each solve. 0 leaves the choice to the program.
  int slabs = 0;
  /// Keeps a GPU's memory from MPI, even if it claims to reach it.
  bool host_buffers = false;

  /// Both are empty unless given.
  std::string folder;
  std::string field_file;
  bool resume = false;

  bool quiet = false;
  bool verbose = false;
  bool write_log = true;
  bool prompt = false;

  /// About flags that were accepted and have no effect.
  std::vector<std::string> notices;

  bool needs_deck() const {
    return action != Action::schema && action != Action::help && action != Action::version;
  }
  bool needs_device() const {
    return action == Action::run || action == Action::solve_only || action == Action::post;
  }
  bool solves(const deck::Description& deck) const { return needs_device() && !deck.outputs.geometry_only; }
  bool saves_fields() const {
    return action == Action::solve_only || (action == Action::run && !field_file.empty());
  }
};

/// The arguments are those after the program's name. Throws UsageError.
Options parse_options(std::vector<std::string> arguments);

std::string usage_text();

}  // namespace oth
