#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "deck/imports.hpp"
#include "hdf5/object.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"

namespace oth::deck {
namespace {

/// More distinct values than this are rounded, since each becomes a material.
constexpr std::size_t most_exact_values = 4096;

Hdf5Object open_for_reading(const std::string& file, const Location& where) {
  return Hdf5Object::open_file(file, [=] {
    if (std::error_code error; !std::filesystem::exists(file, error))
      throw DeckError(where, "cannot read '" + file + "': No such file or directory");
    throw DeckError(where, "'" + file + "' cannot be opened as an HDF5 file");
  });
}

std::vector<std::string> top_names(hid_t file) {
  H5G_info_t group{};
  H5Gget_info(file, &group);
  std::vector<std::string> names;
  for (hsize_t i = 0; i < std::min<hsize_t>(group.nlinks, 100); ++i) {
    std::array<char, 64> name{};
    H5Lget_name_by_idx(file, ".", H5_INDEX_NAME, H5_ITER_INC, i, name.data(), name.size(), H5P_DEFAULT);
    names.push_back(ascii_only(name.data()));
  }
  return names;
}

/// Rounds to a grid whose step is at most 2 voxel_rounding times the value's size.
std::complex<double> coarsened(std::complex<double> value) {
  const auto round = [](double part) {
    if (!std::isnormal(part * voxel_rounding)) return 0.0;
    const double step = std::ldexp(1.0, std::ilogb(part * 2 * voxel_rounding));
    return std::round(part / step) * step;
  };
  return {round(value.real()), round(value.imag())};
}

struct VoxelHash {
  std::size_t operator()(std::complex<double> value) const {
    return 3 * std::hash<double>()(value.real()) + std::hash<double>()(value.imag());
  }
};

using VoxelIndex = std::array<hsize_t, 3>;

/// Whole planes if they fit, else whole rows, else part of a row. Blocks are large because a compressed chunk
/// is unpacked for every read that touches it.
VoxelIndex block_at(const VoxelIndex& start, const VoxelIndex& shape) {
  VoxelIndex count{};
  hsize_t room = 1 << 22;
  for (int rank = 2; rank >= 0; --rank) {
    count[rank] = std::clamp<hsize_t>(room, 1, shape[rank] - start[rank]);
    room /= shape[rank];
  }
  return count;
}

/// To the voxel after a block.
void advance(VoxelIndex& start, const VoxelIndex& count, const VoxelIndex& shape) {
  for (int rank = 2; rank >= 0; --rank) {
    start[rank] += count[rank];
    if (rank == 0 || start[rank] < shape[rank]) return;
    start[rank] = 0;
  }
}

class VoxelReader {
 public:
  VoxelReader(const std::string& file, const std::string& dataset, const Location& where)
      : subject_("the dataset " + in_quotes(dataset) + " of '" + file + "'"),
        where_(where),
        file_(open_for_reading(file, where)),
        dataset_(open_dataset(dataset)) {}

  VoxelValues read() const {
    std::optional<VoxelValues> exact = labelled(false);
    return exact ? std::move(*exact) : *labelled(true);
  }

 private:
  [[noreturn]] void fail(const std::string& fault, const std::string& remedy = {}) const {
    throw DeckError(where_, subject_ + " " + fault, remedy);
  }

  Hdf5Object open_dataset(const std::string& dataset) const {
    if (const hid_t id = H5Dopen2(file_.id(), dataset.c_str(), H5P_DEFAULT); id >= 0) return file_.adopt(id);
    if (file_.contains(dataset)) {
      fail(
          "is not a dataset that HDF5 " + std::to_string(H5_VERS_MAJOR) + "." +
              std::to_string(H5_VERS_MINOR) + " can open",
          "If it holds the native complex type of HDF5 2, store a compound of r and i instead, as h5py does");
    }
    const std::vector<std::string> names = top_names(file_.id());
    fail("does not exist", suggest(dataset, std::vector<std::string_view>(names.begin(), names.end())));
  }

  VoxelIndex shape() const {
    const Hdf5Object space = file_.adopt(H5Dget_space(dataset_.id()));
    const int rank = H5Sget_simple_extent_ndims(space.id());
    if (rank != 3)
      fail("has " + std::to_string(rank) + " dimensions, not 3",
           "Index it [z][y][x], with length 1 where it is flat");
    VoxelIndex sizes{};
    H5Sget_simple_extent_dims(space.id(), sizes.data(), nullptr);
    const double total = static_cast<double>(sizes[0]) * sizes[1] * sizes[2];
    if (total == 0) fail("is empty");
    limits::check(static_cast<std::int64_t>(std::min(total, 1e18)), limits::voxels, "voxels", where_);
    return sizes;
  }

