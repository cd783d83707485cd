#include "raster/openfdtd/sampling.hpp"

#include "raster/painter.hpp"

namespace oth::model {
namespace {

/// How strongly a face's material claims the edges round it: metal 2, dispersive 1, others 0.
int claim_of(const deck::Material& material) { return material.pec ? 2 : material.dispersion ? 1 : 0; }

/// The four faces round an edge, in the order in which OpenFDTD looks at them.
std::array<Edge, 4> faces_round(const Edge& edge) {
  const int u = (edge.axis + 1) % 3;
  const int v = (edge.axis + 2) % 3;
  std::array<Edge, 4> faces{{{u, edge.at}, {u, edge.at}, {v, edge.at}, {v, edge.at}}};
  --faces[1].at[v];
  --faces[3].at[u];
  return faces;
}

bool in_outer_boundary(const Mesh& mesh, const Edge& edge) {
  return std::ranges::any_of(deck::axes_across(edge.axis), [&](int axis) {
    return edge.at[axis] == 0 || edge.at[axis] == mesh.cells(axis);
  });
}

/// What all threads share.
struct SamplingPlan {
  std::array<std::array<Stretches, 2>, 3> points;
  std::array<std::vector<std::vector<int>>, 2> lists;
  /// By piece.
  std::vector<int> claims;

  SamplingPlan(const deck::Description& deck, const Scene& scene, const Mesh& mesh) {
    for (int axis = 0; axis < 3; ++axis) points[axis] = {centre_points(mesh, axis), node_points(mesh, axis)};
    for (int node = 0; node < 2; ++node) {
      lists[node] = pieces_by_plane(scene.pieces, mesh.outermost, points[mesh.outermost][node]);
    }
    for (const Piece& piece : scene.pieces) {
      claims.push_back(claim_of(deck.materials[scene.substances[piece.substance].material]));
    }
  }
};

/// The pieces at the edges or faces of one direction in one plane.
struct PaintedPlane {
  std::vector<int> pieces;
  Point3 order{};
  int row = 0;
  /// Round the pieces, by rank.
  Box used;

  void paint(const SamplingPlan& plan, const Scene& scene, const Mesh& mesh, int component, bool face,
             int plane) {
    Canvas canvas{{}, {mesh.user_axis(0), mesh.user_axis(1), mesh.outermost}};
    for (int axis = 0; axis < 3; ++axis) canvas.along[axis] = &plan.points[axis][(axis == component) == face];
    order = canvas.order;
    row = canvas.size(0);
    used = {};
    if (plane < 0 || plane >= canvas.size(2)) return;
    const std::vector<int>& listed = plan.lists[(mesh.outermost == component) == face][plane];
    for (const int piece : listed) used = used.joined(canvas.touching(scene.pieces[piece].bounds));
    if (!used.empty()) paint_points(canvas, plane, scene.pieces, listed, pieces);
  }

  int at(const Point3& site) const {
    return used.empty() ? no_piece : pieces[site[order[1]] * row + site[order[0]]];
  }
};

class PlaneSampler {
 public:
  PlaneSampler(const SamplingPlan& plan, const Scene& scene, const Mesh& mesh, const Slab& slab,
               std::size_t bodies)
      : plan_(plan), scene_(scene), mesh_(mesh), index_(slab.addressing()), seen_(bodies) {}

  void fill(int plane, const MixtureTable& edge_table, MaterialId* edges, const MixtureTable& face_table,
            MaterialId* faces) {
    Box near_faces;
    for (int c = 0; c < 3; ++c) {
      for (int below = 0; below < (c == mesh_.outermost ? 1 : 2); ++below) {
        faces_[below][c].paint(plan_, scene_, mesh_, c, true, plane - below);
        near_faces = near_faces.joined(faces_[below][c].used);
      }
      if (!faces) continue;
      for_sites(c, true, plane, faces_[0][c].used, [&](const Point3& at) {
        faces[index_(c, at)] = face_table.pure(substance(faces_[0][c].at(at)));
      });
    }
    if (!near_faces.empty())
      near_faces.high = {near_faces.high[0] + 1, near_faces.high[1] + 1, near_faces.high[2]};
    for (int c = 0; c < 3; ++c) {
      edges_.paint(plan_, scene_, mesh_, c, false, plane);
      for_sites(c, false, plane, edges_.used.joined(near_faces), [&](const Point3& at) {
        edges[index_(c, at)] = edge_table.pure(substance(after_surface_pass({c, at}, edges_.at(at), plane)));
      });
    }
  }

  const std::vector<char>& seen() const { return seen_; }

 private:
  template <class Visit>
  void for_sites(int component, bool face, int plane, const Box& used, const Visit& visit) const {
    const auto end = [&](int rank) {
      const int axis = mesh_.user_axis(rank);
      return mesh_.cells(axis) + ((axis == component) == face && !mesh_.periodic(axis));
    };
    if (used.empty() || plane >= end(2)) return;
    const int u = mesh_.user_axis(0);
    const int v = mesh_.user_axis(1);
    const int end_u = std::min(used.high[0], end(0));
    const int end_v = std::min(used.high[1], end(1));
    Point3 at{};
    at[mesh_.outermost] = plane;
    for (at[v] = used.low[1]; at[v] < end_v; ++at[v]) {
      for (at[u] = used.low[0]; at[u] < end_u; ++at[u]) visit(at);
    }
  }

  int claim(int piece) const { return piece == no_piece ? 0 : plan_.claims[piece]; }

  int after_surface_pass(const Edge& edge, int own, int plane) const {
    if (claim(own) == 2 || in_outer_boundary(mesh_, edge)) return own;
    int winner = no_piece;
    for (const Edge& face : faces_round(edge)) {
      const int piece = faces_[plane - face.at[mesh_.outermost]][face.axis].at(face.at);
      if (claim(piece) > claim(winner)) winner = piece;
    }
    return winner == no_piece ? own : winner;
  }

