#include <algorithm>

#include "deck/oth/read.hpp"
#include "text/limits.hpp"
#include "text/ranges.hpp"
#include "text/text.hpp"

namespace oth::deck::openthfd {
namespace {

/// They concern the time domain, or the look of pictures that the report draws in its own way.
constexpr std::string_view keywords_without_effect[] = {
    "timestep",       "pulsewidth", "waveform",      "plotfeed",       "plotpoint",   "plotiter",
    "plotfreq",       "plotsmith",  "plotzin",       "plotyin",        "plotref",     "plotspara",
    "plotcoupling",   "freqdiv",    "far1dstyle",    "far1dcomponent", "far1ddb",     "far1dscale",
    "far2dcomponent", "far2ddb",    "far2dscale",    "far2dobj",       "near1ddb",    "near1dscale",
    "near2ddb",       "near2dobj",  "near2dcontour", "near2ddim",      "near2dframe", "near2dscale",
    "window2d",       "window3d"};

void read_points(Statements& lines, Outputs& outputs) {
  static constexpr std::string_view directions[] = {"+x", "+y", "+z", "-x", "-y", "-z"};
  const std::deque<Statement>& points = lines.all("point");
  for (const Statement& line : points) {
    line.expect("dir x y z");
    outputs.points.push_back({line.edge(), line.where()});
  }
  if (points.empty() || points[0].size() < 5) return;
  const std::string word = points[0].word(4);
  const int index = std::ranges::find(directions, lower_case(word)) - directions;
  if (index < 6) {
    outputs.propagation = {index % 3, index < 3 ? 1 : -1};
  } else {
    lines.warn(
        points[0].where(),
        in_quotes(word) + " is not a direction such as +X or -Z, so the wave is taken to run along +X");
  }
}

void read_far_field_lines(Statements& lines, Outputs& outputs) {
  if (const Statement* line = lines.last("plotfar0d")) {
    line->expect("theta phi");
    if (line->size() < 3 || line->flag(2)) outputs.far_direction = Angles{line->number(0), line->number(1)};
  }
  for (const Statement& line : lines.all("plotfar1d")) {
    line.expect("plane n");
    FarFieldCut cut{static_cast<FarFieldCut::Plane>(line.letter(0, "xyzvh")),
                    line.integer(1, "its count of steps", 2, limits::range_points)};
    if (cut.has_angle()) {
      line.expect("plane n angle");
      cut.angle = line.number(2);
    }
    outputs.cuts.push_back(cut);
  }
  if (const Statement* line = lines.last("plotfar2d")) {
    line->expect("nt np");
    const auto samples = [&](int index) {
      return line->integer(index, "a count of steps", 1, limits::range_points - 1) + 1;
    };
    outputs.far_field = {evenly_spaced(0, 180, samples(0)), evenly_spaced(0, 360, samples(1)), line->where()};
  }
  outputs.matching_loss = lines.flag("matchingloss");
  outputs.normalize_cuts = lines.flag("far1dnorm");
}

FieldComponent component_of(const Statement& line) {
  static constexpr std::string_view components[] = {"e", "ex", "ey", "ez", "h", "hx", "hy", "hz"};
  const int index = std::ranges::find(components, lower_case(line.word(0))) - components;
  if (index == 8) {
    line.fail("has " + in_quotes(line.word(0)) + " as its component",
              "Choose from: E, Ex, Ey, Ez, H, Hx, Hy, Hz");
  }
  return FieldComponent::numbered(index);
}

/// Each program has its own keyword for leaving the incident wave out.
bool keeps_incident(Statements& lines, std::string_view openfdtd_keyword, std::string_view openthfd_keyword) {
  const bool one = lines.flag(openfdtd_keyword), other = lines.flag(openthfd_keyword);
  return !one && !other;
}

void read_near_field_lines(Statements& lines, Outputs& outputs) {
  const bool incident_on_lines = keeps_incident(lines, "near1dnoinc", "near1dexclude");
  for (const Statement& line : lines.all("plotnear1d")) {
    line.expect("component dir u v");
    const int axis = line.axis(1);
    const auto [first, second] = cyclic_places(axis);
    outputs.lines.push_back({axis,
                             {line.number(2 + first), line.number(2 + second)},
                             component_of(line),
                             incident_on_lines,
                             line.where()});
  }
  std::optional<std::array<Interval, 2>> window;
  if (const Statement* zoom = lines.last("near2dzoom")) {
    zoom->expect("h1 h2 v1 v2");
    window = {Interval{zoom->number(0), zoom->number(1)}, Interval{zoom->number(2), zoom->number(3)}};
    for (Interval& limits : *window) std::ranges::sort(limits);
  }
  const bool incident_on_planes = keeps_incident(lines, "near2dnoinc", "near2dexclude");
  for (const Statement& line : lines.all("plotnear2d")) {
    line.expect("component normal position");
    outputs.planes.push_back(
        {line.axis(1), line.number(2), component_of(line), incident_on_planes, window, line.where()});
  }
}

}  // namespace

void read_requests(Statements& lines, Outputs& outputs) {
  outputs.text_files = true;
  outputs.geometry_only = lines.flag("plot3dgeom");
  read_points(lines, outputs);
  read_far_field_lines(lines, outputs);
  read_near_field_lines(lines, outputs);
  for (const std::string_view keyword : keywords_without_effect) lines.all(keyword);
}

}  // namespace oth::deck::openthfd
