// Decks as editors, other systems and other countries save them.
#include "tests/deck/support.hpp"

namespace oth::deck::test {
namespace {

std::string with_each(std::string_view text, char from, const std::string& to) {
  std::string changed;
  for (const char c : text) changed += c == from ? to : std::string(1, c);
  return changed;
}

/// The same text with other line ends, marks and blanks.
std::vector<std::string> as_editors_save(const std::string& plain) {
  return {"\xEF\xBB\xBF" + with_each(plain, '\n', "\r\n"),
          with_each(plain, '\n', "\r"),
          with_each(plain, '\n', "\r\r\n"),
          with_each(plain, '\n', " \t\n\t\n"),
          plain.substr(0, plain.size() - 1),
          "\n# \xB5m in Latin-1\n" + plain};
}

TEST(SavedDeck, InYamlReadsAsThePlainOne) {
  const std::string plain = whole_deck + "title: R\u00E9sonateur \u8868 \U0001F4E1\n";
  std::vector<std::string> texts = as_editors_save(plain);
  texts.insert(texts.end(), {"---\n" + plain + "...\n", plain + "---\n",
                             "  " + with_each(plain, '\n', "\n  "), with_each(plain, ',', " ,  ")});
  for (const std::string& text : texts) EXPECT_TRUE(parse_deck(text) == parse_deck(plain)) << text;
}

TEST(SavedDeck, InJsonReadsAsInYaml) {
  EXPECT_TRUE(parse_deck("{\n\t\"frequency\":3e9,\n\t\"plane_wave\":{\"from\":{\"theta\":90}}\n}") ==
              parse_deck("frequency: 3 GHz\nplane_wave: {from: {theta: 90}}"));
}

TEST(SavedDeck, OfOpenThfdReadsAsThePlainOne) {
  const std::string plain =
      "OpenTHFD 1 0\nxmesh = 0 4 1\nymesh = 0 4 1\nzmesh = 0 4 1\nfrequency = 1e8 2e8 4\nplanewave = 0 0 "
      "1\nend\n";
  std::vector<std::string> texts = as_editors_save(plain);
  texts.insert(texts.end(), {with_each(plain, ' ', "\t"), with_each(plain, ' ', "\u00A0"), plain + "\x1A"});
  for (const std::string& text : texts) {
    EXPECT_TRUE(parse_deck(text, "a.oth") == parse_deck(plain, "a.oth")) << text;
    EXPECT_TRUE(parse_deck(text, "a.txt") == parse_deck(plain, "a.oth")) << text;
  }
}

TEST(SavedDeck, IsFoundUnderAnyNameWithItsFilesBesideIt) {
  const Folder folder;
  folder.write("or \u00E9vapor\u00E9.CSV", "\xEF\xBB\xBFOr;;\r\nwl;n;k\r\n50,5;1,5;2\r\n150;1,5;2\r\n");
  const std::string materials = "materials: {a: {table: {file: or \u00E9vapor\u00E9.CSV}}}";
  const Description clean = deck_with("materials: {a: {table: {rows: [[50.5, 1.5, 2], [150, 1.5, 2]]}}}");
  for (const char* name : {"my deck.YAML", "r\u00E9seau (2).yml", "deck.yaml.txt"}) {
    EXPECT_TRUE(read_deck(folder.write(name, whole_deck + materials)) == clean) << name;
  }
}

TEST(SavedDeck, MayLeaveOutTheSpacesOfAListButNotUseDecimalCommas) {
  const auto lines = [](const std::string& list) { return deck_with("", {"mesh.x={lines: " + list + "}"}); };
  EXPECT_EQ(lines("[0,1,5]").mesh[0].lines, (std::vector{0.0, 0.001, 0.005}));
  EXPECT_EQ(lines("[0,1,5, 6,7,8]").mesh[0].lines.size(), 6);
  EXPECT_TRUE(mentions_all(refusal([&] { lines("[0, 1,5, 10]"); }), {"'1,5'", "point"}));
}

TEST(SavedDeck, NamesWhatAWordProcessorPutIn) {
  expect_refusals({{"pml:\u00A0{cells: 5}", {"deck.yaml:6:", "no-break space"}},
                   {"outputs: {probes: [[\u22121, 0, 0]]}", {"deck.yaml:6:", "minus"}},
                   {"```\n", {"deck.yaml:6:", "```"}}});
}

}  // namespace
}  // namespace oth::deck::test
