#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "tests/deck/support.hpp"
#include "text/text.hpp"

namespace oth::deck::test {
namespace {

using Json = nlohmann::json;

std::string source_file(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(OTH_SOURCE_DIR "/" + name).rdbuf();
  return text.str();
}

void collect_keys(const Json& part, std::set<std::string>& keys) {
  if (!part.is_structured()) return;
  if (part.contains("properties")) {
    for (const auto& property : part["properties"].items()) keys.insert(property.key());
  }
  for (const Json& inner : part) collect_keys(inner, keys);
}

TEST(Schema, IsInstalledAsTheTableGivesIt) {
  EXPECT_TRUE(source_file("deck/deck.schema.json") == json_schema())
      << "Run oth_cuda -schema > deck/deck.schema.json";
}

TEST(Schema, RequiresOnlyWhatIsAlwaysNeeded) {
  const Json top = Json::parse(json_schema())["properties"];
  const Json cut = top["outputs"]["properties"]["cuts"]["items"];
  EXPECT_EQ(top["ports"]["items"]["required"], Json::array({"from", "to"}));
  EXPECT_EQ(cut["required"], Json::array({"plane"}));
  EXPECT_EQ(cut["additionalProperties"], false);
  EXPECT_EQ(top["rules"]["enum"], Json::array({"native", "openfdtd"}));
}

TEST(Schema, HasNoKeyThatTheManualLacks) {
  std::string code = source_file("docs/deck.md") + source_file("docs/openthfd.md");
  bool quoted = false;
  for (char& c : code) {
    quoted ^= c == '`';
    if (!quoted || !(std::isalnum(static_cast<unsigned char>(c)) || c == '_')) c = ' ';
  }
  std::set<std::string> keys;
  collect_keys(Json::parse(json_schema()), keys);
  ASSERT_GT(keys.size(), 100U);
  for (const std::string_view word : split_words(code)) keys.erase(std::string(word));
  EXPECT_EQ(keys, std::set<std::string>{});
}

}  // namespace
}  // namespace oth::deck::test
