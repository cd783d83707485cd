// oth._core. python/oth/_core.pyi describes it, and only python/oth/ calls it.

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <csignal>
#include <cstdlib>

#include "app/job_queue.hpp"
#include "app/program.hpp"
#include "app/signals.hpp"
#include "blas/control_groups.hpp"
#include "blas/errors.hpp"
#include "deck/deck.hpp"
#include "physics/meshed_view.hpp"
#include "results/run_results.hpp"

namespace nb = nanobind;

namespace oth {
namespace {

using Strings = std::vector<std::string>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// Messages quote the deck, which need not be valid UTF-8.
nb::str lenient(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

deck::Description one_deck(const std::string& text, const std::string& path, const Strings& overrides) {
  deck::Description description = deck::parse_deck(text, path, overrides);
  if (!description.study.empty()) {
    throw deck::DeckError(description.where, "the deck holds a study",
                          "Choose one case with set={'parameters.NAME': VALUE}");
  }
  return description;
}

/// Runs the deck that `arguments` name as oth_cuda does, and gives the exit status with its message.
nb::tuple run_deck(const nb::bytes& deck_bytes, const Strings& arguments,
                   const std::function<void(nb::str)>& say, const Console::Counter& count) {
  const std::string text = text_of(deck_bytes);
  Outcome outcome;
  {
    const nb::gil_scoped_release released;
    const Options options = parse_options(arguments);
    Console console(options, [&](Console::Level /*level*/, std::string_view line) {
      const nb::gil_scoped_acquire held;
      say(lenient(line));
    });
    console.count_with(count);
    LocalQueue queue(options, console);
    const auto ended = [&](const Outcome& own) { outcome = own; };
    auto job = read_or_fail(queue, {.deck = options.decks.at(0), .folder = options.folder, .text = text},
                            options, ended);
    if (job && !job->description.study.empty()) one_deck(text, job->order.deck, options.overrides);
    if (job) queue.submit(std::move(*job), 1, ended);
  }
  return nb::make_tuple(static_cast<int>(outcome.status), lenient(outcome.message));
}

nb::list corners_of(const std::vector<Extent>& extents) {
  nb::list all;
  for (const Extent& extent : extents) all.append(std::array{extent.low, extent.high});
  return all;
}

nb::dict meshed_model(const nb::bytes& deck_bytes, const std::string& path, const Strings& overrides) {
  const std::string text = text_of(deck_bytes);
  std::optional<Model> model;
  MeshedGeometry geometry;
  {
    const nb::gil_scoped_release released;
    model.emplace(one_deck(text, path, overrides)).rasterise();
    geometry = meshed_geometry(*model);
  }
  const deck::Description& description = model->description();
  nb::list materials, elements, warnings;
  for (const MeshedMaterial& material : geometry.materials) {
    materials.append(nb::make_tuple(lenient(description.materials[material.material].name), material.metal,
                                    corners_of(material.faces), corners_of(material.wires)));
  }
  for (const MeshedElement& element : geometry.elements)
    elements.append(nb::make_tuple(lenient(element.name), element.extent.low, element.extent.high));
  for (const Strings* own : {&description.warnings, &model->warnings()}) {
    for (const std::string& warning : *own) warnings.append(lenient(warning));
  }
  nb::dict result;
  result["unit"] = nb::make_tuple(description.units.name, description.units.metres);
  result["lines"] = std::array{model->lines(0), model->lines(1), model->lines(2)};
  result["materials"] = materials;
  result["elements"] = elements;
  result["warnings"] = warnings;
  return result;
}

void translate_errors(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const std::exception& error) {
    PyErr_SetObject(nb::module_::import_("oth.errors").attr(name).ptr(), lenient(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const deck::DeckError& error) {
    raise("DeckError", error);
  } catch (const UsageError& error) {
    raise("DeckError", error);
  } catch (const ResourceError& error) {
    raise("ResourceError", error);
  }
}

}  // namespace
}  // namespace oth

NB_MODULE(_core, module) {
  using namespace oth;
  nb::register_exception_translator(translate_errors);
  module.attr("version") = program_version();
  module.attr("built_with_cuda") = built_with_cuda;
  module.def("gpu_count", Device::gpu_count, WithoutGil());
  module.def("keep_within_cpu_quota", [] {
    if (std::getenv("OMP_NUM_THREADS") == nullptr) set_cpu_threads(threads_within_quota(cpu_threads()));
  });
  module.def("set_stop", [](bool stop) { request_stop(stop ? SIGINT : 0); });
  module.def("run_deck", run_deck);
  module.def("meshed_model", meshed_model);
}
