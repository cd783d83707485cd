#include "wires/junctions.hpp"

#include <map>
#include <numbers>
#include <tuple>

#include "geometry/disjoint_sets.hpp"
#include "raster/slab.hpp"

namespace oth::model::wires {
namespace {

class Joiner {
 public:
  Joiner(const Mesh& mesh, std::vector<Run> runs)
      : mesh_(mesh), runs_(std::move(runs)), groups_(0), stops_(runs_.size()) {
    for (std::size_t n = 0; n < runs_.size(); ++n) {
      Rod& rod = runs_[n].rod;
      for (Vec3& end : rod.ends) end = on_lines(end);
      const Point3 first = beyond_period(rod.ends[0]), second = beyond_period(rod.ends[1]);
      // What lies in the high face of a period lies in the low one.
      const Point3 back{-(first[0] & second[0]), -(first[1] & second[1]), -(first[2] & second[2])};
      for (Vec3& end : rod.ends) end = on_lines(moved_by_periods(mesh, end, back));
      for (int end = 0; end < 2; ++end) stops_[n].emplace_back(end, add_vertex(rod.ends[end]));
    }
  }

  Network join() {
    std::vector<Bounds> boxes;
    boxes.reserve(runs_.size());
    for (const Run& run : runs_) boxes.push_back(run.rod.bounds().grown(girth(run) + mesh_.tolerance()));
    const int count = static_cast<int>(runs_.size());
    for (int vertex = 0; vertex < 2 * count; ++vertex)
      boxes.push_back(Bounds{points_[vertex], points_[vertex]}.grown(girth(runs_[vertex / 2])));
    for (int n = 1; n < count; ++n) {
      if (follows(n)) groups_.join(2 * n - 1, 2 * n);
    }
    std::vector<std::array<int, 2>> passing;
    for_meeting_boxes(boxes, [&](int a, int b) {
      if (a >= count) return;
      b < count ? passing.push_back({a, b}) : find_touch(a, b - count);
    });
    for (const auto& [key, touch] : touches_) groups_.join(stop_on(touch.run, touch.place), key.first);
    for (const auto& [a, b] : passing) join_crossing(a, b);
    return network();
  }

 private:
  struct Touch {
    double distance = HUGE_VAL;
    int run = 0;
    double place = 0;
  };

  static double girth(const Run& run) { return run.element < 0 ? run.rod.radius : 0; }

  double slack_between(const Run& a, const Run& b) const {
    const auto size = [](const Run& run) { return run.element < 0 ? run.rod.radius : run.rod.length(); };
    return std::max(typing_slack * std::min(size(a), size(b)), mesh_.tolerance());
  }

  bool follows(int n) const {
    return runs_[n].wire >= 0 && runs_[n].wire == runs_[n - 1].wire &&
           runs_[n].rod.ends[0] == runs_[n - 1].rod.ends[1];
  }

  /// Neighbouring parts of one wire are near each other without touching.
  static bool are_neighbours(const Run& a, double on_a, const Run& b, double on_b) {
    const double along = a.start + on_a * a.rod.length() - b.start - on_b * b.rod.length();
    return a.wire >= 0 && a.wire == b.wire && std::abs(along) < std::numbers::pi * a.rod.radius;
  }

  Vec3 on_lines(Vec3 point) const {
    for (int axis = 0; axis < 3; ++axis) {
      const double line = mesh_.node(axis, mesh_.nearest_node(axis, point[axis]));
      if (std::abs(point[axis] - line) <= 2 * mesh_.tolerance()) point[axis] = line;
    }
    return point;
  }

  Point3 beyond_period(const Vec3& point) const {
    Point3 beyond{};
    for (int axis = 0; axis < 3; ++axis)
      beyond[axis] = mesh_.periodic(axis) && point[axis] >= mesh_.lines[axis].back();
    return beyond;
  }

  int add_vertex(const Vec3& drawn) {
    Vec3 point = on_lines(drawn);
    const Point3 beyond = beyond_period(point);
    for (int axis = 0; axis < 3; ++axis) point[axis] = beyond[axis] ? mesh_.lines[axis].front() : point[axis];
    points_.push_back(point);
    return groups_.add();
  }