  /// One number, or two for a complex one: HDF5 2's own type, or a compound with the names that h5py or
  /// MATLAB give its parts.
  Hdf5Object memory_type() const {
    const Hdf5Object stored = file_.adopt(H5Dget_type(dataset_.id()));
    const H5T_class_t kind = H5Tget_class(stored.id());
    if (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM)
      return file_.adopt(H5Tcopy(H5T_NATIVE_DOUBLE));
#if H5_VERS_MAJOR >= 2
    if (kind == H5T_COMPLEX) return file_.adopt(H5Tcomplex_create(H5T_NATIVE_DOUBLE));
#endif
    // HDF5 would convert some others to a real number, and drop the rest without a word.
    if (kind != H5T_COMPOUND) fail("holds neither real nor complex numbers");
    for (const auto& [real, imaginary] :
         {std::pair("r", "i"), std::pair("real", "imag"), std::pair("re", "im")}) {
      if (H5Tget_member_index(stored.id(), real) < 0 || H5Tget_member_index(stored.id(), imaginary) < 0)
        continue;
      // In the file's own precision, since HDF5 converts a compound slowly.
      const hid_t part = H5Tget_size(stored.id()) == 2 * sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
      Hdf5Object type = file_.adopt(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part)));
      H5Tinsert(type.id(), real, 0, part);
      H5Tinsert(type.id(), imaginary, H5Tget_size(part), part);
      return type;
    }
    fail("is a compound whose parts are not named r and i");
  }

  /// Nothing if, without rounding, there are too many values.
  std::optional<VoxelValues> labelled(bool rounding) const {
    const auto [nz, ny, nx] = shape();
    const Hdf5Object type = memory_type();
    const std::size_t parts = H5Tget_class(type.id()) == H5T_FLOAT ? 1 : 2;
    const bool single = H5Tget_size(type.id()) == parts * sizeof(float);
    VoxelValues voxels{.array = {.count = {static_cast<int>(nx), static_cast<int>(ny), static_cast<int>(nz)}},
                       .rounded = rounding};
    voxels.array.labels.reserve(nx * ny * nz);
    std::unordered_map<std::complex<double>, int, VoxelHash> labels;
    auto last = labels.end();
    for (VoxelIndex start{}, count{}; start[0] < nz; advance(start, count, {nz, ny, nx})) {
      count = block_at(start, {nz, ny, nx});
      const std::vector<double> block =
          single ? read_block<float>(start, count, type.id()) : read_block<double>(start, count, type.id());
      for (std::size_t i = 0; i < block.size(); i += parts) {
        std::complex<double> value(block[i] + 0.0, parts == 2 ? block[i + 1] + 0.0 : 0);
        if (!std::isfinite(std::norm(value))) fail("holds a value that is not finite");
        if (rounding) value = coarsened(value);
        if (last == labels.end() || last->first != value)
          last = labels.try_emplace(value, labels.size()).first;
        if (labels.size() > voxels.values.size()) voxels.values.push_back(value);
        if (!rounding && labels.size() > most_exact_values) return std::nullopt;
        if (labels.size() > limits::materials)
          fail("has more different values than the limit of " + std::to_string(limits::materials));
        voxels.array.labels.push_back(last->second);
      }
    }
    return voxels;
  }

  template <class Part>
  std::vector<double> read_block(const VoxelIndex& start, const VoxelIndex& count, hid_t type) const {
    const Hdf5Object stored = file_.adopt(H5Dget_space(dataset_.id()));
    const Hdf5Object wanted = file_.space({count.begin(), count.end()});
    H5Sselect_hyperslab(stored.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
    std::vector<Part> block(count[0] * count[1] * count[2] * H5Tget_size(type) / sizeof(Part));
    if (H5Dread(dataset_.id(), type, wanted.id(), stored.id(), H5P_DEFAULT, block.data()) < 0) {
      fail("cannot be read as numbers", "Store it uncompressed or with gzip");
    }
    return {block.begin(), block.end()};
  }

  std::string subject_;
  Location where_;
  Hdf5Lock lock_;
  Hdf5Object file_;
  Hdf5Object dataset_;
};

}  // namespace

VoxelValues read_voxels(const std::string& file, const std::string& dataset, const Location& named_at) {
  return VoxelReader(file, dataset, named_at).read();
}

}  // namespace oth::deck
