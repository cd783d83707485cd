// Bodies, their groups, and where they are put.
#include <algorithm>
#include <cmath>

#include "deck/yaml/table.hpp"
#include "text/limits.hpp"

namespace oth::deck::yaml {
namespace {

using geometry::Mirror, geometry::Motion, geometry::Repeat, geometry::Rotation;

/// x, y, z or a vector.
std::string axis_or_vector(const Value& value, Vec3& direction) {
  int axis = std::max(geometry::axis_of(direction), 0);
  const bool named = value.reading() ? !value.entry->is_list() : direction == geometry::unit_vector(axis);
  std::string text = value.either(named, form::axis, axis, form::array(form::real()), direction);
  if (named) direction = geometry::unit_vector(axis);
  return text;
}

void rotation_keys(Keys& keys, Rotation& rotation) {
  keys.required("axis", rotation.axis, axis_or_vector);
  keys.refuse_key(geometry::length(rotation.axis) == 0, "axis", "is zero, and so has no direction",
                  "Write x, y, z or a vector");
  keys.required("angle", rotation.angle, form::angle, "Anticlockwise, seen from the tip of the axis.");
  keys.written_if(rotation.about != Vec3{})
      .optional("about", rotation.about, form::point, "A point on the axis.");
}

void mirror_keys(Keys& keys, Mirror& mirror) {
  for (int axis = 0; axis < 3; ++axis)
    keys.written_if(axis == mirror.axis).optional(form::axis_names[axis], mirror.position, form::length);
  mirror.axis = keys.one_of(form::axis_names, mirror.axis);
}

void motion_keys(Keys& keys, Motion& motion) {
  alternative_key<Rotation>(keys, "rotate", motion, form::named("rotation", rotation_keys));
  alternative_key<Mirror>(keys, "mirror", motion, mirror_keys, "In the plane at this position.");
  alternative_key<Vec3>(keys, "move", motion, form::point);
  keys.one_of(keys.so_far());
}

std::string copy_count(const Value& value, Repeat& repeat) {
  constexpr form::Integer count{1, limits::cells_per_axis};
  if (value.reading()) repeat.series = !value.entry->is_list();
  return value.either(repeat.series, count, repeat.count[0], form::array(count), repeat.count);
}

void repeat_keys(Keys& keys, Repeat& repeat) {
  keys.required("count", repeat, copy_count, "Three numbers for a lattice, or one for a series.");
  keys.written_if(!repeat.rotation || repeat.step != Vec3{}).optional("step", repeat.step, form::point);
  keys.only_if(repeat.series, "needs one number as 'count'")
      .optional("rotate", repeat.rotation, form::named("rotation", rotation_keys));
  keys.refuse(!keys.has("step") && !keys.has("rotate"),
              repeat.series ? "needs 'step' or 'rotate'" : "needs 'step'");
  for (int axis = 0; axis < 3 && !repeat.series; ++axis) {
    keys.refuse_key(
        repeat.count[axis] > 1 && repeat.step[axis] == 0, "step",
        "is zero along " + std::string(form::axis_names[axis]) + ", so the copies would coincide");
  }
  const bool turns = repeat.rotation && std::remainder(repeat.rotation->angle, 360) != 0;
  keys.refuse(repeat.series && repeat.count[0] > 1 && repeat.step == Vec3{} && !turns,
              "neither moves nor turns, so the copies would coincide");
}

/// An item of `geometry`: a body, or a group that hands its name, material and max_cell to its members.
struct Drawn {
  std::optional<std::string> name;
  std::optional<int> material;
  Body body;
  std::vector<Drawn> members;
  std::optional<Map> given;
};

void drawn_keys(Keys& keys, Drawn& drawn) {
  Body& body = drawn.body;
  keys.optional("name", drawn.name, form::name);
  keys.only_if(!keys.has("voxels") && !std::holds_alternative<Voxels>(body.shape),
               "does not apply to voxels, which bring their own")
      .optional("material", drawn.material, form::material, "Required, except with voxels or from a group.");
  const std::size_t first_shape = keys.so_far().size();
  if (drawn.members.empty()) {
    shape_keys(keys, body.shape);
    alternative_key<Voxels>(keys, "voxels", body.shape, voxel_keys);
  }
  keys.optional("group", drawn.members, form::list(form::named("body", drawn_keys), 1),
                "Bodies that are placed together.");
  keys.one_of(keys.so_far().subspan(first_shape));
  keys.refuse_key(drawn.members.empty(), "group", "is empty");
  keys.optional("max_cell", body.max_cell, form::positive(dimension::length),
                "The widest cell of the automatic mesh in this body.");
  placement_keys(keys, body.placement);
  if (!keys.reading()) return;
  body.where = keys.entry().where();
  drawn.given = keys.given();
}

/// `outer` has what the groups round it hand down.
void add_bodies(Drawn drawn, const Drawn& outer, int& groups, std::vector<Body>& bodies) {
  Body& body = drawn.body;
  if (!drawn.name) drawn.name = outer.name;
  if (!drawn.material) drawn.material = outer.material;
  if (!body.max_cell) body.max_cell = outer.body.max_cell;
  body.groups = outer.body.groups;
  if (!drawn.members.empty()) {
    body.groups.push_back({groups++, body.placement});
    for (Drawn& member : drawn.members) add_bodies(std::move(member), drawn, groups, bodies);
    return;
  }
  body.name = drawn.name.value_or("body " + std::to_string(bodies.size() + 1));
  if (!std::holds_alternative<Voxels>(body.shape)) {
    if (!drawn.material) (*drawn.given)["material"];
    body.material = *drawn.material;
  }
  bodies.push_back(std::move(body));
}

std::vector<Drawn> as_drawn(const std::vector<Body>& bodies) {
  std::vector<Drawn> all;
  for (const Body& body : bodies) {
    std::vector<Drawn>* list = &all;
    for (const Group& group : body.groups) {
      if (list->empty() || list->back().members.empty() || list->back().body.groups[0].number != group.number)
        list->push_back({.body = {.placement = group.placement, .groups = {group}}});
      list = &list->back().members;
    }
    list->push_back({body.name, body.material, body});
  }
  return all;
}

}  // namespace

void placement_keys(Keys& keys, geometry::Placement& placement) {
  keys.optional("transform", placement.motions, form::list(form::named("motion", motion_keys)),
                "Applied in order.");
  keys.written_if(placement.repeat != Repeat())
      .optional("repeat", placement.repeat, form::named("repeat", repeat_keys));
}

void geometry_keys(Keys& keys, Description& deck) {
  std::vector<Drawn> all = keys.writing() ? as_drawn(deck.bodies) : std::vector<Drawn>();
  if (!keys.optional("geometry", all, form::list(form::named("body", drawn_keys)),
                     "A later body overwrites an earlier one."))
    return;
  int groups = 0;
  for (Drawn& drawn : all) add_bodies(std::move(drawn), {}, groups, deck.bodies);
}

}  // namespace oth::deck::yaml