  int substance(int piece) {
    if (piece == no_piece) return Scene::background;
    seen_[scene_.pieces[piece].body] = 1;
    return scene_.pieces[piece].substance;
  }

  const SamplingPlan& plan_;
  const Scene& scene_;
  const Mesh& mesh_;
  Addressing index_;
  /// In this plane and the one below.
  std::array<std::array<PaintedPlane, 3>, 2> faces_;
  PaintedPlane edges_;
  std::vector<char> seen_;
};

/// Collective. A copy of the planes of the mesh that the PML at one end of the outermost axis takes after,
/// for the ranks that own some of it.
class EndPlanes {
 public:
  EndPlanes(const Mesh& mesh, const Slab& slab, const MaterialId* ids, int end)
      : stride_(slab.addressing().stride[mesh.outermost]), first_(end * (mesh.cells(mesh.outermost) - 1)) {
    const Slabs& slabs = slab.slabs();
    const Index start = first_ - mesh.first_site(mesh.outermost);
    Shares wanted;
    for (const IndexRange& planes : slabs.planes()) {
      const bool beyond = end == 0 ? planes.first < start : planes.last > start + 1;
      wanted.push_back({start, start + (beyond ? 1 + end : 0)});
    }
    ids_.resize(wanted[slab.ranks().rank()].size() * stride_);
    redistribute(Device::cpu().among(slab.ranks()), ids, slabs.planes(), ids_.data(), wanted,
                 stride_ * sizeof(MaterialId));
  }

  const MaterialId* plane(int plane) const { return ids_.data() + (plane - first_) * stride_; }

 private:
  Index stride_;
  int first_;
  std::vector<MaterialId> ids_;
};

void continue_into_pml(const Mesh& mesh, const Slab& slab, const Scene& scene, bool faces,
                       MixtureTable& table, MaterialId* ids) {
  std::vector<MaterialId> lossless(table.size());
  for (int substance = 0; substance < std::ssize(scene.substances); ++substance) {
    if (scene.substances[substance].metal) continue;
    Mixture mixture = Mixture::pure(substance);
    mixture.lossless = !scene.substances[substance].owner.empty();
    lossless[table.pure(substance)] = table.id(mixture);
  }
  const int u = mesh.user_axis(0);
  const int v = mesh.user_axis(1);
  const int w = mesh.outermost;
  const Addressing& index = slab.addressing();
  const std::array ends{EndPlanes(mesh, slab, ids, 0), EndPlanes(mesh, slab, ids, 1)};
#pragma omp parallel for schedule(static)
  for (int plane = slab.planes().first; plane < slab.planes().end; ++plane) {
    for (int c = 0; c < 3; ++c) {
      const auto last = [&](int axis) { return mesh.cells(axis) - ((axis == c) != faces); };
      Point3 at{};
      Point3 from{};
      from[w] = std::clamp(at[w] = plane, 0, last(w));
      const Index start = (from[w] - slab.planes().first) * index.stride[w];
      const MaterialId* const source = from[w] == plane ? ids + start : ends[plane > 0].plane(from[w]);
      for (at[v] = mesh.first_site(v); at[v] < mesh.end_site(v); ++at[v]) {
        from[v] = std::clamp(at[v], 0, last(v));
        for (at[u] = mesh.first_site(u); at[u] < mesh.end_site(u); ++at[u]) {
          from[u] = std::clamp(at[u], 0, last(u));
          if (from == at) {
            at[u] = last(u);
          } else {
            ids[index(c, at)] = lossless[source[index(c, from) - start]];
          }
        }
      }
    }
  }
}

}  // namespace

void sample_materials(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Slab& slab,
                      MixtureTable& edge_table, MaterialId* edges, MixtureTable& face_table,
                      MaterialId* faces, std::vector<char>& seen) {
  const SamplingPlan plan(deck, scene, mesh);
  const Index plane_size = slab.addressing().stride[mesh.outermost];
  const int planes = slab.planes().end - slab.planes().first;
#pragma omp parallel
  {
    PlaneSampler sampler(plan, scene, mesh, slab, seen.size());
#pragma omp for schedule(dynamic) nowait
    for (int stored = 0; stored < planes; ++stored) {
      std::fill_n(edges + stored * plane_size, plane_size, edge_table.pure(Scene::background));
      const int plane = stored + slab.planes().first;
      if (plane >= 0 && plane <= mesh.cells(mesh.outermost))
        sampler.fill(plane, edge_table, edges, face_table, faces);
    }
#pragma omp critical
    for (std::size_t body = 0; body < seen.size(); ++body) seen[body] |= sampler.seen()[body];
  }
  continue_into_pml(mesh, slab, scene, false, edge_table, edges);
  if (faces) continue_into_pml(mesh, slab, scene, true, face_table, faces);
}

int material_spread_to(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                       const Edge& edge) {
  if (in_outer_boundary(mesh, edge)) return -1;
  int winner = deck::vacuum;
  for (const Edge& face : faces_round(edge)) {
    Vec3 centre = mesh.position(face.at);
    for (const int axis : deck::axes_across(face.axis)) centre[axis] = mesh.centre(axis, face.at[axis]);
    const auto top = std::find_if(scene.pieces.rbegin(), scene.pieces.rend(),
                                  [&](const Piece& piece) { return piece.contains(centre); });
    if (top == scene.pieces.rend()) continue;
    const int material = scene.substances[top->substance].material;
    if (claim_of(deck.materials[material]) > claim_of(deck.materials[winner])) winner = material;
  }
  return winner == deck::vacuum ? -1 : winner;
}

}  // namespace oth::model
