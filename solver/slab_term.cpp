#include "solver/slab_term.hpp"

#include "blas/launch.hpp"
#include "solver/slab_kernels.hpp"

namespace oth {

struct SlabTerm::Tables {
  Tables(const Structure& structure, const Padding& padding)
      : padded(structure.system, structure.layers, padding),
        place{padded.grid.layout(), structure.layout, padded.shift},
        k2(structure.system.wavenumber * structure.system.wavenumber),
        has_conductors(structure.counts.conductor > 0),
        layers(structure.edges.device(), padded.layers),
        roles(device(), place.padded.size()),
        fixed(device(), place.padded.size()),
        mass(device(), place.padded.size()) {
    if (structure.system.map->magnetic()) face_weights = place.padded.allocate(device());
    Point3 cells{};
    std::array<std::array<int, 2>, 3> walls{};
    for (int axis = 0; axis < 3; ++axis) {
      const AxisMesh& mesh = padded.grid.axes[axis].mesh;
      cells[axis] = mesh.cells();
      walls[axis] = {mesh.has_wall(0) ? 0 : -1, mesh.has_wall(1) ? mesh.cells() : -1};
    }
    for_each(device(), place.padded.lattice(),
             kernels::FillSlab{.place = place,
                               .nodes = padding.nodes,
                               .cells = cells,
                               .walls = walls,
                               .layers = layers.data(),
                               .k2 = k2,
                               .structure_roles = structure.edges.data(),
                               .coefficients = structure.coefficients.data(),
                               .roles = roles.data(),
                               .fixed = fixed.data(),
                               .mass = mass.data(),
                               .face_weights = face_weights.data()});
    for (RankOne element : structure.system.elements) {
      const auto within = [&](const RankOne::Edge& edge) {
        return kernels::lies_within(padding.nodes, edge.component, edge.site);
      };
      if (!std::ranges::all_of(element.edges, within)) continue;
      for (RankOne::Edge& edge : element.edges) {
        for (int axis = 0; axis < 3; ++axis) edge.site[axis] -= padded.shift[axis];
      }
      elements.push_back(std::move(element));
    }
  }

  const Device& device() const { return layers.device(); }

  /// Fields lie a ghost plane apart, which stencils read with a weight of zero.
  Index field_stride() const { return place.padded.size() + place.padded.plane_stride(); }

  void make_room_for(int count) {
    if (fields.size() >= count * field_stride()) return;
    fields = {};
    held = {};
    fields = Vector(device(), count * field_stride(), place.padded.plane_stride());
    if (has_conductors) held = fields.like();
  }

  PaddedGrid padded;
  kernels::SlabPlace place;
  double k2;
  bool has_conductors;
  Buffer<Layer> layers;
  Buffer<Role> roles;
  Buffer<std::uint8_t> fixed;
  Vector mass;
  Vector face_weights;
  /// On the padded grid.
  std::vector<RankOne> elements;
  Vector fields;
  Vector held;
};

SlabTerm::SlabTerm(const Structure& structure, const SlabForm& form, std::shared_ptr<DirectInverse> spare)
    : tables_(std::make_shared<Tables>(structure, form.padding)),
      differences_(tables_->device(), tables_->padded.grid, Slabs({}, tables_->place.padded.box)),
      inverse_(std::move(spare)) {
  const Grid& grid = tables_->padded.grid;
  if (inverse_ && !inverse_->suits(grid, form.precision)) inverse_.reset();
  if (!inverse_) inverse_ = std::make_shared<DirectInverse>(tables_->device(), grid, form.precision);
  inverse_->factor(grid, {tables_->fixed.data(), tables_->mass.data(), tables_->face_weights.data()});
  elements_.emplace(tables_->device(), grid.layout(), tables_->elements, *inverse_, false);
}

SlabTerm::SlabTerm(const SlabTerm& original, const Grid& opposite)
    : tables_(original.tables_),
      differences_(tables_->device(), opposite, Slabs({}, tables_->place.padded.box)),
      inverse_(original.inverse_),
      transposed_(true) {
  elements_.emplace(tables_->device(), opposite.layout(),
                    at_phase_of(tables_->elements, tables_->padded.grid, opposite), *inverse_, true);
}

std::shared_ptr<const Term> SlabTerm::transposed(const Structure& /*structure*/,
                                                 const ModalBasis& /*opposite*/) const {
  return std::shared_ptr<const Term>(new SlabTerm(*this, tables_->padded.grid.at_opposite_phase()));
}

void SlabTerm::apply(const Vector& in, Vector& out) const {
  Tables& t = *tables_;
  const Lattice lattice = t.place.padded.lattice();
  const Index size = t.place.reduced.size();
  const int count = static_cast<int>(in.size() / size);
  const kernels::SlabView slab{.place = t.place,
                               .curl = {differences_.views(), t.place.padded.component_stride()},
                               .layers = t.layers.data(),
                               .k2 = t.k2,
                               .roles = t.roles.data(),
                               .fixed = t.fixed.data(),
                               .mass = t.mass.data(),
                               .face_weights = t.face_weights.data()};
  t.make_room_for(count);
  const auto held = [&](int n) { return t.has_conductors ? t.held.data() + n * t.field_stride() : nullptr; };
  const auto field = [&](int n) { return t.fields.data() + n * t.field_stride(); };
  for (int n = 0; n < count; ++n) {
    if (t.has_conductors)
      for_each(t.device(), lattice, kernels::HoldConductors{slab, in.data() + n * size, held(n)});
    for_each(t.device(), lattice, kernels::FindSlabSource{slab, in.data() + n * size, held(n), field(n)});
  }
  inverse_->solve(field(0), t.field_stride(), count, transposed_);
  for (int n = 0; n < count; ++n) {
    elements_->close(field(n));
    for_each(t.device(), lattice,
             kernels::FindSlabCurrents{slab, in.data() + n * size, held(n), field(n), out.data() + n * size});
  }
}

double SlabTerm::table_bytes(const System& system, double edges, int vectors) {
  const std::size_t responses = (system.grid.symmetric() ? 1 : 2) * system.elements.size();
  return edges * (2 + (1 + 2 * vectors + responses) * sizeof(Complex));
}

}  // namespace oth
