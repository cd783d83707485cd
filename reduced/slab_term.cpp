#include "reduced/slab_term.hpp"

#include "blas/launch.hpp"
#include "reduced/slab_kernels.hpp"

namespace oth {
namespace {

bool is_magnetic(const Layer& layer) {
  return layer.inverse_permeability[0] != 1 || layer.inverse_permeability[1] != 1;
}

}  // namespace

struct SlabTerm::Tables {
  Tables(const Structure& structure, const Padding& padding)
      : padded(structure.system, structure.layers, padding),
        place{padded.grid.layout(), structure.layout, padded.shift},
        frame(frame_of(structure.system.grid, place.padded)),
        k2(structure.system.wavenumber * structure.system.wavenumber),
        has_conductors(structure.counts.conductor > 0),
        rows(structure.rows),
        layers(structure.device(), padded.layers),
        roles(device(), place.padded.size()),
        fixed(device(), place.padded.size()),
        mass(device(), place.padded.size()) {
    for (int axis = 0; axis < 3; ++axis) {
      frame.layout.box.low[axis] += padded.shift[axis];
      frame.layout.box.high[axis] += padded.shift[axis];
    }
    frame.limited = padding.nodes != structure.nodes;
    frame.nodes = padding.nodes;
    if (std::ranges::any_of(padded.layers, is_magnetic)) face_weights = layer_face_weights();
    if (rows->total() > 0) row_currents = Vector(device(), place.padded.size());
    fill(structure, padding.nodes);
    for (Index position = rows->first_circuit; const Circuit& circuit : rows->circuits) {
      if (lies_within(padding.nodes, circuit)) {
        circuits.push_back(circuit);
        for (int row = 0; row < circuit.rows; ++row) circuit_positions.push_back(position + row);
      }
      position += circuit.rows;
    }
  }

  void fill(const Structure& structure, const Box& nodes) {
    std::array<std::array<int, 2>, 3> walls{};
    for (int axis = 0; axis < 3; ++axis) {
      const AxisMesh& mesh = padded.grid.axes[axis].mesh;
      walls[axis] = {mesh.has_wall(0) ? 0 : -1, mesh.has_wall(1) ? mesh.cells() : -1};
    }
    for_each(device(), place.padded.lattice(),
             kernels::FillSlab{.place = place,
                               .nodes = nodes,
                               .cells = padded.grid.cells(),
                               .walls = walls,
                               .layers = layers.data(),
                               .k2 = k2,
                               .structure_roles = structure.edges.data(),
                               .coefficients = structure.coefficients.data(),
                               .roles = roles.data(),
                               .fixed = fixed.data(),
                               .mass = mass.data()});
  }

  Vector layer_face_weights() const {
    Vector weights = place.padded.allocate(device());
    for_each(device(), weights.size(), kernels::FillLayerFaces{place.padded, layers.data(), weights.data()});
    return weights;
  }

