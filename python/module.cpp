// oth._core. python/oth/_core.pyi describes it, and only python/oth/ calls it.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <csignal>
#include <cstdlib>

#include "adjoint/design.hpp"
#include "app/job_queue.hpp"
#include "app/program.hpp"
#include "app/signals.hpp"
#include "blas/control_groups.hpp"
#include "blas/errors.hpp"
#include "deck/deck.hpp"
#include "oth/deck_solver.hpp"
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

nb::list warnings_of(const Model& model) {
  nb::list all;
  for (const Strings* own : {&model.description().warnings, &model.warnings()}) {
    for (const std::string& warning : *own) all.append(lenient(warning));
  }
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
  nb::list materials, elements;
  for (const MeshedMaterial& material : geometry.materials) {
    materials.append(nb::make_tuple(lenient(description.materials[material.material].name), material.metal,
                                    corners_of(material.faces), corners_of(material.wires)));
  }
  for (const MeshedElement& element : geometry.elements)
    elements.append(nb::make_tuple(lenient(element.name), element.extent.low, element.extent.high));
  nb::dict result;
  result["unit"] = nb::make_tuple(description.units.name, description.units.metres);
  result["lines"] = std::array{model->lines(0), model->lines(1), model->lines(2)};
  result["materials"] = materials;
  result["elements"] = elements;
  result["warnings"] = warnings_of(*model);
  return result;
}

/// `ordinal` is that of a GPU, or empty for the CPU.
void make_design(adjoint::Design* self, const nb::bytes& deck_bytes, const std::string& path,
                 const Strings& overrides, std::array<deck::Vec3, 2> corners, const Point3& count,
                 std::optional<int> ordinal, std::optional<double> highest_eps,
                 std::optional<bool> reciprocity) {
  const std::string text = text_of(deck_bytes);
  const nb::gil_scoped_release released;
  deck::Description description = one_deck(text, path, overrides);
  for (deck::Vec3& corner : corners) {
    for (double& length : corner) length *= description.units.metres;
  }
  const SolveObserver observer{.progress = [](const Progress& /*state*/) { return !stop_requested(); }};
  new (self)
      adjoint::Design(std::move(description), {corners[0], corners[1], count},
                      ordinal ? Device::gpu(*ordinal) : Device::cpu(), {highest_eps, reciprocity, observer});
}

nb::dict design_facts(const adjoint::Design& design) {
  const Model& model = design.model();
  const deck::Description& description = model.description();
  nb::dict facts;
  facts["hz"] = description.all_frequencies();
  facts["sources"] = model.source_names();
  facts["ports"] = description.ports.size();
  facts["cells"] = model.cells();
  facts["unit"] = description.units.metres;
  facts["eps_max"] = design.highest_eps();
  facts["warnings"] = warnings_of(model);
  return facts;
}

void bind_design(nb::module_& module) {
  using adjoint::Design;
  using Voxels = nb::ndarray<Phasor, nb::c_contig, nb::device::cpu>;
  nb::class_<adjoint::SEntry>(module, "SEntry").def(nb::init<int, int>());
  nb::class_<adjoint::OrderAmplitude>(module, "OrderAmplitude").def(nb::init<int, int, bool, bool, bool>());
  nb::class_<adjoint::ProbeValue>(module, "ProbeValue").def(nb::init<deck::Vec3, int, int>());
  nb::class_<Design>(module, "Design")
      .def("__init__", make_design, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg().none(), nb::arg().none())
      .def("facts", design_facts)
      .def("counts", [](const Design& design) { return std::tuple(design.solves(), design.iterations()); })
      .def("meshed_deck", [](const Design& design) { return deck::to_yaml(design.meshed_deck()); })
      .def("set_permittivity",
           [](Design& design, const Voxels& eps) { design.set_permittivity({eps.data(), eps.size()}); })
      .def("value", &Design::value, WithoutGil())
      .def("gradient", [](Design& design, int frequency, const std::vector<adjoint::Output>& outputs,
                          const std::vector<Phasor>& weights, const Voxels& result) {
        const nb::gil_scoped_release released;
        const std::vector<Phasor> gradient = design.gradient(frequency, outputs, weights);
        std::copy_n(gradient.begin(), std::min(gradient.size(), result.size()), result.data());
      });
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
  } catch (const NotConverged& error) {
    raise("NotConverged", error);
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
  bind_design(module);
}
