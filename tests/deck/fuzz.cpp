// libFuzzer's entry to the readers, which scripts/fuzz builds and runs. OTH_FUZZ_TARGET picks the reader.
// Refusing the bytes is no fault; any other exception, and any broken promise about what is accepted, is one.
#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <map>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "deck/deck.hpp"
#include "deck/imports.hpp"
#include "hdf5/object.hpp"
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

/// The mesher is the first to make the solids of most shapes, so a flaw that the reader lets pass shows here.
void make_solids(const Description& deck) {
  constexpr double most_corners = 2000;
  for (const Body& body : deck.bodies) {
    if (const Bulk bulk = bulk_of(body.shape); bulk.shapes + bulk.corners > most_corners) continue;
    for (const auto& solid : oth::geometry::Copier(body.shape).at(body.placement.transform(0))) {
      const Bounds& bounds = solid->bounds();
      for (int axis = 0; axis < 3; ++axis)
        require(!std::isnan(bounds.low[axis]) && !std::isnan(bounds.high[axis]), "a solid has bounds");
      if (!std::isfinite(bounds.longest())) continue;
      solid->contains(bounds.centre());
      solid->patches();
      for (const oth::geometry::Span& span : solid->spans(bounds.low, bounds.high))
        require(span.enter.at <= span.leave.at, "a span runs forwards");
    }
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
  make_solids(*deck);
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

/// Eight characters choose the dataset's type and its shape, and the rest fill it. The library
/// writes the file, since a damaged one would only test that.
void fuzz_voxels(const std::string& bytes) {
  constexpr std::size_t header = 8;
  if (bytes.size() < header) return;
  const auto choice = [&](int place, int count) { return static_cast<unsigned char>(bytes[place]) % count; };
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("oth-fuzz-" + std::to_string(getpid()) + ".h5");
  std::size_t count = 1;
  {
    const oth::Hdf5Lock lock;
    const auto file = oth::Hdf5Object::create_file(path, [] { throw std::runtime_error("cannot write"); });
    const std::array parts{H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_IEEE_F64BE, H5T_STD_I8LE,
                           H5T_STD_U64BE,  H5T_STD_B8LE,   H5T_C_S1,       H5T_NATIVE_LDOUBLE};
    const std::array names{"r", "i", "real", "imag", "x"};
    const hid_t first = parts[choice(0, 8)], second = parts[choice(1, 8)];
    const bool compound = choice(2, 2) == 1;
    const oth::Hdf5Object type = file.adopt(
        compound ? H5Tcreate(H5T_COMPOUND, H5Tget_size(first) + H5Tget_size(second)) : H5Tcopy(first));
    if (compound) {
      H5Tinsert(type.id(), names[choice(3, 4)], 0, first);
      H5Tinsert(type.id(), names[choice(3, 4) + 1], H5Tget_size(first), second);
    }
    oth::Hdf5Object::Shape shape(choice(4, 8) == 7 ? 2 : 3);
    for (std::size_t rank = 0; rank < shape.size(); ++rank) count *= shape[rank] = choice(5 + rank, 24);
    const oth::Hdf5Object dataset = file.adopt(H5Dcreate2(file.id(), "eps", type.id(), file.space(shape).id(),
                                                          H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    std::string values(count * H5Tget_size(type.id()), '\0');
    for (std::size_t n = 0; n < values.size() && bytes.size() > header; ++n)
      values[n] =
          static_cast<char>(bytes[header + n % (bytes.size() - header)] + n / (bytes.size() - header));
    H5Dwrite(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  }
  const auto voxels = unless_refused<DeckError>([&] { return read_voxels(path, "eps", {}); });
  std::filesystem::remove(path);
  if (!voxels) return;
  require(voxels->array.labels.size() == count, "every voxel has a label");
  for (const int label : voxels->array.labels)
    require(std::isfinite(std::abs(voxels->values.at(label))), "a voxel's value is finite");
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
      {"table", fuzz_table},
      {"voxels", fuzz_voxels}};
  const char* name = std::getenv("OTH_FUZZ_TARGET");
  fuzz_target = targets.at(name ? name : "yaml");
  if (const char* seconds = std::getenv("OTH_FUZZ_SECONDS")) last_tick = std::atol(seconds) * CLOCKS_PER_SEC;
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// Most changes of bytes only break the syntax. So every other one replaces numbers, with an extreme or with
/// another from the same text, which makes points coincide.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  static constexpr std::array extremes{"0",   "-1",     "0.5",   "90",  "180",       "1e-9",
                                       "1e9", "1e-300", "1e300", "inf", "1.0000001", "2147483648"};
  std::mt19937 random(seed);
  std::string text(data, data + size);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  for (auto changes = 1 + random() % 4; changes > 0; --changes) {
    std::vector<std::pair<std::size_t, std::size_t>> numbers;
    for (std::size_t end = 0, start = 0;
         (start = text.find_first_of("0123456789", end)) != std::string::npos;) {
      end = std::min(text.find_first_not_of("0123456789.e-", start), text.size());
      numbers.emplace_back(start, end - start);
    }
    if (numbers.empty()) return LLVMFuzzerMutate(data, size, most);
    const auto [start, length] = numbers[random() % numbers.size()];
    const auto [other, other_length] = numbers[random() % numbers.size()];
    text.replace(start, length,
                 random() % 2 == 0 ? extremes[random() % extremes.size()] : text.substr(other, other_length));
  }
  return text.copy(reinterpret_cast<char*>(data), most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // libFuzzer counts wall time only. This signal asks it to stop and print its totals.
  if (last_tick && std::clock() > *last_tick) std::raise(SIGUSR1);
  fuzz_target({data, data + size});
  return 0;
}
