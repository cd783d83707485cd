#include "deck/yaml/forms.hpp"

#include <cmath>
#include <filesystem>

#include "text/ranges.hpp"
#include "text/text.hpp"

namespace oth::deck::yaml::form {
namespace {

std::string number_schema(const Value& value) {
  return value.defined("number", [] {
    return R"({"description": "A number, a quantity such as 2.4 GHz, or an expression.", "type": ["number", "string"]})";
  });
}

std::string length_text(double metres, const Description& deck) {
  if (std::isinf(metres)) return metres > 0 ? ".inf" : "-.inf";
  const Unit unit = *find_unit(deck.units.name);
  const double scaled = unit.from_si(metres);
  return unit.to_si(scaled) == metres ? exact_text(scaled) : exact_text(metres) + " m";
}

/// Whether every YAML reader would take it for text as it is.
bool is_plain_text(std::string_view text) {
  static constexpr std::string_view reserved[] = {"true", "false", "yes", "no",  "on",
                                                  "off",  "y",     "n",   "null"};
  const std::string lower = lower_case(text);
  return !lower.empty() && lower[0] >= 'a' && lower[0] <= 'z' && lower.back() != ' ' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_- ") == std::string::npos &&
         std::ranges::count(reserved, lower) == 0;
}

/// Entry::range reads these.
void spaced_keys(Keys& keys, std::vector<double>& numbers) {
  Vec3 values = numbers.empty() ? Vec3{} : Vec3{numbers.front(), numbers.back(), 1.0 * numbers.size()};
  for (int i = 0; const char* key : {"from", "to", "points"}) keys.required(key, values[i++], real());
}

}  // namespace

std::string Real::operator()(const Value& value, double& number) const {
  if (value.reading()) number = (value.entry->*read)(dimension);
  if (!value.writing()) return number_schema(value);
  return dimension == dimension::length ? length_text(number, value.pass.deck) : exact_text(number);
}

std::string length_or_infinity(const Value& value, double& metres) {
  if (value.reading()) metres = value.entry->length_or_infinity();
  return unread(length)(value, metres);
}

std::string Integer::operator()(const Value& value, int& number) const {
  if (value.reading()) number = static_cast<int>(value.entry->integer(least, most));
  return value.writing() ? exact_text(number) : number_schema(value);
}

std::string Integer::operator()(const Value& value, std::int64_t& number) const {
  if (value.reading()) number = value.entry->integer(least, most);
  return value.writing() ? std::to_string(number) : number_schema(value);
}

std::string Complex::operator()(const Value& value, std::complex<double>& number) const {
  if (value.reading()) number = value.entry->complex(dimension);
  if (!value.writing()) return number_schema(value);
  if (number.imag() == 0) return exact_text(number.real());
  return exact_text(number.real()) + (number.imag() > 0 ? "+" : "") + exact_text(number.imag()) + "j";
}

std::string Range::operator()(const Value& value, std::vector<double>& numbers) const {
  if (value.reading()) numbers = value.entry->range(dimension);
  const Value flow{value.pass};
  if (!value.writing()) {
    return value.defined("range", [&] {
      return "{\"anyOf\": [" + number_schema(flow) + ", " + flow.as(list(real(), 1), numbers) + ", " +
             flow.as(spaced_keys, numbers) + "]}";
    });
  }
  if (numbers.size() == 1) return exact_text(numbers[0]);
  const bool spaced =
      numbers.size() > 3 && numbers == evenly_spaced(numbers.front(), numbers.back(), numbers.size());
  return flow.either(spaced, spaced_keys, numbers, list(real()), numbers);
}

std::string boolean(const Value& value, bool& flag) {
  if (value.reading()) flag = value.entry->boolean();
  return value.describing() ? R"({"type": "boolean"})" : flag ? "true" : "false";
}

std::string name(const Value& value, std::string& text) {
  if (value.reading()) text = value.entry->name();
  if (value.writing()) return is_plain_text(text) ? text : quoted_text(text);
  return value.defined("text", [] { return R"({"type": ["string", "number", "boolean"]})"; });
}

std::string path(const Value& value, std::string& text) {
  if (value.reading())
    text = std::filesystem::path(value.pass.deck.where.file).parent_path() / value.entry->name();
  return unread(name)(value, text);
}

std::string length_unit(const Value& value, std::string& symbol) {
  static constexpr std::string_view symbols[] = {"m", "cm", "mm", "um", "nm", "in", "mil"};
  if (value.reading()) {
    symbol = value.entry->text();
    const std::optional<Unit> unit = find_unit(symbol);
    if (!unit || unit->dimension != dimension::length)
      value.entry->fail("cannot be " + in_quotes(symbol), suggest(symbol, symbols));
  }
  return value.writing() ? symbol : one_word_of(value, symbols);
}

std::string material(const Value& value, int& index) {
  std::vector<Material>& materials = value.pass.deck.materials;
  if (!value.reading()) return name(value, materials[index].name);
  const std::string& text = value.entry->text();
  const auto found = value.pass.materials.find(text);
  if (found == value.pass.materials.end()) {
    std::vector<std::string_view> names;
    for (const Material& known : std::span(materials).first(value.pass.materials.size()))
      names.push_back(known.name);
    value.entry->fail("is " + in_quotes(text) + ", which is not among the materials", suggest(text, names));
  }
  index = found->second;
  return {};
}

std::string direction(const Value& value, Direction& way) {
  static constexpr std::string_view spellings[] = {"+x", "+y", "+z", "-x", "-y", "-z", "x", "y", "z"};
  int index = way.axis + (way.sign < 0 ? 3 : 0);
  std::string text = value.as(choice<int>(spellings), index);
  way = {index % 3, index / 3 == 1 ? -1 : 1};
  return text;
}

std::string point(const Value& value, Vec3& at) { return value.as(named("point", array(length)), at); }
std::string pair(const Value& value, Vec2& at) { return value.as(named("pair", array(length)), at); }

std::string one_word_of(const Value& value, std::span<const std::string_view> words) {
  if (!value.describing()) return {};
  std::string listed;
  for (const std::string_view word : words) append_item(listed, quoted_text(word));
  return "{\"enum\": [" + listed + "]}";
}

}  // namespace oth::deck::yaml::form
