#pragma once

#include <array>
#include <string>

#include "deck/geometry.hpp"

namespace oth::test {

/// Where a deck puts a model: the model's own axis a runs along axes[a], forwards or backwards, and its
/// origin lies at `shift`.
struct Frame {
  std::array<int, 3> axes{0, 1, 2};
  std::array<int, 3> signs{1, 1, 1};
  deck::Vec3 shift{};

  double position(int axis, double own) const { return signs[axis] * own + shift[axes[axis]]; }
  deck::Vec3 point(const deck::Vec3& own) const;
  deck::Vec3 vector(const deck::Vec3& own) const;
  /// Whether a left hand becomes a right one.
  bool mirrors() const;

  /// As a deck writes them, from the model's own.
  std::string axis_name(int axis) const { return {"xyz"[axes[axis]]}; }
  std::string direction_name(int axis, int sign) const;
  std::string face_name(int axis, int end) const;
  std::string point_text(const deck::Vec3& own) const;
  std::string range_text(int axis, double from, double to) const;
  /// The two coordinates across an axis.
  std::string pair_text(int axis, const deck::Vec3& own) const;
  std::string angles_text(const deck::Vec3& direction) const;
};

std::string list_text(const deck::Vec3& values);

}  // namespace oth::test
