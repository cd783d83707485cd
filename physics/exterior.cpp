#include "physics/exterior.hpp"

#include <algorithm>

#include "deck/conventions.hpp"

namespace oth::model {
namespace {

/// A surface impedance, over that of vacuum. Copper stays below it up to about 1 THz.
constexpr double largest_mirror_impedance = 1e-3;
constexpr std::size_t most_named_crossings = 3;

/// Whether a body that crosses a face is no more than the guide behind a wave port, whose opening is left
/// out.
bool is_guide_of(const WavePort& port, const Bounds& body, int face) {
  return face == 2 * port.axis + port.back_end() &&
         std::ranges::all_of(deck::axes_across(port.axis), [&](int axis) {
           return body.high[axis] >= port.bounds.low[axis] - port.bounds.size(axis) / 2 &&
                  body.low[axis] <= port.bounds.high[axis] + port.bounds.size(axis) / 2;
         });
}

class Surveyor {
 public:
  Surveyor(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Elements& elements)
      : deck_(deck), scene_(scene), mesh_(mesh), elements_(elements) {}

  Exterior survey() {
    find_layers();
    check_boundaries();
    const std::vector<Bounds> local = local_bounds();
    for (std::size_t index = 0; index < deck_.bodies.size(); ++index) {
      if (local[index].empty()) continue;
      const deck::Body& body = deck_.bodies[index];
      const Bounds& bounds = local[index];
      found_.radiators = found_.radiators.joined(bounds);
      if (!blends_in(body, bounds)) check_crossing(bounds, body.where, "body " + quoted_name(body.name));
    }
    for (const metal::Part& part : scene_.metal_parts) {
      if (part.collar > 0 && !local[part.body].empty())
        found_.radiators = found_.radiators.joined(part.bounds.grown(part.collar));
    }
    const auto add_source = [&](const auto& source, const std::string& subject) {
      found_.radiators = found_.radiators.joined(source.bounds);
      check_crossing(source.bounds, source.where, subject);
    };
    for (const Element& element : elements_.lumped) add_source(element, quoted_name(element.name));
    for (const Current& current : elements_.currents) add_source(current, current.name);
    for (const WavePort& port : elements_.waves) found_.radiators = found_.radiators.joined(port.bounds);
    return std::move(found_);
  }

 private:
  bool belongs(const Piece& piece) const {
    if (!is_layer(piece, found_.axis, mesh_)) return false;
    // Without layers, only a medium that fills the mesh takes the place of the background.
    return has_layers_ || (is_layer(piece, 0, mesh_) && !scene_.substances[piece.substance].metal);
  }

  void find_layers() {
    const int axis = conventions(deck_).endless_layers ? layer_axis(scene_, mesh_) : -1;
    has_layers_ = axis >= 0;
    if (has_layers_) {
      found_.axis = axis;
      found_.metal = metal_layers(scene_, mesh_, axis);
    }
    for (const Piece& piece : scene_.pieces) {
      if (!belongs(piece)) continue;
      found_.layers.push_back(piece);
      if (!is_anisotropic(deck_, scene_, piece)) continue;
      const deck::Body& body = deck_.bodies[piece.body];
      found_.obstacles.push_back(
          {body.where, "the layer " + quoted_name(body.name) + " is anisotropic", "End it inside the mesh"});
    }
    found_.find_interfaces(scene_, mesh_);
  }

  /// By body: round what of it is not a layer.
  std::vector<Bounds> local_bounds() const {
    std::vector<Bounds> local(deck_.bodies.size(), Bounds::nowhere());
    const auto consider = [&](const Piece& piece) {
      if (!piece.bounds.empty() && !belongs(piece))
        local[piece.body] = local[piece.body].joined(piece.bounds.clipped(mesh_.bounds()));
    };
    for (const Piece& piece : scene_.pieces) consider(piece);
    for (const MetalStep& step : scene_.metal_steps) {
      if (step.adds || step.snapped.bounds.flat_axes() > 0) consider(step.snapped);
    }
    for (const ThinWire& wire : scene_.wires) {
      Bounds& own = local[scene_.parts[wire.part].body];
      own = own.joined(wire.bounds().grown(mesh_.tolerance() / 2).clipped(mesh_.bounds()));
    }
    return local;
  }

  /// Whether a body is of the medium round it, so that it can only cut other bodies.
  bool blends_in(const deck::Body& body, const Bounds& bounds) const {
    if (!body.files().empty() && !body.is_stl()) return false;
    const int axis = found_.axis;
    const double low = bounds.low[axis];
    const double high = bounds.high[axis];
    const double slack = mesh_.tolerance();
    for (int place = 0; place < std::ssize(found_.metal); ++place) {
      if (!found_.metal[place]) continue;
      const double bottom = mesh_.node(axis, place / 2);
      const double top = mesh_.node(axis, (place + 1) / 2);
      const bool is_slot = bounds.flat(axis) && bottom == top && std::abs(low - top) < slack;
      if (is_slot || (low < top - slack && high > bottom + slack)) return false;
    }
    const auto cuts_it = [&](double face) { return low + slack < face && face < high - slack; };
    return std::ranges::none_of(found_.interfaces, cuts_it) &&
           body.material == scene_.substances[found_.substance_at((low + high) / 2)].material;
  }

