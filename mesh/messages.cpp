#include "mesh/messages.hpp"

#include <charconv>

namespace oth::model {
namespace {

constexpr int kept_of_each_kind = 8;

}  // namespace

std::string number_text(double value, int digits) {
  std::array<char, 32> text{};
  const auto end = std::to_chars(text.begin(), text.end(), value + 0.0, std::chars_format::general, digits);
  return {text.data(), end.ptr};
}

std::string frequency_text(double hz) {
  constexpr std::array units{" Hz", " kHz", " MHz", " GHz", " THz"};
  std::size_t unit = 0;
  for (; hz >= 1000 && unit + 1 < units.size(); ++unit) hz /= 1000;
  return number_text(hz, 6) + units[unit];
}

std::string axis_name(int axis) { return {static_cast<char>('x' + axis)}; }

std::string face_name(int axis, int end) { return axis_name(axis) + (end == 0 ? "min" : "max"); }

std::string quoted_name(const std::string& name) { return '\'' + name + '\''; }

void Messages::warn(const std::string& kind, const deck::Location& where, const std::string& text) {
  // The copies of a body all say the same.
  std::string warning = deck::located(where, text);
  if (!said_.insert(warning).second) return;
  if (++counts_[kind] <= kept_of_each_kind) kept_.push_back(std::move(warning));
}

std::vector<std::string> Messages::warnings() const {
  std::vector<std::string> all = kept_;
  for (const auto& [kind, count] : counts_) {
    if (count <= kept_of_each_kind) continue;
    all.push_back(std::to_string(count - kept_of_each_kind) + " more warnings of " + kind + " are not shown");
  }
  return all;
}

std::string Messages::length(double metres) const {
  return number_text(metres / unit_.metres, 6) + ' ' + unit_.name;
}

std::string Messages::point(const Vec3& at) const {
  const auto number = [&](int axis) { return number_text(at[axis] / unit_.metres, 6); };
  return '[' + number(0) + ", " + number(1) + ", " + number(2) + "] " + unit_.name;
}

std::string Messages::bounds(const Bounds& bounds) const {
  return point(bounds.low) + " to " + point(bounds.high);
}

int Snapper::node(int axis, double position) {
  const int nearest = mesh_.nearest_node(axis, position);
  if (position > mesh_.lines[axis].front() && position < mesh_.lines[axis].back()) {
    record(axis, position, nearest);
  }
  return nearest;
}

void Snapper::record(int axis, double from, int node) {
  const double to = mesh_.node(axis, node);
  const double cells = std::abs(to - from) / mesh_.width_at(axis, from);
  if (cells <= largest_in_cells_) return;
  largest_in_cells_ = cells;
  axis_ = axis;
  from_ = from;
  to_ = to;
}

void Snapper::report(Messages& messages, const deck::Location& where, const std::string& subject) const {
  if (largest_in_cells_ <= 0.01) return;
  messages.warn("snapping", where,
                subject + " was snapped to the mesh: " + axis_name(axis_) + " = " + messages.length(from_) +
                    " moved to " + messages.length(to_) + ", by " + messages.length(std::abs(to_ - from_)) +
                    ". Put a mesh line there to keep it in place");
}

}  // namespace oth::model
