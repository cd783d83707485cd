#include "io/fields_file.hpp"

#include <algorithm>
#include <optional>

#include "hdf5/object.hpp"
#include "io/atomic_file.hpp"
#include "io/currents_file.hpp"
#include "io/fields_xdmf.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

Hdf5Object::Failure failure_to(const char* action, const std::filesystem::path& file) {
  return [=] { throw_file_error(action, file); };
}

constexpr int fields_format = 1;
constexpr const char* part_names[] = {"E_re", "E_im", "H_re", "H_im"};
constexpr std::string_view volume_prefix = "oth.volume.";

Hdf5Object::Shape shape_of(const Box& nodes) {
  return {std::size_t(nodes.size(2)), std::size_t(nodes.size(1)), std::size_t(nodes.size(0))};
}

/// Calls `work` on a few planes of constant z at a time, so that no whole volume is ever on the host.
void for_each_chunk(const Box& nodes, const std::function<void(const Box& chunk, int first_plane)>& work) {
  constexpr Index chunk_nodes = 1 << 19;
  const int planes = std::max<Index>(1, chunk_nodes / (Index{nodes.size(0)} * nodes.size(1)));
  for (Box chunk = nodes; chunk.low[2] < nodes.high[2]; chunk.low[2] += planes) {
    chunk.high[2] = std::min(chunk.low[2] + planes, nodes.high[2]);
    work(chunk, chunk.low[2] - nodes.low[2]);
  }
}

void write_header(const Hdf5Object& file, const Model& model) {
  file.set_attribute("format", fields_format);
  file.set_attribute("version", program_version());
  file.set_attribute("title", model.description().title);
  file.set_attribute("convention", "exp(+jwt), peak phasors at mesh nodes, indexed [z][y][x][component]");
}

void write_coordinates(const Hdf5Object& file, const Model& model, const FieldRegion& region) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto lines = std::span(model.lines(axis)).subspan(region.nodes.low[axis], region.nodes.size(axis));
    const Hdf5Object dataset =
        file.create_dataset<double>(region.name + "/" + "xyz" [axis], { lines.size() });
    dataset.write_rows(lines);
    dataset.set_attribute("units", "m");
  }
}

void write_materials(const Hdf5Object& file, const FieldRegion& region,
                     const FieldsFile::MaterialsInBox& materials_in) {
  const Hdf5Object dataset = file.create_dataset<int>(region.name + "/material", shape_of(region.nodes));
  for_each_chunk(region.nodes, [&](const Box& chunk, int first_plane) {
    dataset.write_rows<int>(materials_in(chunk), first_plane);
  });
}

/// The datasets of one solve in one region. XDMF has no complex numbers, so the parts lie apart.
class SolveGroup {
 public:
  SolveGroup(const Hdf5Object& file, const std::string& path, const Model& model, const SolveKey& key,
             const Box& nodes) {
    const Hdf5Object group = file.create_group(path);
    group.set_attribute("hz", key.hz);
    group.set_attribute("source", model.source_name(key.source));
    Hdf5Object::Shape shape = shape_of(nodes);
    if (model.description().outputs.sar)
      sar_.emplace(group.create_dataset<double>("SAR", shape)).set_attribute("units", "W/kg");
    shape.push_back(3);
    for (const char* name : part_names) {
      parts_.push_back(group.create_dataset<double>(name, shape));
      parts_.back().set_attribute("units", name[0] == 'E' ? "V/m" : "A/m");
    }
  }

  void write(const NearField& field, int first_plane = 0) const {
    if (sar_) sar_->write_rows<double>(field.sar, first_plane);
    std::vector<double> values(3 * field.e.size());
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      double* next = values.data();
      for (const Phasor3& vector : part < 2 ? field.e : field.h) {
        for (const Phasor& value : vector) *next++ = part % 2 == 0 ? value.real() : value.imag();
      }
      parts_[part].write_rows<double>(values, first_plane);
    }
  }

  /// H5Ocopy would do, but it crashes when the disk is full.
  void copy(const Hdf5Object& file, const std::string& path, const Box& nodes) const {
    std::vector<double> values;
    const auto copy_into = [&](const Hdf5Object& target, const char* name, int per_node) {
      const Hdf5Object source = file.open_dataset(path + "/" + name);
      for_each_chunk(nodes, [&](const Box& chunk, int first_plane) {
        values.resize(per_node * chunk.sites());
        source.read_rows(values, first_plane);
        target.write_rows<double>(values, first_plane);
      });
    };
    for (std::size_t part = 0; part < parts_.size(); ++part) copy_into(parts_[part], part_names[part], 3);
    if (sar_) copy_into(*sar_, "SAR", 1);
  }

 private:
  std::vector<Hdf5Object> parts_;
  std::optional<Hdf5Object> sar_;
};

}  // namespace

FieldsFile::FieldsFile(OwnFiles& files, const Model& model)
    : files_(files), model_(model), frequencies_(model.description().all_frequencies()) {}