  void check_boundaries() {
    for (int axis = 0; axis < 3; ++axis) {
      if (mesh_.periodic(axis) && !conventions(deck_).periodic_cell_radiates) {
        found_.obstacles.push_back(
            {deck_.boundary_where, "the model is periodic along " + axis_name(axis),
             "Ask for 'orders' under a plane wave, or draw a finite array with 'repeat'"});
      } else if (mesh_.reflects(axis, 0) && mesh_.reflects(axis, 1)) {
        found_.obstacles.push_back(
            {deck_.boundary_where, "both ends of " + axis_name(axis) + " are walls", "Open one of them"});
      }
    }
  }

  void check_crossing(const Bounds& bounds, const deck::Location& where, const std::string& subject) {
    std::string faces;
    for (int face = 0; face < 6; ++face) {
      if (!mesh_.absorbs(face / 2, face % 2) || !reaches(bounds, face / 2, face % 2, mesh_)) continue;
      const auto feeds = [&](const WavePort& port) { return is_guide_of(port, bounds, face); };
      if (std::ranges::any_of(elements_.waves, feeds)) continue;
      faces += (faces.empty() ? "" : ", ") + face_name(face / 2, face % 2);
    }
    if (faces.empty() || ++crossings_ > most_named_crossings) return;
    found_.obstacles.push_back(
        {where, subject + " reaches the boundary at " + faces,
         conventions(deck_).endless_layers
             ? "End it inside the mesh, make it a 'layer', or give it a wave port there if it is a guide"
             : "End it inside the mesh. For endless layers, use -convert and set 'rules: native'"});
  }

  const deck::Description& deck_;
  const Scene& scene_;
  const Mesh& mesh_;
  const Elements& elements_;
  Exterior found_;
  bool has_layers_ = false;
  std::size_t crossings_ = 0;
};

/// The incident field takes every metal layer for perfect, so one that is not scatters from its whole area.
void check_mirrors(const Exterior& exterior, const deck::Description& deck, const Scene& scene,
                   const Media& media, std::vector<Obstacle>& obstacles) {
  for (const std::optional<int>& metal : exterior.metal) {
    if (!metal || is_mirror(scene, media, *metal)) continue;
    const Substance& substance = scene.substances[*metal];
    obstacles.push_back({deck.materials[substance.material].where,
                         "the plane wave falls on the resistive layer " + quoted_name(substance.owner),
                         "End it inside the mesh, or give its material a complex 'eps' in place of 'sigma'"});
    return;
  }
}

}  // namespace

bool is_transparent(const Medium& medium) {
  return medium.index().real() > 0 && -medium.index().imag() <= 1e-4 * medium.index().real();
}

bool is_mirror(const Scene& scene, const Media& media, int substance) {
  return !scene.substances[substance].conductor() ||
         std::abs(media.sheet_admittance(substance)) * largest_mirror_impedance > 1;
}

bool Exterior::has_metal() const {
  return std::ranges::any_of(metal, [](const std::optional<int>& place) { return place.has_value(); });
}

bool Exterior::lets_out(int end, const Mesh& mesh, const Media& media) const {
  if (!is_transparent(media[end_substance(end)])) return false;
  if (!layered()) return true;
  const bool in_metal = end == 0 ? metal[1].has_value() : metal[metal.size() - 2].has_value();
  return mesh.absorbs(axis, end) && !in_metal;
}

std::vector<Obstacle> far_field_obstacles(const Exterior& exterior, const deck::Description& deck,
                                          const Scene& scene, const Mesh& mesh, const Illumination* wave,
                                          const Media& media) {
  std::vector<Obstacle> obstacles = exterior.obstacles;
  const auto lets_out = [&](int end) { return exterior.lets_out(end, mesh, media); };
  if (wave ? !lets_out(wave->entry) : !lets_out(0) && !lets_out(1)) {
    obstacles.push_back({deck.where,
                         wave ? "the plane wave arrives in a lossy medium"
                              : "the medium round the model is lossy or opaque, so no wave gets far",
                         "Use probes or planes, or end that medium inside the mesh"});
  }
  if (wave) check_mirrors(exterior, deck, scene, media, obstacles);
  return obstacles;
}

Exterior survey_exterior(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                         const Elements& elements, const Illumination* wave) {
  Exterior exterior = Surveyor(deck, scene, mesh, elements).survey();
  const deck::Outputs& outputs = deck.outputs;
  if (!outputs.wants_far_field() || !conventions(deck).strict) return exterior;
  for (const double hz : outputs.frequencies.empty() ? deck.frequencies : outputs.frequencies) {
    const std::vector<Obstacle> obstacles =
        far_field_obstacles(exterior, deck, scene, mesh, wave, Media(deck, scene.substances, hz));
    if (obstacles.empty()) continue;
    const Obstacle& first = obstacles.front();
    const std::string when = exterior.obstacles.empty() ? " at " + frequency_text(hz) : "";
    throw deck::DeckError(first.where, "there is no far field" + when + ", since " + first.cause,
                          first.advice + "; or leave out 'far_field'");
  }
  return exterior;
}

}  // namespace oth::model
