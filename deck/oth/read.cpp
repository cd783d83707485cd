#include "deck/oth/read.hpp"

#include <algorithm>

#include "text/limits.hpp"
#include "text/ranges.hpp"
#include "text/text.hpp"

namespace oth::deck::openthfd {
namespace {

MeshAxis read_mesh_line(const Statement& line) {
  line.expect("x0 n1 x1");
  limits::check(line.size() / 2, limits::cells_per_axis, "spans along one axis", line.where());
  MeshAxis axis{.lines = {line.number(0)}, .where = line.where()};
  for (std::size_t i = 1; i < line.size(); i += 2) {
    axis.cells.push_back(line.integer(i, "a count of cells", 1, limits::cells_per_axis));
    if (i + 1 == line.size()) line.fail("ends with a count of cells, not a position");
    if (line.number(i + 1) <= axis.lines.back()) {
      line.fail("must rise, and " + line.word(i + 1) + " follows " + line.word(i - 1));
    }
    axis.lines.push_back(line.number(i + 1));
  }
  return axis;
}

void read_mesh_lines(Statements& lines, Description& deck) {
  static constexpr std::string_view keywords[] = {"xmesh", "ymesh", "zmesh"};
  for (int axis = 0; axis < 3; ++axis) {
    const Statement* line = lines.last(keywords[axis]);
    if (!line)
      throw DeckError(deck.where, "the deck has no line '" + std::string(keywords[axis]) + " = ...'");
    deck.mesh[axis] = read_mesh_line(*line);
  }
}

std::vector<double> read_sweep(const Statement* line) {
  if (!line) return {};
  line->expect("f0 f1 n");
  const int steps = line->integer(2, "its count of steps", 0, limits::range_points - 1);
  const double first = line->positive(0, "frequency");
  if (steps == 0) return {first};
  return sorted_frequencies(evenly_spaced(first, line->positive(1, "frequency"), steps + 1));
}

void read_sweeps(Statements& lines, Description& deck) {
  const Statement* both = lines.last("frequency");
  if (both && lines.time_domain()) {
    lines.warn(both->where(),
               "'frequency' is skipped under an OpenFDTD header, which takes frequency1 and frequency2");
    both = nullptr;
  }
  const Statement* first = lines.last("frequency1");
  const Statement* second = lines.last("frequency2");
  if (both && (first || second)) both->fail("cannot stand beside frequency1 or frequency2");
  deck.frequencies = read_sweep(both ? both : first ? first : second);
  if (deck.frequencies.empty()) {
    throw DeckError(deck.where, "the deck has no frequency",
                    lines.time_domain() ? "Under an OpenFDTD header, write frequency1 = f0 f1 n"
                                        : "Write frequency = f0 f1 n");
  }
  deck.outputs.frequencies = aligned_frequencies(read_sweep(second), deck.frequencies);
}

void read_boundary_lines(Statements& lines, Description& deck) {
  const Statement* abc = lines.last("abc");
  const Statement* pbc = lines.last("pbc");
  std::array<bool, 3> periodic{};
  if (pbc) {
    pbc->expect("px py pz");
    periodic = {pbc->flag(0), pbc->flag(1), pbc->flag(2)};
  }
  Boundary open = Boundary::mur;
  if (abc && abc->integer(0, "its kind", 0, 1) == 1) {
    abc->expect("1 layers order reflection");
    open = Boundary::pml;
    deck.pml = {abc->integer(1, "its count of layers", 1, limits::pml_cells), abc->non_negative(2, "order"),
                abc->positive(3, "reflection")};
    if (deck.pml.reflection >= 1) abc->fail("needs a reflection below 1, not " + abc->word(3));
    if (lines.time_domain() && std::ranges::count(periodic, true) > 0) {
      lines.warn(abc->where(), "Mur takes the place of PML, as it does in OpenFDTD when an axis is periodic");
      open = Boundary::mur;
    }
  }
  for (int axis = 0; axis < 3; ++axis) deck.boundary[axis].fill(periodic[axis] ? Boundary::periodic : open);
  deck.boundary_where = pbc ? pbc->where() : abc ? abc->where() : deck.where;
}

Feed read_feed_line(const Statement& line, Statements& lines) {
  line.expect("dir x y z volt p z0");
  Feed feed{.edge = line.edge(),
            .voltage = line.number(4),
            .impedance = line.positive(6, "z0"),
            .where = line.where()};
  (lines.time_domain() ? feed.delay : feed.phase) = line.number(5);
  if (feed.phase != 0)
    lines.warn(line.where(), "the feed's " + line.word(5) + " is read as a phase in degrees");
  return feed;
}

void read_source_lines(Statements& lines, Description& deck) {
  for (const Statement& line : lines.all("feed")) deck.feeds.push_back(read_feed_line(line, lines));
  if (const Statement* line = lines.last("rfeed"); line && !deck.feeds.empty()) {
    deck.feed_resistance = line->non_negative(0, "resistance");
  }
  if (const Statement* line = lines.last("planewave")) {
    line->expect("theta phi pol");
    const bool vertical = line->integer(2, "its polarisation", 1, 2) == 1;
    deck.plane_wave = {line->number(0), line->number(1),
                       vertical ? PlaneWave::Polarization::theta : PlaneWave::Polarization::phi,
                       line->where()};
  }
  if (deck.feeds.empty() && !deck.plane_wave) {
    throw DeckError(deck.where, "the deck has no source", "Add a line 'feed = ...' or 'planewave = ...'");
  }
  for (const Statement& line : lines.all("load")) {
    line.expect("dir x y z kind value");
    deck.edge_loads.push_back({line.edge(), static_cast<EdgeLoad::Kind>(line.letter(4, "rlc")),
                               line.positive(5, "value"), line.where()});
  }
}

void read_solver_line(Statements& lines, Description& deck) {
  const Statement* line = lines.last("solver");
  deck.solver.where = line ? line->where() : deck.where;
  // OpenFDTD's figures count time steps, and say nothing about a Krylov iteration.
  if (!line || lines.time_domain()) return;
  line->expect("maxiter nout tol");
  deck.solver.max_iterations = line->integer(0, "its iteration cap", 1, 2'000'000'000);
  const double tolerance = line->non_negative(2, "threshold");
  if (tolerance >= 1) line->fail("needs a threshold below 1, not " + line->word(2));
  if (tolerance > 0) {
    deck.solver.tolerance = tolerance;
  } else {
    lines.warn(line->where(),
               "a residual of 0 cannot be reached; " + rounded_text(deck.solver.tolerance) + " is used");
  }
}

}  // namespace

Description read_description(std::string_view bytes, const std::string& path) {
  Description deck{.where = {path}, .rules = Rules::openfdtd, .smoothing = false};
  Statements lines(bytes, path, deck.warnings);
  if (const Statement* title = lines.last("title")) deck.title = title->text();
  read_mesh_lines(lines, deck);
  read_sweeps(lines, deck);
  read_boundary_lines(lines, deck);
  read_bodies(lines, deck);
  read_source_lines(lines, deck);
  read_solver_line(lines, deck);
  read_requests(lines, deck.outputs);
  lines.warn_of_unknown_keywords();
  return deck;
}

}  // namespace oth::deck::openthfd