bool FieldsFile::wants_volume(double hz) const {
  return model_.description().outputs.volume && model_.description().wants_fields_at(hz);
}

std::string FieldsFile::solve_path(const SolveKey& key) const {
  if (const int mode = key.source - model_.first_eigenmode(); mode >= 0)
    return fmt::format("mode_{}", mode + 1);
  return fmt::format("frequency_{}/source_{}",
                     std::ranges::lower_bound(frequencies_, key.hz) - frequencies_.begin() + 1,
                     key.source + 1);
}

std::string FieldsFile::solve_label(const SolveKey& key) const {
  std::string label = solve_path(key);
  std::ranges::replace(label, '/', '.');
  return label;
}

std::filesystem::path FieldsFile::volume_file(const SolveKey& key) const {
  return files_.folder() / fmt::format("{}{}.h5", volume_prefix, solve_label(key));
}

void FieldsFile::save_volume(const SolveKey& key, const FieldInBox& field_in) const {
  const Hdf5Lock lock;
  const PendingFile pending(volume_file(key));
  Hdf5Object file = Hdf5Object::create_file(pending.path(), failure_to("write", volume_file(key)));
  {
    const Box nodes = all_nodes(model_);
    write_header(file, model_);
    write_coordinates(file, model_, {"volume", nodes});
    const SolveGroup group(file, "volume/" + solve_path(key), model_, key, nodes);
    for_each_chunk(nodes,
                   [&](const Box& chunk, int first_plane) { group.write(field_in(chunk), first_plane); });
  }
  file.close();
  pending.commit();
}

bool FieldsFile::has_volume(const SolveKey& key) const {
  if (exists(volume_file(key))) return true;
  const auto whole = files_.folder() / "fields.h5";
  const Hdf5Lock lock;
  return exists(whole) &&
         Hdf5Object::open_file(whole, failure_to("read", whole)).contains("volume/" + solve_path(key));
}

void FieldsFile::discard_volumes(const std::filesystem::path& folder) {
  for (const char* kind : {"frequency_", "mode_"})
    remove_with_prefix(folder, std::string(volume_prefix) + kind);
}

void FieldsFile::write(const RunResults& run, const MaterialsInBox& materials_in) const {
  const Hdf5Lock lock;
  const auto path = files_.folder() / "fields.h5";
  const PendingFile pending(path);
  Hdf5Object file = Hdf5Object::create_file(pending.path(), failure_to("write", path));
  write_header(file, model_);
  std::vector<std::string> materials;
  for (const deck::Material& material : model_.description().materials) materials.push_back(material.name);
  file.set_names("material_names", materials);

  std::vector<FieldRegion> regions{{"mesh", all_nodes(model_)}};
  CurrentGroups currents;
  // Enters a solve in a region, and returns the path of its group.
  const auto enter = [&](const std::string& name, const Box& nodes, const SolveKey& key) {
    auto region = std::ranges::find(regions, name, &FieldRegion::name);
    if (region == regions.end()) region = regions.insert(region, {name, nodes});
    return name + "/" + region->solves[key.hz].emplace_back(solve_path(key));
  };
  const auto write_each = [&](const char* kind, const std::vector<NearField>& fields, const SolveKey& key) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string group = enter(fmt::format("{}_{}", kind, i + 1), fields[i].nodes, key);
      SolveGroup(file, group, model_, key, fields[i].nodes).write(fields[i]);
    }
  };
  const auto write_solve = [&](const SolveResults& solve, const SolveKey& key, bool with_volume) {
    write_each("plane", solve.planes, key);
    write_each("line", solve.lines, key);
    currents.write(file, solve.currents, solve_path(key), key.hz, model_.source_name(key.source));
    if (!with_volume) return;
    const Box nodes = all_nodes(model_);
    const std::string group = enter("volume", nodes, key);
    const auto source = exists(volume_file(key)) ? volume_file(key) : path;
    SolveGroup(file, group, model_, key, nodes)
        .copy(Hdf5Object::open_file(source, failure_to("read", source)), group, nodes);
  };
  for (const FrequencyResults& frequency : run.frequencies) {
    for (SolveKey key{frequency.hz, 0}; key.source < std::ssize(frequency.solves); ++key.source)
      write_solve(frequency.solves[key.source], key, wants_volume(key.hz));
  }
  for (int source = model_.first_eigenmode(); const Eigenmode& mode : run.modes())
    write_solve(mode.field, {mode.hz, source++}, model_.description().outputs.volume);
  for (const FieldRegion& region : regions) {
    write_coordinates(file, model_, region);
    if (!region.solves.empty()) write_materials(file, region, materials_in);
  }
  file.close();
  files_.commit(pending);
  files_.write("fields.xdmf",
               {xdmf_text(regions, model_.description().outputs.sar.has_value(), currents.regions())});
}

}  // namespace oth
