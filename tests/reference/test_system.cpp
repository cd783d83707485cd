#include "tests/reference/test_system.hpp"

#include "blas/level1.hpp"

namespace oth::test {
namespace {

constexpr PmlProfile thin_pml{3, 2, 1e-3};

void add_host_values(const HostField& values, Vector& field) {
  if (values.empty()) return;
  zaxpy(1, Vector(field.device(), values), field);
}

}  // namespace

HostField random_values(Index count, std::mt19937& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  HostField values(count);
  for (Complex& value : values) value = {uniform(random), uniform(random)};
  return values;
}

double relative_difference(const HostField& value, const HostField& expected) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += abs2(value.at(i) - expected[i]);
    size += abs2(expected[i]);
  }
  return std::sqrt(error / size);
}

AxisMesh random_axis(int cells, Ends ends, std::mt19937& random, double width) {
  std::uniform_real_distribution<double> widths(0.5 * width, 1.5 * width);
  std::vector<double> lines{0};
  for (int i = 0; i < cells; ++i) lines.push_back(lines.back() + widths(random));
  return make_axis_mesh(lines, ends, thin_pml);
}

AxisMesh uniform_axis(int cells, Ends ends, double width) {
  std::vector<double> lines(cells + 1);
  for (int i = 0; i <= cells; ++i) lines[i] = i * width;
  return make_axis_mesh(lines, ends, thin_pml);
}

TestSystem::TestSystem(const std::array<AxisMesh, 3>& meshes, double wavenumber, bool magnetic,
                       const std::array<Complex, 3>& phases, const Ranks& ranks)
    : map_(meshes, magnetic, ranks), system{{}, wavenumber, &map_, {{0}, {false}, {}}} {
  for (int axis = 0; axis < 3; ++axis) {
    system.grid.axes[axis] = make_axis(meshes[axis], {wavenumber, wavenumber}, phases[axis]);
  }
  if (magnetic) system.table.inverse_permeability = {1};
  const MaterialId vacuum = add_material(1);
  paint_edges([&](int, const Point3&) { return vacuum; });
}

MaterialId TestSystem::add_material(Complex permittivity, bool lumped) {
  system.table.permittivity.push_back(permittivity);
  system.table.lumped.push_back(lumped);
  return system.table.permittivity.size() - 1;
}

void TestSystem::paint(const Point3& low, const Point3& high, MaterialId id) {
  paint_edges([&](int component, const Point3& site) {
    bool inside = site[component] < high[component];
    for (int axis = 0; axis < 3; ++axis)
      inside = inside && site[axis] >= low[axis] && site[axis] <= high[axis];
    return inside ? id : map_.edges()[layout().index(component, site)];
  });
}

void TestSystem::paint_edges(const std::function<MaterialId(int, const Point3&)>& id_of) {
  for (Index i = 0; i < layout().size(); ++i)
    map_.edges()[i] = id_of(layout().component_of(i), layout().site_of(i));
  map_.close_boundaries();
}

void TestSystem::paint_faces(const std::function<Complex(int, const Point3&)>& permeability_of) {
  const FieldLayout whole = system.grid.layout();
  const Index first = whole.index(0, layout().box.low);
  for (Index i = 0; i < whole.size(); ++i) {
    if (i >= first && i < first + layout().size())
      map_.faces()[i - first] = system.table.inverse_permeability.size();
    system.table.inverse_permeability.push_back(1 / permeability_of(whole.component_of(i), whole.site_of(i)));
  }
  map_.close_boundaries();
}

HostField TestSystem::random_field(std::mt19937& random) const {
  HostField field = random_values(layout().size(), random);
  for (Index i = 0; i < layout().size(); ++i) field[i] = is_free(i) ? field[i] : 0;
  return field;
}

Vector TestSystem::upload(const Device& device, const HostField& field) const {
  Vector vector = map_.slabs().allocate(device);
  vector.upload(field);
  return vector;
}

GivenSource::GivenSource(const FieldLayout& layout, int component, const Point3& site)
    : source_(layout.size()) {
  source_[layout.index(component, site)] = 1;
}

void GivenSource::add_source(Vector& b) const { add_host_values(source_, b); }
void GivenSource::set_fixed_edges(Vector& u) const { add_host_values(held_, u); }

Solved solve(const Device& device, const TestSystem& model, const Excitation& source,
             const SolverOptions& options) {
  Solved solved;
  Vector u = model.system.map->slabs().allocate(device);
  const SolveObserver observer{{}, [&](const std::string& line) { solved.notes += line + "\n"; }};
  solved.report = FieldSolver(model.system, options).solve(source, u, observer);
  solved.field = u.device().ranks().concatenate(u.to_host());
  return solved;
}

}  // namespace oth::test
