#include <algorithm>

#include "deck/yaml/names.hpp"
#include "deck/yaml/read.hpp"
#include "text/limits.hpp"
#include "text/ranges.hpp"

namespace oth::deck::yaml {
namespace {

std::optional<FarFieldGrid> read_far_field(const Entry& entry) {
  FarFieldGrid grid{evenly_spaced(0, 180, 37), evenly_spaced(0, 360, 73), entry.where()};
  if (entry.is_scalar()) return entry.boolean() ? std::optional(grid) : std::nullopt;
  const Map keys = entry.map({"theta", "phi"});
  if (const auto theta = keys.find("theta")) grid.theta = theta->range(dimension::angle);
  if (const auto phi = keys.find("phi")) grid.phi = phi->range(dimension::angle);
  return grid;
}

FarFieldCut read_cut(const Entry& entry) {
  const Map keys = entry.map({"plane", "divisions", "angle"});
  FarFieldCut cut{.plane = keys["plane"].choice<FarFieldCut::Plane>(names::cut_planes)};
  if (const auto divisions = keys.find("divisions"))
    cut.divisions = divisions->integer(2, limits::range_points);
  if (cut.has_angle()) {
    cut.angle = keys["angle"].real(dimension::angle);
  } else if (const auto angle = keys.find("angle")) {
    angle->fail("applies only to vertical and horizontal cuts");
  }
  return cut;
}

FieldComponent read_component(const Map& keys) {
  const auto component = keys.find("component");
  return FieldComponent::numbered(component ? component->choice(names::components) : 0);
}

bool read_flag(const Map& keys, std::string_view key, bool otherwise) {
  const auto flag = keys.find(key);
  return flag ? flag->boolean() : otherwise;
}

FieldPlane read_plane(const Entry& entry) {
  const Map keys = entry.map({"x", "y", "z", "component", "incident", "window"});
  const Entry position = keys.one_of(names::axes);
  FieldPlane plane{position.key()[0] - 'x',           position.length(), read_component(keys),
                   read_flag(keys, "incident", true), std::nullopt,      entry.where()};
  if (const auto window = keys.find("window")) {
    const std::vector<Entry> limits = window->items(2);
    plane.window = {limits[0].pair(), limits[1].pair()};
    for (Interval& interval : *plane.window) std::ranges::sort(interval);
  }
  return plane;
}

FieldLine read_line(const Entry& entry) {
  const Map keys = entry.map({"axis", "at", "component", "incident"});
  return {keys["axis"].axis(), keys["at"].pair(), read_component(keys), read_flag(keys, "incident", true),
          entry.where()};
}

OrdersRequest read_orders(const Entry& entry) {
  OrdersRequest orders{entry.map({"reference"})["reference"].pair(), entry.where()};
  if (orders.reference[0] > orders.reference[1]) entry.fail("needs the lower reference plane first");
  return orders;
}

}  // namespace

void read_outputs(const Map& top, Description& deck) {
  static constexpr std::string_view bands[] = {"frequencies", "wavelengths"};
  if (!top.find("outputs")) return;
  const Map keys =
      top["outputs"].map({"frequencies", "wavelengths", "far_field", "cuts", "far_direction", "probes",
                          "lines", "planes", "volume", "orders", "points", "propagation", "text_files",
                          "matching_loss", "normalize_cuts", "geometry_only"});
  Outputs& outputs = deck.outputs;
  if (const auto band = keys.at_most_one_of(bands)) {
    outputs.frequencies = aligned_frequencies(read_band(*band, deck), deck.frequencies);
  }
  if (const auto far_field = keys.find("far_field")) outputs.far_field = read_far_field(*far_field);
  for (const Entry& entry : keys.items("cuts")) outputs.cuts.push_back(read_cut(entry));
  if (const auto direction = keys.find("far_direction")) {
    const Map angles = direction->map({"theta", "phi"});
    outputs.far_direction =
        Angles{angles["theta"].real(dimension::angle), angles["phi"].real(dimension::angle)};
  }
  for (const Entry& entry : keys.items("probes")) outputs.probes.push_back({entry.point(), entry.where()});
  for (const Entry& entry : keys.items("lines")) outputs.lines.push_back(read_line(entry));
  for (const Entry& entry : keys.items("planes")) outputs.planes.push_back(read_plane(entry));
  if (const auto orders = keys.find("orders")) outputs.orders = read_orders(*orders);
  for (const Entry& entry : keys.items("points")) {
    outputs.points.push_back({read_edge(entry.map({"axis", "at"})), entry.where()});
  }
  if (const auto propagation = keys.find("propagation")) {
    if (outputs.points.empty()) propagation->fail("applies to 'points', and there are none");
    outputs.propagation = propagation->direction();
  }
  outputs.volume = read_flag(keys, "volume", false);
  outputs.text_files = read_flag(keys, "text_files", false);
  outputs.matching_loss = read_flag(keys, "matching_loss", false);
  outputs.normalize_cuts = read_flag(keys, "normalize_cuts", false);
  outputs.geometry_only = read_flag(keys, "geometry_only", false);
}

}  // namespace oth::deck::yaml
