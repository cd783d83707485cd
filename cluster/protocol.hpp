#pragma once

#include "app/job.hpp"
#include "app/outcome.hpp"
#include "cluster/post.hpp"
#include "io/archive.hpp"

// What the letters hold. Each starts with its kind, and the comments list what follows.
//
// The main thread of every rank is a Server, which carries out orders. A thread of rank 0, the Dispatcher,
// gives each job some idle ranks. A thread of the first of them is the job's Driver, which writes the files.
namespace oth::mpi {

enum class Order {
  /// From the dispatcher: an ExitStatus; and a JobOrder, the first group's ranks and the number of slabs.
  quit,
  drive,
  /// From a driver: a JobOrder and the group's ranks. Then the calls of Group, and `close`.
  open,
  claim_device,
  rasterise,
  geometry,
  materials,
  begin,
  read_field,
  write_field,
  solve,
  analyse,
  near_field,
  variation,
  eigenmodes,
  usage,
  profile,
  close,
  /// Followed by one of the orders from `open` on, which is for the coarser mesh of a check.
  for_partner,
};

/// From a server to its driver. Every order ends in an answer or a failure from each rank that got it.
enum class Reply { answer, failure, progress, note };

/// From a driver to the dispatcher.
enum class News {
  /// A Console::Level and the text.
  text,
  /// How many. Topic::idle_ranks brings them, or none.
  wants_ranks,
  /// RunResults' warnings, frequencies, complete, fit, accuracy and eigenmodes.
  results,
  /// The Outcome, and whether ranks are left waiting for one that failed.
  ended,
};

/// Takes the values of a letter in turn.
class Reader {
 public:
  /// The letter must outlive it.
  explicit Reader(const Letter& letter) : archive_{{letter.bytes}} {}

  template <class T>
  T next() {
    T value{};
    archive_(value);
    return value;
  }

 private:
  Archive<Unpacker> archive_;
};

/// For a deck that rank 0 has read already, so that a failure must be this rank's own.
Job read_job_again(const JobOrder& order, const Options& options, int rank);

}  // namespace oth::mpi

// Archive finds these through the namespace of its own type.
namespace oth {

void members(auto& archive, Is<deck::Parameter> auto& parameter) {
  auto& [name, value, unit, imaginary] = parameter;
  archive(name, value, unit, imaginary);
}

void members(auto& archive, Is<deck::MeshAxis> auto& axis) { archive(axis.lines, axis.cells); }

void members(auto& archive, Is<JobOrder> auto& order) {
  auto& [deck, study_point, folder, text, digest, stored_mesh, stored_radii, stored_accuracy, refinement,
         partner, eigenmode_band] = order;
  archive(deck, study_point, folder, text, digest, stored_mesh, stored_radii, stored_accuracy, refinement,
          partner, eigenmode_band);
}

void members(auto& archive, Is<Outcome> auto& outcome) {
  auto& [status, message, seconds] = outcome;
  archive(status, message, seconds);
}

void members(auto& archive, Is<MeshedMaterial> auto& meshed) {
  auto& [material, metal, faces, wires] = meshed;
  archive(material, metal, faces, wires);
}

void members(auto& archive, Is<MeshedElement> auto& element) {
  auto& [kind, name, extent, is_line] = element;
  archive(kind, name, extent, is_line);
}

void members(auto& archive, Is<ModePicture> auto& picture) {
  auto& [port, hz, index, axes, columns, rows, e, outlines] = picture;
  archive(port, hz, index, axes, columns, rows, e, outlines);
}

void members(auto& archive, Is<MeshedGeometry> auto& geometry) {
  auto& [materials, elements, thin_wires, modes] = geometry;
  archive(materials, elements, thin_wires, modes);
}

void members(auto& archive, Is<FrequencyResults> auto& frequency) {
  auto& [hz, modes, zin, s, point_s, coupling, solves, warnings, faults] = frequency;
  archive(hz, modes, zin, s, point_s, coupling, solves, warnings, faults);
}

}  // namespace oth
