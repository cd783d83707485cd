#include "tests/laws/sketch.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "text/constants.hpp"

namespace oth::test {
namespace {

using deck::Vec3;
using Kind = Sketch::Kind;
using Node = std::array<int, 3>;

/// Draws in the model's own axes, in millimetres, and writes through the frame. No draw depends on the frame.
/// Layers and guides lie along the model's z.
class Sketcher {
 public:
  Sketcher(int seed, const Frame& frame)
      : random_(seed), frame_(frame), sketch_{.kind = static_cast<Kind>(seed % Sketch::kinds)} {}

  Sketch draw() {
    sketch_.lossless = one_in(2);
    radiates_ = is(Kind::scatterer) || ((is(Kind::lumped_ports) || is(Kind::current)) && one_in(3));
    const bool thick_pml = is(Kind::wave_ports) || is(Kind::periodic_cell);
    text_ = fmt::format("units: mm\npml: {{cells: {}}}\nfrequency: {}\n", thick_pml ? 8 : 3, frequency());
    large_ = !radiates_ && !is(Kind::wave_ports) && one_in(10);
    draw_mesh();
    draw_boundaries();
    text_ += R"(materials:
  glass: {eps: 3.7}
  ceramic: {eps: 9.1}
  magnet: {eps: 1.6, mu: 2.3}
  tissue: {eps: 12, sigma: 1.5}
  plasma: {eps: -6-1j}
  ferrite: {eps: 2, mu: 2.5-0.5j}
  copper: {sigma: 5.8e7}
geometry:
)";
    draw_layers();
    for (int count = between(1, 3); count > 0; --count) one_in(3) ? draw_thin_metal() : draw_solid();
    if (is(Kind::lumped_ports)) draw_lumped_ports();
    if (is(Kind::wave_ports)) draw_wave_ports();
    if (is(Kind::scatterer) || is(Kind::periodic_cell)) draw_plane_wave();
    draw_outputs();
    return sketch_;
  }

 private:
  // The distributions of <random> differ between libraries, and the engine does not. Arguments are evaluated
  // in any order, so no call has two that draw.
  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  double uniform(double low, double high) { return low + (high - low) * between(0, 99'990) / 99'991; }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  Vec3 any_vector() { return {uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)}; }

  bool is(Kind kind) const { return sketch_.kind == kind; }
  int cells(int axis) const { return static_cast<int>(lines_[axis].size()) - 1; }
  Vec3 position(const Node& node) const {
    return {lines_[0][node[0]], lines_[1][node[1]], lines_[2][node[2]]};
  }
  std::string corners_text(const Vec3& from, const Vec3& to) const {
    return "from: " + frame_.point_text(from) + ", to: " + frame_.point_text(to);
  }

  std::string frequency() {
    if (is(Kind::wave_ports)) return pick({"13 GHz", "15 GHz"});
    return radiates_ ? pick({"7 GHz", "11 GHz"}) : pick({"1 GHz", "4 GHz", "8 GHz"});
  }

  void draw_mesh() {
    even_ = one_in(2);
    text_ += one_in(8) ? "mesh:\n  smoothing: false\n" : "mesh:\n";
    for (int axis = 0; axis < 3; ++axis) {
      const bool along_stack = axis == 2 && (is(Kind::wave_ports) || is(Kind::periodic_cell));
      // Three cells leave room for the surface of a far field.
      margins_[axis] = radiates_ ? 3 : along_stack ? 2 : 0;
      int count = margins_[axis] > 0 ? 2 * margins_[axis] + between(2, 3) : between(4, 6);
      if (large_) count += 6;
      if (is(Kind::wave_ports) && axis < 2) count = axis == 0 ? 7 : 3;
      std::vector<double>& lines = lines_[axis] = {-1.0 * count};
      while (cells(axis) < count) lines.push_back(lines.back() + (even_ ? 2 : uniform(1.7, 2.4)));
      std::string list;
      for (int i = 0; i <= count; ++i)
        list += fmt::format("{}{:.12g}", i ? ", " : "",
                            frame_.position(axis, lines[frame_.signs[axis] > 0 ? i : count - i]));
      text_ += fmt::format("  {}: {{lines: [{}]}}\n", frame_.axis_name(axis), list);
    }
  }

