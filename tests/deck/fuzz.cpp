// libFuzzer's entry to the readers, which scripts/fuzz builds and runs. OTH_FUZZ_TARGET picks the reader.
// Refusing the bytes is no fault; any other exception, and any broken promise about what is accepted, is one.
#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "deck/deck.hpp"
#include "deck/imports.hpp"
#include "materials/index_database.hpp"
#include "materials/index_table.hpp"
#include "text/expression.hpp"
#include "text/text.hpp"

namespace {

using namespace oth::deck;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// What `read` gives, or nothing if it refuses.
template <class Error, class Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error& error) {
    require(is_utf8(error.what()), "a message is UTF-8");
    return std::nullopt;
  }
}

/// A first line of the form `#set PATH=VALUE` is an override.
void fuzz_deck(const std::string& bytes, const std::string& path) {
  // The fuzzer is not to wander through the machine's files. Their readers are targets of their own.
  if (bytes.find("file:") != std::string::npos || bytes.find("file=") != std::string::npos) return;
  std::vector<std::string> overrides;
  if (bytes.starts_with("#set ")) overrides.push_back(bytes.substr(0, bytes.find('\n')).substr(5));
  std::optional<Description> deck =
      unless_refused<DeckError>([&] { return parse_deck(bytes, path, overrides); });
  if (!deck) return;
  const Description again = parse_deck(to_yaml(*deck));
  deck->warnings = again.warnings;
  deck->study.clear();
  require(again == *deck, "a deck is the same when written and read again");
}

class TwoParameters : public Scope {
 public:
  bool has_parameter(std::string_view name) const override { return name == "w" || name == "f"; }
  Quantity parameter(std::string_view name) override {
    return name == "w" ? Quantity{3} : Quantity{2.4e9, dimension::frequency};
  }
  std::vector<std::string_view> parameter_names() const override { return {"w", "f"}; }
};

void fuzz_expression(const std::string& bytes) {
  TwoParameters scope;
  scope.length_unit = *find_unit("mil");
  const auto quantity = unless_refused<ExpressionError>([&] { return evaluate(bytes, scope); });
  if (!quantity) return;
  require(!std::isnan(quantity->value.real()) && !std::isnan(quantity->value.imag()), "a value is not NaN");
  unless_refused<ExpressionError>([&] { return scope.convert(*quantity, dimension::length); });
}

void fuzz_stl(const std::string& bytes) {
  const auto surface =
      unless_refused<DeckError>([&] { return parse_stl(bytes, "part.stl", *find_unit("mm")); });
  if (!surface) return;
  std::map<std::pair<int, int>, int> uses;
  for (const auto& triangle : surface->triangles) {
    for (int side = 0; side < 3; ++side) {
      ++uses[std::minmax(triangle[side], triangle[(side + 1) % 3])];
      const Vec3& corner = surface->vertices.at(triangle[side]);
      for (int axis = 0; axis < 3; ++axis) {
        require(corner[axis] >= surface->bounds.low[axis] && corner[axis] <= surface->bounds.high[axis],
                "the bounds hold every corner");
      }
    }
  }
  for (const auto& edge : uses) require(edge.second % 2 == 0, "a surface is closed");
}

void fuzz_table(const std::string& bytes) {
  const auto table = unless_refused<DeckError>([&] {
    return is_index_database(bytes, "table.yml") ? parse_index_database(bytes, "table.yml", {1e-6, 2e-6})
                                                 : parse_index_table(bytes, "table.csv", *find_unit("m"));
  });
  double previous = 0;
  for (const IndexSample& sample : table.value_or(std::vector<IndexSample>())) {
    require(sample.wavelength > previous && sample.n >= 0 && sample.k >= 0, "a table rises, and has no gain");
    previous = sample.wavelength;
  }
}

void (*fuzz_target)(const std::string& bytes) = nullptr;
std::optional<std::clock_t> last_tick;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const std::map<std::string, decltype(fuzz_target)> targets{
      {"yaml", [](const std::string& bytes) { fuzz_deck(bytes, "deck.yaml"); }},
      {"oth", [](const std::string& bytes) { fuzz_deck(bytes, "deck.oth"); }},
      {"expression", fuzz_expression},
      {"stl", fuzz_stl},
      {"table", fuzz_table}};
  const char* name = std::getenv("OTH_FUZZ_TARGET");
  fuzz_target = targets.at(name ? name : "yaml");
  if (const char* seconds = std::getenv("OTH_FUZZ_SECONDS")) last_tick = std::atol(seconds) * CLOCKS_PER_SEC;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // libFuzzer counts wall time only. This signal asks it to stop and print its totals.
  if (last_tick && std::clock() > *last_tick) std::raise(SIGUSR1);
  fuzz_target({data, data + size});
  return 0;
}
