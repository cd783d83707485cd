#include <algorithm>

#include "deck/yaml/table.hpp"
#include "text/limits.hpp"
#include "text/ranges.hpp"

namespace oth::deck::yaml {
namespace {

void grid_keys(Keys& keys, FarFieldGrid& grid) {
  keys.optional("theta", grid.theta, form::Range{dimension::angle});
  keys.optional("phi", grid.phi, form::Range{dimension::angle});
}

std::string far_field(const Value& value, std::optional<FarFieldGrid>& grid) {
  if (value.reading()) grid = {evenly_spaced(0, 180, 37), evenly_spaced(0, 360, 73), value.entry->where()};
  bool wanted = true;
  std::string text =
      value.either(value.reading() && value.entry->is_scalar(), form::boolean, wanted, grid_keys, grid);
  if (!wanted) grid.reset();
  return text;
}

void cut_keys(Keys& keys, FarFieldCut& cut) {
  static constexpr std::string_view planes[] = {"x", "y", "z", "vertical", "horizontal"};
  keys.required("plane", cut.plane, form::choice<FarFieldCut::Plane>(planes));
  keys.optional("divisions", cut.divisions, form::Integer{2, limits::range_points});
  keys.only_if(cut.has_angle(), "applies only to vertical and horizontal cuts")
      .required("angle", cut.angle, form::angle);
}

void angle_keys(Keys& keys, Angles& direction) {
  keys.required("theta", direction.theta, form::angle);
  keys.required("phi", direction.phi, form::angle);
}

std::string probe(const Value& value, Probe& request) { return form::point(value, request.at); }

void field_keys(Keys& keys, FieldComponent& component, bool& incident) {
  static constexpr std::string_view components[] = {"E", "Ex", "Ey", "Ez", "H", "Hx", "Hy", "Hz"};
  int number = component.number();
  if (keys.optional("component", number, form::choice<int>(components)))
    component = FieldComponent::numbered(number);
  keys.optional("incident", incident, form::boolean, "Include the incident wave.");
}

void line_keys(Keys& keys, FieldLine& line) {
  keys.required("axis", line.axis, form::axis);
  keys.required("at", line.position, form::pair);
  field_keys(keys, line.component, line.incident);
}

void plane_keys(Keys& keys, FieldPlane& plane) {
  plane.normal = keys.one_of(form::axis_names, plane.normal);
  for (int axis = 0; axis < 3; ++axis)
    keys.written_if(axis == plane.normal).optional(form::axis_names[axis], plane.position, form::length);
  field_keys(keys, plane.component, plane.incident);
  if (keys.optional("window", plane.window, form::array(form::pair))) {
    for (auto& limits : *plane.window) std::ranges::sort(limits);
  }
}

void order_keys(Keys& keys, OrdersRequest& orders) {
  keys.required("reference", orders.reference, form::pair);
  keys.refuse(orders.reference[0] > orders.reference[1], "needs the lower reference plane first");
}

void tdr_keys(Keys& keys, TdrRequest& tdr) {
  keys.optional("rise_time", tdr.rise_time, form::positive(dimension::time), "From 10% to 90%.");
  keys.optional("duration", tdr.duration, form::positive(dimension::time));
}

std::string tdr_request(const Value& value, std::optional<TdrRequest>& tdr) {
  if (value.reading()) tdr = TdrRequest{.where = value.entry->where()};
  bool wanted = true;
  std::string text =
      value.either(value.reading() && value.entry->is_scalar(), form::boolean, wanted, tdr_keys, tdr);
  if (!wanted) tdr.reset();
  return text;
}

std::string plain_request(const Value& value, std::optional<PlainRequest>& request) {
  bool wanted = true;
  std::string text = form::boolean(value, wanted);
  if (value.reading() && wanted) request = PlainRequest{value.entry->where()};
  return text;
}

void voltage_point_keys(Keys& keys, VoltagePoint& point) { edge_keys(keys, point.edge); }

}  // namespace

void output_keys(Keys& keys, Outputs& outputs) {
  keys.optional("frequencies", outputs.frequencies, band, "Fields and patterns only here.");
  keys.written_if(false).optional("wavelengths", outputs.frequencies, band);
  if (keys.reading() && keys.given().at_most_one_of(keys.so_far()))
    outputs.frequencies = aligned_frequencies(outputs.frequencies, keys.deck().frequencies);
  keys.optional("far_field", outputs.far_field, far_field);
  keys.optional("cuts", outputs.cuts, form::list(cut_keys));
  keys.optional("far_direction", outputs.far_direction, angle_keys);
  keys.optional("probes", outputs.probes, form::list(probe));
  keys.optional("lines", outputs.lines, form::list(line_keys));
  keys.optional("planes", outputs.planes, form::list(plane_keys));
  keys.optional("volume", outputs.volume, form::boolean, "Save E and H everywhere.");
  keys.optional("orders", outputs.orders, order_keys,
                "Diffraction orders, with phases taken at two planes of z.");
  keys.optional("tdr", outputs.tdr, tdr_request,
                "The impedance that a step meets at each port, against time.");
  keys.optional("sar", outputs.sar, plain_request, "In the materials that have a density.");
  keys.optional("surface_currents", outputs.surface_currents, plain_request, "On the metal.");
  keys.optional("points", outputs.points, form::list(voltage_point_keys), "Voltages on single edges.");
  keys.only_if(!outputs.points.empty(), "applies to 'points', and there are none")
      .optional("propagation", outputs.propagation, form::direction, "Of the wave at the first point.");
  keys.optional("text_files", outputs.text_files, form::boolean, "Write OpenTHFD's text files.");
  keys.written_if(outputs.text_files || outputs.matching_loss)
      .optional("matching_loss", outputs.matching_loss, form::boolean, "The text files give realised gain.");
  keys.written_if(outputs.text_files || outputs.normalize_cuts)
      .optional("normalize_cuts", outputs.normalize_cuts, form::boolean, "Scale each cut to its maximum.");
  keys.written_if(outputs.geometry_only)
      .optional("geometry_only", outputs.geometry_only, form::boolean, "Act as -geom does.");
}

}  // namespace oth::deck::yaml