  std::array<std::string, 2> draw_ends(int axis) {
    if (is(Kind::wave_ports)) return {axis == 2 ? "pml" : "pec", axis == 2 ? "pml" : "pec"};
    if (is(Kind::periodic_cell) && axis < 2) return {"periodic", "periodic"};
    if (radiates_ || is(Kind::periodic_cell)) {
      const std::string open = is(Kind::periodic_cell) ? "pml" : pick({"pml", "mur", "mur"});
      return {axis == 2 && one_in(4) ? "pec" : open, open};
    }
    if (one_in(8)) return {"periodic", "periodic"};
    if (sketch_.closed) return {pick({"pec", "pmc"}), pick({"pec", "pmc"})};
    return {pick({"pml", "mur", "mur", "pec", "pmc"}), pick({"pml", "mur", "mur"})};
  }

  void draw_boundaries() {
    sketch_.closed = !radiates_ && (is(Kind::lumped_ports) || is(Kind::current)) && one_in(4);
    text_ += "boundary:\n";
    for (int axis = 0; axis < 3; ++axis) {
      const std::array<std::string, 2> ends = draw_ends(axis);
      for (int end = 0; end < 2; ++end) text_ += "  " + frame_.face_name(axis, end) + ": " + ends[end] + "\n";
    }
  }

  /// On a line, or up to a third of a cell from it towards the middle of the mesh.
  double near_line(int axis, int line) {
    const double off = one_in(2) ? 0 : uniform(0.1, 0.6);
    return lines_[axis][line] + (2 * line < cells(axis) ? off : -off);
  }

  /// Two nodes inside the margins, the second higher on every axis.
  std::array<Node, 2> node_box() {
    std::array<Node, 2> box{};
    for (int axis = 0; axis < 3; ++axis) {
      const int last = cells(axis) - margins_[axis];
      box[0][axis] = between(margins_[axis], last - 1);
      box[1][axis] = between(box[0][axis] + 1, std::min(box[0][axis] + 3, last));
    }
    return box;
  }

  std::array<Vec3, 2> rough_box() {
    const std::array<Node, 2> nodes = node_box();
    std::array<Vec3, 2> box{};
    for (int corner = 0; corner < 6; ++corner)
      box[corner / 3][corner % 3] = near_line(corner % 3, nodes[corner / 3][corner % 3]);
    return box;
  }

  Vec3 inner_point() {
    Vec3 point{};
    for (int axis = 0; axis < 3; ++axis)
      point[axis] =
          uniform(lines_[axis][margins_[axis]] + 0.2, lines_[axis][cells(axis) - margins_[axis]] - 0.2);
    return point;
  }

  std::string dielectric() {
    return sketch_.lossless ? pick({"glass", "ceramic", "magnet"})
                            : pick({"glass", "magnet", "tissue", "ferrite"});
  }
  std::string metal() { return sketch_.lossless ? "pec" : pick({"pec", "copper"}); }
  void add_body(const std::string& material, const std::string& shape) {
    text_ += "  - {material: " + material + ", " + shape + "}\n";
  }

  void draw_layers() {
    if (is(Kind::wave_ports)) {
      // A microstrip line, in place of the empty guide.
      if (one_in(2)) return;
      const double top = lines_[1][1];
      add_body("glass", "layer: {" + frame_.axis_name(1) + ": " + frame_.range_text(1, -HUGE_VAL, top) + "}");
      add_body("pec", "box: {" +
                          corners_text({lines_[0][2], top, lines_[2].front()},
                                       {lines_[0][4], top, lines_[2].back()}) +
                          "}");
      return;
    }
    if (!one_in(radiates_ ? 4 : 2)) return;
    const int top = between(2, cells(2) - 2);
    const double from = one_in(2) ? -HUGE_VAL : near_line(2, between(1, top - 1)), to = near_line(2, top);
    add_body(dielectric(), "layer: {" + frame_.axis_name(2) + ": " + frame_.range_text(2, from, to) + "}");
  }

