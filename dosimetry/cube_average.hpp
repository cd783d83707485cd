#pragma once

#include <array>
#include <optional>
#include <vector>

namespace oth::analysis {

struct Voxel {
  /// In W/kg.
  float sar = 0;
  /// The kilograms and the cubic metres of tissue in each cubic metre. Both are zero in the background.
  float density = 0;
  float fill = 0;
};

struct VoxelAxis {
  /// Between the voxels, rising.
  std::vector<double> lines;
  /// Of the model, at or beyond those. Past an end lies its mirror image, its next period, or background.
  std::array<double, 2> ends{};
  std::array<bool, 2> mirrors{};
  bool periodic = false;
  /// Whether tissue that reaches an end goes on, with a field that is not known.
  std::array<bool, 2> open{};
};

struct Cube {
  std::array<double, 3> centre{};
  double side = 0;
  double sar = 0;
  /// Whether it reaches into tissue beyond an open end, so that its `sar` is a guess.
  bool overhangs = false;
};

/// The peak of SAR over cubes of a given mass, by the two steps of IEC/IEEE 62704-1.
///
/// A cube that is centred on a voxel is valid if under a tenth of it is background, and each face meets
/// tissue. A voxel that lies wholly in no valid cube gets six more, with itself in the middle of a face.
/// Those count whose volume is within 5% of the smallest.
class CubeAverager {
 public:
  /// The voxels come with x fastest.
  CubeAverager(std::array<VoxelAxis, 3> axes, std::vector<Voxel> voxels);

  /// In kilograms, without the images.
  double mass() const { return sums_.back().mass; }
  /// Of the voxels that tissue fills by half or more, or else of all. Its `side` is zero.
  Cube local_peak() const;
  /// There is none if no cube can hold so much.
  std::optional<Cube> peak(double kilograms) const;

 private:
  using Place = std::array<int, 3>;
  using Corner = std::array<double, 3>;

  struct Contents {
    double heat = 0;
    double mass = 0;
    double volume = 0;

    void add(double weight, const Contents& other) {
      heat += weight * other.heat;
      mass += weight * other.mass;
      volume += weight * other.volume;
    }
    void operator+=(const Contents& other) { add(1, other); }
  };

  /// A cube of any side has its centre at `point`, moved by `lean` times that side.
  struct Anchor {
    Corner point{};
    Corner lean{};
  };

  struct Fitted {
    Cube cube;
    /// Of its tissue.
    double volume = 0;
  };

  std::size_t node_number(const Place& at) const;
  const Voxel& voxel(const Place& at) const;
  bool has_tissue_at(int axis, int end) const;
  bool overhangs(const Corner& centre, double side) const;
  Corner centre_of(const Place& at) const;
  template <class Visit>
  std::optional<Cube> highest(const Visit& cube_of) const;

  Contents within(const Corner& low, const Corner& high) const;
  /// The cube of that mass, unless its side would pass `longest`.
  std::optional<Fitted> fit(const Anchor& anchor, double kilograms, double guess, double longest) const;
  bool is_valid(const Fitted& fitted) const;
  void count_voxels_in(const Cube& cube, std::vector<int>& differences) const;
  std::optional<Cube> cube_on_face(const Place& at, double kilograms) const;

  std::array<VoxelAxis, 3> axes_;
  Place counts_{};
  std::vector<Voxel> voxels_;
  /// By node: all that lies below it on every axis. Within a voxel that is trilinear.
  std::vector<Contents> sums_;
  /// Of the lightest tissue.
  double least_density_;
};

}  // namespace oth::analysis
