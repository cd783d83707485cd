#include "deck/yaml/read.hpp"
#include "materials/index_database.hpp"
#include "materials/index_table.hpp"
#include "text/constants.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"
#include "text/text_file.hpp"

namespace oth::deck::yaml {
namespace {

std::complex<double> read_passive(const Entry& entry) {
  const std::complex<double> value = entry.complex();
  if (value.imag() > 0) {
    entry.fail("is " + in_quotes(entry.text()) + ", a medium with gain",
               "The time factor is exp(+jwt), so loss has a negative imaginary part: write " +
                   rounded_text(value.real()) + rounded_text(-value.imag()) + "j");
  }
  return value;
}

std::vector<IndexSample> read_table(const Entry& entry, const Description& deck) {
  static constexpr std::string_view sources[] = {"file", "rows"};
  const Map keys = entry.map({"file", "rows", "units"});
  const Entry source = keys.one_of(sources);
  const Unit unit = unit_of_file(keys, deck);
  if (source.key() == "file") {
    const std::string path = path_beside_deck(source, deck);
    const std::string bytes = read_file(path, limits::table_bytes, source.where());
    if (!is_index_database(bytes, path)) return parse_index_table(bytes, path, unit);
    if (const auto units = keys.find("units"); units && unit.to_si(1) != find_unit("um")->to_si(1))
      units->fail("is " + in_quotes(units->text()) + ", and refractiveindex.info's files are in um",
                  "Remove it");
    return parse_index_database(
        bytes, path, {speed_of_light / deck.frequencies.back(), speed_of_light / deck.frequencies.front()});
  }
  std::vector<IndexSample> table;
  for (const Entry& row : source.items()) {
    const std::vector<Entry> cells = row.items(3);
    const double wavelength =
        cells[0].quantity().bare() ? unit.to_si(cells[0].positive()) : cells[0].positive(dimension::length);
    if (!table.empty() && wavelength <= table.back().wavelength)
      row.fail("breaks the rising order of wavelengths");
    table.push_back({wavelength, cells[1].non_negative(), cells[2].non_negative()});
  }
  if (table.empty()) source.fail("is empty");
  return table;
}

void read_base_permittivity(const Map& keys, const Description& deck, Material& material) {
  static constexpr std::string_view ways[] = {"eps", "index", "table"};
  const auto given = keys.at_most_one_of(ways);
  if (!given) return;
  if (given->key() == "table") {
    material.table = read_table(*given, deck);
  } else if (given->key() == "eps") {
    material.eps = read_passive(*given);
  } else {
    const std::complex<double> index = read_passive(*given);
    if (index.real() < 0) given->fail("has a negative real part", "Give eps and mu instead");
    material.eps = index * index + std::complex<double>(0, 0);
  }
}

void read_poles(const Map& keys, Material& material) {
  for (const Entry& entry : keys.items("debye")) {
    const Map pole = entry.map({"delta", "tau"});
    material.debye.push_back({pole["delta"].real(), pole["tau"].positive(dimension::time)});
  }
  for (const Entry& entry : keys.items("drude")) {
    const Map pole = entry.map({"plasma", "damping"});
    material.drude.push_back(
        {pole["plasma"].positive(dimension::frequency), pole["damping"].non_negative(dimension::frequency)});
  }
  for (const Entry& entry : keys.items("lorentz")) {
    const Map pole = entry.map({"delta", "resonance", "damping"});
    material.lorentz.push_back({pole["delta"].real(), pole["resonance"].positive(dimension::frequency),
                                pole["damping"].non_negative(dimension::frequency)});
  }
  if (const auto entry = keys.find("dispersion")) {
    const Map terms = entry->map({"a", "b", "c"});
    material.dispersion = Dispersion{terms["a"].real(), terms["b"].real(), terms["c"].real()};
  }
}

Material read_material(const Entry& entry, const Description& deck) {
  const std::string& name = entry.key();
  if (name == "vacuum" || name == "pec") entry.fail("is built in", "Choose another name");
  if (name.empty() || printable(name) != name) entry.fail("needs a printable name");
  if (entry.is_null()) entry.fail("has no properties", "Indent them under the name, or write {eps: 1}");
  const Map keys = entry.map({"eps", "index", "tan_delta", "sigma", "thickness", "mu", "sigma_m", "debye",
                              "drude", "lorentz", "dispersion", "table"});
  Material material{.name = name, .where = entry.where()};
  read_base_permittivity(keys, deck, material);
  if (const auto loss = keys.find("tan_delta")) material.tan_delta = loss->non_negative();
  if (const auto sigma = keys.find("sigma")) material.sigma = sigma->non_negative(dimension::conductivity);
  if (const auto thickness = keys.find("thickness")) {
    material.thickness = thickness->positive(dimension::length);
    if (material.sigma == 0) thickness->fail("applies to conducting sheets, and the material has no sigma");
  }
  if (const auto mu = keys.find("mu")) material.mu = read_passive(*mu);
  if (const auto sigma_m = keys.find("sigma_m")) {
    material.sigma_m = sigma_m->non_negative(dimension::magnetic_conductivity);
  }
  read_poles(keys, material);
  return material;
}

}  // namespace

MaterialIndex::MaterialIndex(const std::vector<Material>& materials) {
  for (const Material& material : materials) {
    indices_.emplace(material.name, names_.size());
    names_.push_back(material.name);
  }
}

int MaterialIndex::operator()(const Entry& name) const {
  const auto found = indices_.find(name.text());
  if (found == indices_.end()) {
    name.fail("is " + in_quotes(name.text()) + ", which is not among the materials",
              suggest(name.text(), std::vector<std::string_view>(names_.begin(), names_.end())));
  }
  return found->second;
}

void read_materials(const Map& top, Description& deck) {
  if (const auto materials = top.find("materials")) {
    const std::vector<Entry> entries = materials->members();
    limits::check(entries.size(), limits::materials, "materials", materials->where());
    for (const Entry& entry : entries) deck.materials.push_back(read_material(entry, deck));
  }
  if (const auto background = top.find("background")) {
    deck.background = MaterialIndex(deck.materials)(*background);
  }
}

}  // namespace oth::deck::yaml