  /// An end of a run goes to the nearest place of each wire or gap that it touches.
  void find_touch(int host, int vertex) {
    const Run &run = runs_[host], &guest = runs_[vertex / 2];
    const double slack = slack_between(run, guest);
    const Vec3& point = points_[vertex];
    const double radius = std::max({girth(run), girth(guest), slack});
    const double place = std::clamp(run.rod.foot(point), 0.0, 1.0);
    const double distance = run.rod.distance(point);
    const bool at_bend = place == 0 && host > 0 && follows(host) && distance <= radius;
    const bool wrapped = point != guest.rod.ends[vertex % 2];
    if (!(at_bend || Rod{run.rod.ends, radius}.holds(point, slack)) ||
        (!wrapped && are_neighbours(run, place, guest, vertex % 2))) {
      return;
    }
    Touch& nearest = touches_[{vertex, run.wire >= 0 ? run.wire : -1 - run.element}];
    if (distance < nearest.distance) nearest = {distance, host, place};
  }

  /// The vertex at a place of a run, which is new unless there is one close by.
  int stop_on(int n, double place) {
    const Run& run = runs_[n];
    for (const auto& [known, vertex] : stops_[n]) {
      if (std::abs(known - place) * run.rod.length() <= slack_between(run, run)) return vertex;
    }
    return stops_[n].emplace_back(place, add_vertex(run.rod.at(place))).second;
  }

  void join_crossing(int a, int b) {
    const Run &one = runs_[a], &other = runs_[b];
    const auto places = one.rod.passing(other.rod);
    if (!places || one.element >= 0 || other.element >= 0) return;
    const auto [on_one, on_other] = *places;
    if (length(one.rod.at(on_one) - other.rod.at(on_other)) >= (1 - 1e-6) * (girth(one) + girth(other)) ||
        are_neighbours(one, on_one, other, on_other)) {
      return;
    }
    const int host = stop_on(a, on_one);
    groups_.join(host, stop_on(b, on_other));
  }

  Network network() {
    Network found;
    std::map<int, int> numbers;
    std::map<std::tuple<int, int, Point3>, std::size_t> places;
    for (std::size_t n = 0; n < runs_.size(); ++n) {
      std::ranges::sort(stops_[n]);
      for (std::size_t stop = 0; stop + 1 < stops_[n].size(); ++stop) {
        Segment segment{runs_[n].rod, runs_[n].substance, runs_[n].element};
        Point3 periods{};
        for (int end = 0; end < 2; ++end) {
          const auto [place, vertex] = stops_[n][stop + end];
          const Vec3& point = points_[groups_.leader(vertex)];
          const auto [entry, added] = numbers.try_emplace(groups_.leader(vertex), found.nodes.size());
          if (added) found.nodes.push_back({point});
          segment.nodes[end] = entry->second;
          const Point3 own = periods_between(mesh_, runs_[n].rod.at(place), point);
          segment.rod.ends[end] = on_lines(moved_by_periods(mesh_, point, own));
          for (int axis = 0; axis < 3; ++axis) periods[axis] = own[axis] - periods[axis];
        }
        if (segment.rod.length() == 0) continue;
        const auto [first, second] = segment.nodes;
        const auto key = std::min(std::tuple(first, second, periods),
                                  std::tuple(second, first, Point3{-periods[0], -periods[1], -periods[2]}));
        const auto [entry, added] = places.try_emplace(key, found.segments.size());
        added ? found.segments.emplace_back(segment) : found.segments[entry->second] = segment;
      }
    }
    return found;
  }

  const Mesh& mesh_;
  std::vector<Run> runs_;
  /// By vertex, within the period. Those of run n start as 2n and 2n + 1.
  std::vector<Vec3> points_;
  geometry::DisjointSets groups_;
  /// By run: the places at which it has a vertex.
  std::vector<std::vector<std::pair<double, int>>> stops_;
  /// By vertex, and by the wire or gap that it touches.
  std::map<std::pair<int, int>, Touch> touches_;
};

}  // namespace

Network join_runs(const Mesh& mesh, std::vector<Run> runs) { return Joiner(mesh, std::move(runs)).join(); }

}  // namespace oth::model::wires
