#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/console.hpp"
#include "app/exit_status.hpp"

namespace oth {

/// How a program runs its decks.
struct Program {
  /// Of several processes, only one speaks.
  bool speaks = true;
  std::function<ExitStatus(const Options&, Console&)> run_decks;
};

/// The whole of oth_cuda, given the arguments after its name. It reports every failure and throws none.
ExitStatus run_program(const std::vector<std::string>& arguments);
ExitStatus run_program(const std::vector<std::string>& arguments, const Program& program);

}  // namespace oth
