#include <algorithm>
#include <iterator>

#include "deck/yaml/table.hpp"
#include "materials/index_database.hpp"
#include "materials/index_table.hpp"
#include "text/constants.hpp"
#include "text/limits.hpp"
#include "text/text.hpp"
#include "text/text_file.hpp"

namespace oth::deck::yaml {
namespace {

std::string passive(const Value& value, std::complex<double>& number) {
  std::string text = value.as(form::Complex{}, number);
  if (value.reading() && number.imag() > 0) {
    value.entry->fail("is " + in_quotes(value.entry->text()) + ", a medium with gain",
                      "The time factor is exp(+jwt), so loss has a negative imaginary part: write " +
                          rounded_text(number.real()) + rounded_text(-number.imag()) + "j");
  }
  return text;
}

std::string table_row(const Value& value, IndexSample& row) {
  if (Vec3 any{}; value.describing()) return form::point(value, any);
  return "[" + value.as(form::length, row.wavelength) + ", " + exact_text(row.n) + ", " + exact_text(row.k) +
         "]";
}

std::vector<IndexSample> read_table_rows(const Entry& rows, const Unit& unit) {
  std::vector<IndexSample> table;
  for (const Entry& row : rows.items()) {
    const std::vector<Entry> cells = row.items(3);
    const double wavelength =
        cells[0].quantity().bare() ? unit.to_si(cells[0].positive()) : cells[0].positive(dimension::length);
    if (!table.empty() && wavelength <= table.back().wavelength)
      row.fail("breaks the rising order of wavelengths");
    table.push_back({wavelength, cells[1].non_negative(), cells[2].non_negative()});
  }
  if (table.empty()) rows.fail("is empty");
  return table;
}

void table_keys(Keys& keys, std::vector<IndexSample>& table) {
  std::string path, units = keys.deck().units.name;
  const auto file = keys.written_if(false).optional("file", path, form::path);
  const auto rows = keys.optional("rows", table, form::unread(form::list(table_row)));
  keys.one_of(keys.so_far());
  keys.written_if(false).optional("units", units, form::length_unit);
  const Unit unit = *find_unit(units);
  if (rows) table = read_table_rows(*rows, unit);
  if (!file) return;
  const std::string bytes = read_file(path, limits::table_bytes, file->where());
  const bool database = is_index_database(bytes, path);
  keys.refuse_key(database && unit.to_si(1) != find_unit("um")->to_si(1), "units",
                  "is " + in_quotes(units) + ", and refractiveindex.info's files are in um", "Remove it");
  const std::vector<double>& hz = keys.deck().frequencies;
  table = database
              ? parse_index_database(bytes, path, {speed_of_light / hz.back(), speed_of_light / hz.front()})
              : parse_index_table(bytes, path, unit);
}

void debye_keys(Keys& keys, DebyePole& pole) {
  keys.required("delta", pole.delta, form::real());
  keys.required("tau", pole.tau, form::positive(dimension::time));
}

void drude_keys(Keys& keys, DrudePole& pole) {
  keys.required("plasma", pole.plasma, form::positive(dimension::frequency));
  keys.required("damping", pole.damping, form::non_negative(dimension::frequency));
}

void lorentz_keys(Keys& keys, LorentzPole& pole) {
  keys.required("delta", pole.delta, form::real());
  keys.required("resonance", pole.resonance, form::positive(dimension::frequency));
  keys.required("damping", pole.damping, form::non_negative(dimension::frequency));
}

void dispersion_keys(Keys& keys, Dispersion& terms) {
  keys.required("a", terms.a, form::real());
  keys.required("b", terms.b, form::real());
  keys.required("c", terms.c, form::real());
}

void property_keys(Keys& keys, Material& material) {
  static constexpr std::string_view ways[] = {"eps", "index", "table"};
  if (keys.reading()) keys.given().at_most_one_of(ways);
  std::array eps = material.each_eps();
  if (keys.written_if(material.table.empty())
          .optional("eps", eps, form::one_or_each(passive),
                    "Relative permittivity, such as 4-0.4j (1), or [xx, yy, zz]."))
    material.set_eps(eps);
  if (keys.written_if(false).optional("index", eps, form::one_or_each(passive),
                                      "Refractive index, n-kj, or [x, y, z].")) {
    for (std::complex<double>& index : eps) {
      keys.refuse_key(index.real() < 0, "index", "has a negative real part", "Give eps and mu instead");
      index = index * index + std::complex<double>(0, 0);
    }
    material.set_eps(eps);
  }
  keys.optional("table", material.table, table_keys, "Vacuum wavelength, n and k.");
  keys.optional("tan_delta", material.tan_delta, form::non_negative(), "Loss tangent.");
  keys.optional("sigma", material.sigma, form::non_negative(dimension::conductivity), "Conductivity in S/m.");
  keys.optional("thickness", material.thickness, form::positive(dimension::length),
                "Of sheets made of this conductor.");
  keys.refuse_key(material.sigma == 0, "thickness",
                  "applies to conducting sheets, and the material has no sigma");
  keys.written_if(material.roughness > 0)
      .optional("roughness", material.roughness, form::non_negative(dimension::length),
                "RMS height of this conductor's surface.");
  keys.refuse_key(material.sigma == 0, "roughness", "applies to conductors, and the material has no sigma");
  keys.optional("mu", material.mu, passive, "Relative permeability (1).");
  keys.optional("sigma_m", material.sigma_m, form::non_negative(dimension::magnetic_conductivity),
                "Magnetic conductivity in ohm/m.");
  keys.optional("debye", material.debye, form::list(debye_keys));
  keys.optional("drude", material.drude, form::list(drude_keys));
  keys.optional("lorentz", material.lorentz, form::list(lorentz_keys));
  keys.optional("dispersion", material.dispersion, dispersion_keys,
                "OpenFDTD's type 2: adds a/(jw) + b/(c + jw).");
  keys.optional("density", material.density, form::positive(),
                "In kg/m^3. It makes the material tissue, for SAR.");
  keys.refuse_key(material.density < 30, "density", "is too low for tissue",
                  "It is in kg/m^3, so water has 1000");
}

std::string own_material(const Value& value, Material& material) {
  if (const Entry* entry = value.entry) {
    if (material.name == "vacuum" || material.name == "pec")
      entry->fail("is built in", "Choose another name");
    if (material.name.empty() || printable(material.name) != material.name)
      entry->fail("needs a printable name");
    if (entry->is_null()) entry->fail("has no properties", "Indent them under the name, or write {eps: 1}");
  }
  return value.as(property_keys, material);
}

}  // namespace

void material_keys(Keys& keys, Description& deck) {
  std::vector<Material> own;
  std::ranges::remove_copy_if(std::span(deck.materials).subspan(pec + 1), std::back_inserter(own),
                              &Material::from_voxels);
  if (const auto given = keys.optional("materials", own, form::by_name(own_material),
                                       "By name. vacuum and pec are built in.")) {
    limits::check(own.size(), limits::materials, "materials", given->where());
    std::ranges::move(own, std::back_inserter(deck.materials));
  }
  for (int i = 0; keys.reading() && i < std::ssize(deck.materials); ++i)
    keys.pass().materials[deck.materials[i].name] = i;
  keys.optional("background", deck.background, form::material, "The material that fills the rest.");
}

}  // namespace oth::deck::yaml
