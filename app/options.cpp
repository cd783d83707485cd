#include "app/options.hpp"

#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "results/text.hpp"
#include "text/text.hpp"

namespace oth {
namespace {

using Action = Options::Action;
using Processor = Options::Processor;

/// The options so far, and the flag that is being read.
struct Parser {
  Options options;
  std::span<char* const> words;
  std::string flag;
  std::string value;
  std::string action_flag;

  int integer(int least, int most) const {
    int number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    if (error != std::errc{} || end != value.data() + value.size() || number < least || number > most) {
      throw UsageError(
          fmt::format("{} needs a whole number from {} to {}, not '{}'", flag, least, most, value));
    }
    return number;
  }

  /// For flags with several values, which getopt does not know.
  void skip_counts(int count) {
    for (; count > 0; --count) {
      value = std::size_t(optind) < words.size() ? words[optind++] : "";
      integer(0, 1 << 20);
    }
  }

  void choose(Action action) {
    if (!action_flag.empty() && action != options.action) {
      throw UsageError(fmt::format("{} and {} exclude each other", action_flag, flag));
    }
    options.action = action;
    action_flag = flag;
  }

  void ignore(std::string_view reason) {
    options.notices.push_back(fmt::format("{} has no effect: {}", flag, reason));
  }
};

struct Flag {
  const char* name;
  /// What its value is called, or null if it has none.
  const char* value;
  /// Null keeps it out of the usage text.
  const char* help;
  void (*apply)(Parser&);
};

void ignore_picture_flag(Parser& p) { p.ignore("all pictures are in report.html"); }
void ignore_memory_flag(Parser& p) { p.ignore("the fields always lie in the GPU's own memory"); }
void ignore_waveform_flag(Parser& p) { p.ignore("a frequency-domain solve has no waveforms"); }

void ignore_process_flag(Parser& p, int further_values) {
  p.skip_counts(further_values);
  p.ignore("oth_cuda_mpi shares out the work by itself, or as -slabs says");
}

constexpr Flag flags[] = {
    {"nomatrix", nullptr, "compute the operator as it is used (default)",
     [](Parser& p) { p.options.mode = OperatorMode::matrix_free; }},
    {"matrix", nullptr, "store the operator's coefficients; the results are the same",
     [](Parser& p) { p.options.mode = OperatorMode::stored_matrix; }},
    {"gpu", nullptr, "use the GPU or fail (default: the GPU if one is usable, else the CPU)",
     [](Parser& p) { p.options.processor = Processor::gpu; }},
    {"cpu", nullptr, "use the CPU", [](Parser& p) { p.options.processor = Processor::cpu; }},
    {"device", "N", "use visible GPU number N, counted from 0, or fail",
     [](Parser& p) { p.options.gpu_ordinal = p.integer(0, 1023); }},
    {"n", "N", "CPU threads (default: those granted to the process)",
     [](Parser& p) { p.options.threads = p.integer(1, 4096); }},
    {"slabs", "N", "oth_cuda_mpi: N ranks share each solve; with -check, forecast one rank's memory",
     [](Parser& p) { p.options.slabs = p.integer(1, 1 << 20); }},
    {"host-buffers", nullptr, "oth_cuda_mpi: pass messages through the host, even if MPI is CUDA-aware",
     [](Parser& p) { p.options.host_buffers = true; }},
    {"dir", "DIR", "output folder (default: NAME.results, or . for a single .oth or .ofd deck)",
     [](Parser& p) { p.options.folder = p.value; }},
    {"set", "PATH=VALUE", "override a value of the deck, as in solver.method=bicg; repeatable",
     [](Parser& p) { p.options.overrides.push_back(p.value); }},
    {"check", nullptr, "validate the deck and forecast its memory, without solving",
     [](Parser& p) { p.choose(Action::check); }},
    {"geom", nullptr, "check the deck, and draw the meshed model into report.html",
     [](Parser& p) { p.choose(Action::geometry); }},
    {"modes", nullptr, "solve and draw only the modes of the wave ports, into NAME.modes",
     [](Parser& p) { p.choose(Action::modes); }},
    {"convert", nullptr, "print the deck as YAML with every default filled in",
     [](Parser& p) { p.choose(Action::convert); }},
    {"solver", nullptr, "solve and save the fields, leaving patterns and near fields to -post",
     [](Parser& p) { p.choose(Action::solve_only); }},
    {"post", nullptr, "compute the outputs from saved fields", [](Parser& p) { p.choose(Action::post); }},
    {"out", "FILE", "the file of saved fields (default: oth.out in the output folder)",
     [](Parser& p) { p.options.field_file = p.value; }},
    {"resume", nullptr, "keep what an earlier run of the same deck finished",
     [](Parser& p) { p.options.resume = true; }},
    {"quiet", nullptr, "print warnings and errors only", [](Parser& p) { p.options.quiet = true; }},
    {"verbose", nullptr, "print the solver's choices, and time and GB/s for each kernel",
     [](Parser& p) { p.options.verbose = true; }},
    {"no-log", nullptr, "as -quiet, and write no oth.log",
     [](Parser& p) {
       p.options.quiet = true;
       p.options.write_log = false;
     }},
    {"prompt", nullptr, "wait for Enter before exiting", [](Parser& p) { p.options.prompt = true; }},
    {"schema", nullptr, "print the JSON Schema of a deck",
     [](Parser& p) { p.options.action = Action::schema; }},
    {"help", nullptr, "print this text", [](Parser& p) { p.options.action = Action::help; }},
    {"version", nullptr, "print the version", [](Parser& p) { p.options.action = Action::version; }},

    // OpenTHFD's and OpenFDTD's.
    {"h", nullptr, nullptr, [](Parser& p) { p.options.action = Action::help; }},
    {"vector", nullptr, nullptr, [](Parser& p) { p.options.mode = OperatorMode::stored_matrix; }},
    {"no-vector", nullptr, nullptr, [](Parser& p) { p.options.mode = OperatorMode::matrix_free; }},
    {"ev", nullptr, nullptr, ignore_picture_flag},
    {"html", nullptr, nullptr, ignore_picture_flag},
    {"nogeom", nullptr, nullptr, ignore_picture_flag},
    {"hdm", nullptr, nullptr, ignore_memory_flag},
    {"um", nullptr, nullptr, ignore_memory_flag},
    {"feed_log", "FILE", nullptr, ignore_waveform_flag},
    {"point_log", "FILE", nullptr, ignore_waveform_flag},
    {"p", "NX", nullptr,
     [](Parser& p) {
       p.integer(1, 1 << 20);
       ignore_process_flag(p, 2);
     }},
    {"hosts", "H", nullptr, [](Parser& p) { ignore_process_flag(p, p.integer(1, 1 << 20)); }},
};

/// "-dir" of "--dir=out".
std::string flag_in(std::string_view word) {
  if (word.starts_with("--")) word.remove_prefix(1);
  return std::string(word.substr(0, word.find('=')));
}

[[noreturn]] void refuse_unknown_flag(const std::string& flag) {
  std::vector<std::string> names;
  for (const Flag& known : flags) {
    if (known.help != nullptr) names.push_back(std::string("-") + known.name);
  }
  const std::vector<std::string_view> valid(names.begin(), names.end());
  throw UsageError(fmt::format("unknown flag {}. {}", flag, deck::suggest(flag_in(flag), valid)));
}

void require_consistent(Parser& parser) {
  Options& options = parser.options;
  if (options.decks.empty()) throw UsageError("no deck was named. -help shows how to run the program");
  if (options.decks.size() > 1 && options.action == Action::convert)
    throw UsageError("-convert takes one deck");
  if (options.decks.size() > 1 && !options.field_file.empty()) {
    throw UsageError(
        "-out names one file, so it takes one deck. Without it each folder gets its own oth.out");
  }
  if (options.resume && options.action != Action::run && options.action != Action::solve_only) {
    options.notices.push_back("-resume has no effect beside " + parser.action_flag);
    options.resume = false;
  }
  if (options.gpu_ordinal && options.processor == Processor::cpu) {
    options.notices.emplace_back("-device has no effect beside -cpu");
  } else if (options.gpu_ordinal) {
    options.processor = Processor::gpu;
  }
}

}  // namespace

Options parse_options(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "oth_cuda");
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& argument) { return argument.data(); });
  std::vector<option> table(std::size(flags) + 1);
  std::ranges::transform(flags, table.begin(), [](const Flag& flag) {
    return option{flag.name, flag.value != nullptr ? required_argument : no_argument, nullptr, 0};
  });

  Parser parser{.words = std::span(words).first(arguments.size())};
  Options& options = parser.options;
  optind = 0;
  // With "-" the words keep their order, and with ":" a missing value is told from an unknown flag.
  for (int word = 1, index = 0, code = 0;
       (code = getopt_long_only(arguments.size(), words.data(), "-:", table.data(), &index)) != -1;
       word = optind) {
    if (code == 1) {
      options.decks.emplace_back(optarg);
      continue;
    }
    parser.flag = flag_in(arguments[word]);
    if (code == ':') throw UsageError(parser.flag + " needs a value");
    // Abbreviations are refused, because a later flag could change what one means.
    if (code != 0 || parser.flag.substr(1) != flags[index].name) refuse_unknown_flag(arguments[word]);
    parser.value = optarg != nullptr ? optarg : "";
    if (flags[index].value != nullptr && (parser.value.empty() || parser.value[0] == '-')) {
      throw UsageError(
          fmt::format("{} needs a value, {}, not '{}'", parser.flag, flags[index].value, parser.value));
    }
    flags[index].apply(parser);
    if (!options.needs_deck()) return options;
  }
  options.decks.insert(options.decks.end(), arguments.begin() + optind, arguments.end());
  require_consistent(parser);
  return options;
}

std::string usage_text() {
  std::string text =
      "Usage: oth_cuda [flags] DECK...\n\n"
      "Solves Maxwell's equations in the frequency domain. A deck is YAML, OpenTHFD's .oth or OpenFDTD's "
      ".ofd.\n\n";
  for (const Flag& flag : flags) {
    if (flag.help == nullptr) continue;
    append(text, "  {:<17}{}\n", fmt::format("-{} {}", flag.name, flag.value != nullptr ? flag.value : ""),
           flag.help);
  }
  return text +
         "\nExit status: 0 done, 1 bad deck or flags, 2 a solve did not converge or a result cannot be "
         "right,\n"
         "3 the machine lacks something, 70 a bug in the program, 75 stopped by a signal.\n";
}

}  // namespace oth