  void draw_solid() {
    const std::string material = one_in(large_ ? 2 : 4)           ? metal()
                                 : !sketch_.lossless && one_in(6) ? "plasma"
                                                                  : dielectric();
    const int shape = between(large_ ? 2 : 0, 5);
    if (shape < 3) {
      const auto [from, to] = rough_box();
      return add_body(material, "box: {" + corners_text(from, to) + "}");
    }
    const Vec3 centre = inner_point();
    Vec3 radii{uniform(1.8, 3), uniform(1.8, 3), uniform(1.8, 3)};
    for (double& radius : radii) radius *= large_ ? 3 : 1;
    Vec3 middle{};
    for (int axis = 0; axis < 3; ++axis) {
      const double low = lines_[axis][margins_[axis]], high = lines_[axis][cells(axis) - margins_[axis]];
      radii[axis] = std::min(radii[axis], 0.49 * (high - low));
      middle[axis] = std::clamp(centre[axis], low + 1.01 * radii[axis], high - 1.01 * radii[axis]);
    }
    const auto at = [&](const Vec3& part) {
      return Vec3{middle[0] + part[0] * radii[0], middle[1] + part[1] * radii[1],
                  middle[2] + part[2] * radii[2]};
    };
    if (shape == 3) {
      add_body(material, "sphere: {center: " + frame_.point_text(middle) +
                             ", radius: " + list_text(Frame{frame_.axes}.vector(radii)) + "}");
    } else if (shape == 4) {
      const std::string polygon = frame_.pair_text(1, at({-0.97, 0, -0.93})) + ", " +
                                  frame_.pair_text(1, at({0.99, 0, -0.71})) + ", " +
                                  frame_.pair_text(1, at({uniform(-1, 1), 0, 0.98}));
      add_body(material, "prism: {axis: " + frame_.axis_name(1) +
                             ", range: " + frame_.range_text(1, middle[1] - radii[1], middle[1] + radii[1]) +
                             ", polygon: [" + polygon + "]}");
    } else {
      add_body(dielectric(), "cylinder: {" + corners_text(at({-0.3, 0.1, -0.7}), at({0.2, -0.3, 0.7})) +
                                 ", radius: [1.1, 0.8]}");
    }
  }

  void draw_thin_metal() {
    const std::array<Node, 2> nodes = node_box();
    const int axis = between(0, 2);
    Vec3 from = position(nodes[0]), to = position(nodes[1]);
    if (one_in(2)) {
      to[axis] = from[axis];
      return add_body(metal(), "box: {" + corners_text(from, to) + "}");
    }
    Vec3 bend = from;
    bend[axis] = to[axis];
    // A slanted wire is a thin one. On an even mesh it may be equally near to two nodes of the metal that it
    // touches, and it is tied to none beyond a periodic end.
    const int across = (axis + 1) % 3;
    if (even_ || text_.find("periodic") != std::string::npos) to[across] = from[across];
    add_body("pec", "wire: {points: [" + frame_.point_text(from) + ", " + frame_.point_text(bend) + ", " +
                        frame_.point_text(to) + "]}");
  }

  /// A line or a rectangle of one or two cells each way, in one plane across x, with a wire at each end.
  std::string draw_gap(int plane) {
    const int axis = between(1, 2), across = 3 - axis;
    Node from{plane}, to{plane};
    for (const int along : {axis, across}) {
      const int room = std::max(margins_[along], 1), length = between(along == axis, 2);
      from[along] = between(room, cells(along) - room - length);
      to[along] = from[along] + length;
    }
    for (const int end : {from[axis], to[axis]}) {
      Node first = from, last = to;
      first[axis] = last[axis] = end;
      if (from[across] == to[across]) ++last[across];
      add_body("pec", "wire: {points: [" + frame_.point_text(position(first)) + ", " +
                          frame_.point_text(position(last)) + "]}");
    }
    return corners_text(position(from), position(to)) + ", direction: " + frame_.direction_name(axis, 1);
  }