  /// With the faces and the cells, but not the circuits.
  void factor(DirectInverse& inverse) const {
    Vector own_faces;
    Buffer<int> cell_numbers;
    if (rows->faces.size() > 0) {
      own_faces = layer_face_weights();
      for_each(device(), rows->faces.size(),
               kernels::PlaceRows{rows->faces.list(), frame, own_faces.data(), nullptr});
    }
    if (rows->cells.size() > 0) {
      cell_numbers = {device(), place.padded.size()};
      for_each(device(), rows->cells.size(),
               kernels::PlaceRows{rows->cells.list(), frame, nullptr, cell_numbers.data()});
    }
    inverse.factor(padded.grid, {.fixed = fixed.data(),
                                 .mass = mass.data(),
                                 .face_weights = own_faces.empty() ? face_weights.data() : own_faces.data(),
                                 .cell_numbers = cell_numbers.data(),
                                 .cells = rows->cells.list()});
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
  /// Of the padded fields, in the true grid's coordinates.
  kernels::RowFrame frame;
  double k2;
  bool has_conductors;
  std::shared_ptr<const LocalRows> rows;
  Buffer<Layer> layers;
  Buffer<Role> roles;
  Buffer<std::uint8_t> fixed;
  Vector mass;
  /// Of the layers. Empty unless they are magnetic.
  Vector face_weights;
  /// Those within the slab, and their rows in a reduced vector.
  std::vector<Circuit> circuits;
  std::vector<Index> circuit_positions;
  Vector fields;
  Vector held;
  /// B^T times values of the rows.
  Vector row_currents;
};

SlabTerm::SlabTerm(const Structure& structure, const SlabForm& form, std::shared_ptr<DirectInverse> spare)
    : tables_(std::make_shared<Tables>(structure, form.padding)),
      differences_(tables_->device(), tables_->padded.grid, Slabs({}, tables_->place.padded.box)),
      frame_(tables_->frame),
      inverse_(std::move(spare)) {
  const Grid& grid = tables_->padded.grid;
  if (inverse_ && !inverse_->suits(grid)) inverse_.reset();
  if (!inverse_) inverse_ = std::make_shared<DirectInverse>(tables_->device(), grid, form.precision);
  inverse_->set_precision(form.precision);
  tables_->factor(*inverse_);
  add_circuits(grid);
}

SlabTerm::SlabTerm(const SlabTerm& original, const Grid& opposite)
    : tables_(original.tables_),
      differences_(tables_->device(), opposite, Slabs({}, tables_->place.padded.box)),
      frame_(tables_->frame),
      inverse_(original.inverse_),
      transposed_(true) {
  for (Complex& phase : frame_.phases) phase = conj(phase);
  add_circuits(opposite);
}

void SlabTerm::add_circuits(const Grid& grid) {
  const Tables& t = *tables_;
  if (t.circuits.empty()) return;
  circuits_.emplace(t.device(), frame_.layout, at_phase_of(t.circuits, t.padded.grid, grid),
                    t.circuit_positions, *inverse_, transposed_);
}

std::shared_ptr<const Term> SlabTerm::transposed(const Structure& /*structure*/,
                                                 const ModalBasis& /*opposite*/) const {
  return std::shared_ptr<const Term>(new SlabTerm(*this, tables_->padded.grid.at_opposite_phase()));
}

const Complex* SlabTerm::spread_stencils(const Complex* currents) const {
  Tables& t = *tables_;
  t.row_currents.zero();
  t.rows->for_stencils([&](const StencilRows& list, Index first) {
    list.spread(frame_, 1, currents + first, t.row_currents.data());
  });
  return t.row_currents.data();
}

void SlabTerm::apply(const Vector& in, Vector& out) const {
  Tables& t = *tables_;
  const Lattice lattice = t.place.padded.lattice();
  const Index size = t.rows->end;
  const int count = static_cast<int>(in.size() / size);
  const bool stencils = t.rows->first_circuit > t.rows->first_face;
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
    const Complex* const r = in.data() + n * size;
    Complex* const j = out.data() + n * size;
    if (t.has_conductors) for_each(t.device(), lattice, kernels::HoldConductors{slab, r, held(n)});
    t.rows->for_stencils([&](const StencilRows& list, Index first) {
      const kernels::RowFactor of_held{t.has_conductors ? -1.0 : 0.0, 1};
      list.read(frame_, {.of_values = {1, 1}, .values = r + first, .of_field = of_held, .field = held(n)},
                j + first);
    });
    for_each(t.device(), lattice,
             kernels::FindSlabSource{slab, r, held(n), stencils ? spread_stencils(j) : nullptr, field(n)});
  }
  inverse_->solve(field(0), t.field_stride(), count, transposed_);
  if (circuits_) circuits_->close({count, field(0), held(0), t.field_stride(), in.data(), out.data(), size});
  for (int n = 0; n < count; ++n) {
    Complex* const j = out.data() + n * size;
    t.rows->for_stencils([&](const StencilRows& list, Index first) {
      list.read(frame_, {.of_values = {1, 0}, .values = j + first, .of_field = {1, 1}, .field = field(n)},
                j + first);
    });
    const Complex* const of_rows = t.has_conductors && (stencils || circuits_) ? spread_stencils(j) : nullptr;
    if (t.has_conductors && circuits_) circuits_->spread(j, t.row_currents.data());
    for_each(t.device(), lattice,
             kernels::FindSlabCurrents{slab, in.data() + n * size, held(n), field(n), of_rows, j});
  }
}

int SlabTerm::circuit_rows(const Structure& structure, const Box& nodes) {
  int rows = 0;
  for (const Circuit& circuit : structure.rows->circuits)
    rows += lies_within(nodes, circuit) ? circuit.rows : 0;
  return rows;
}

double SlabTerm::table_bytes(const Structure& structure, const Box& nodes, double edges, int vectors) {
  const double rows = circuit_rows(structure, nodes);
  const double copies = structure.system.grid.symmetric() ? 1 : 2;
  const double responses = rows <= SlabCircuits::most_responses ? rows : FrontVectors::most;
  const double fields = (structure.rows->total() > 0 ? 2 : 1) + 2 * vectors + copies * responses;
  return edges * (2 + fields * sizeof(Complex)) + copies * rows * rows * sizeof(kernels::SparseValue);
}

}  // namespace oth