  void draw_lumped_ports() {
    const int first = std::max(margins_[0], 1);
    const std::string one = draw_gap(first), other = draw_gap(cells(0) - first);
    const std::string load = one_in(2) ? draw_gap(first + 1) : "";
    text_ += "ports:\n  - {" + one + "}\n  - {" + other + ", impedance: " + pick({"50", "200"}) + "}\n";
    if (load.empty()) return;
    text_ += "loads: [{" + load + ", " +
             (sketch_.lossless ? pick({"l: 2 nH", "c: 0.3 pF"}) : "r: 70, l: 1 nH") + "}]\n";
  }

  void draw_wave_ports() {
    text_ += "ports:\n";
    for (const int plane : {0, cells(2)}) {
      text_ += "  - {type: wave, " +
               corners_text(position({0, 0, plane}), position({cells(0), cells(1), plane})) +
               ", direction: " + frame_.direction_name(2, plane == 0 ? 1 : -1) + "}\n";
    }
  }

  /// From above. A deck cannot give a linear polarisation that is skew to its axes, so a skew wave is
  /// circular.
  void draw_plane_wave() {
    const double theta = uniform(5, 50) * deck::radians_per_degree,
                 phi = uniform(0, 360) * deck::radians_per_degree;
    const bool skew = one_in(2), first_kind = one_in(2);
    const Vec3 from{std::sin(theta) * (skew ? std::cos(phi) : 1), skew ? std::sin(theta) * std::sin(phi) : 0,
                    std::cos(theta)};
    // The plane of incidence holds the deck's z unless that is the model's y.
    const char* linear = first_kind == (frame_.axes[1] == 2) ? "theta" : "phi";
    const char* circular = first_kind == frame_.mirrors() ? "rhcp" : "lhcp";
    text_ += "plane_wave: {from: " + frame_.angles_text(from) +
             ", polarization: " + (skew ? circular : linear) + "}\n";
  }

  void draw_outputs() {
    const Vec3 probe = inner_point(), source = inner_point();
    const std::string pattern =
        radiates_ ? ", far_field: " + frame_.angles_text({uniform(-1, 1), uniform(-1, 1), 0.7}) : "";
    const auto with_probe = [&](const Vec3& at) {
      return text_ + "outputs: {probes: [" + frame_.point_text(at) + "]" + pattern + "}\n";
    };
    sketch_.deck = with_probe(probe);
    if (!is(Kind::current)) return;
    const auto current = [&](const Vec3& at, const Vec3& moment) {
      return "currents: [{at: " + frame_.point_text(at) + ", moment: " + list_text(moment) + "}]\n";
    };
    sketch_.moment = frame_.vector(any_vector());
    sketch_.reciprocal_moment = frame_.vector(any_vector());
    sketch_.deck += current(source, sketch_.moment);
    sketch_.reciprocal_deck = with_probe(source) + current(probe, sketch_.reciprocal_moment);
  }

  std::mt19937 random_;
  Frame frame_;
  Sketch sketch_;
  std::string text_;
  /// Whether it has a far field.
  bool radiates_ = false;
  /// Large enough that the staircase of a curved metal body is trimmed.
  bool large_ = false;
  bool even_ = false;
  std::array<std::vector<double>, 3> lines_;
  /// By axis: the cells at each end that hold nothing but layers.
  std::array<int, 3> margins_{};
};

}  // namespace

Sketch sketch_of(int seed, const Frame& frame) { return Sketcher(seed, frame).draw(); }

}  // namespace oth::test
