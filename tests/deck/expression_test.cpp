#include "text/expression.hpp"

#include <clocale>
#include <cmath>
#include <locale>
#include <random>

#include "tests/deck/support.hpp"
#include "text/text.hpp"

namespace oth::deck::test {
namespace {

std::complex<double> value_in_mm_deck(const std::string& text, const Dimension& wanted = {}) {
  Scope scope;
  scope.length_unit = *find_unit("mm");
  return scope.convert(evaluate(text, scope), wanted);
}

std::string expression_fault(const std::string& text, const Dimension& wanted = {}) {
  try {
    value_in_mm_deck(text, wanted);
  } catch (const ExpressionError& error) {
    return error.what() + (". " + error.remedy());
  }
  return "(accepted)";
}

TEST(Expression, FollowsTheRulesOfArithmetic) {
  const std::pair<const char*, double> cases[] = {
      {"1 + 2*3", 7},        {"(1 + 2)*3", 9},  {"8/4/2", 1},       {"8 - 4 - 2", 2},    {"-2^2", -4},
      {"2^3^2", 512},        {"2^-1", 0.5},     {"2**3", 8},        {"1e9", 1e9},        {"+.5E+1", 5},
      {"010", 10},           {"sqrt(16)", 4},   {"sin(30)", 0.5},   {"cos(pi rad)", -1}, {"tan(45 deg)", 1},
      {"atan2(1, -1)", 135}, {"acos(0.5)", 60}, {"min(2, 3)", 2},   {"max(2, 3)", 3},    {"ceil(2.1)", 3},
      {"abs(3-4j)", 5},      {"ln(exp(2))", 2}, {"log10(1000)", 3}, {"1 m / 1 mm", 1000}};
  for (const auto& [text, expected] : cases)
    EXPECT_DOUBLE_EQ(value_in_mm_deck(text).real(), expected) << text;
  EXPECT_EQ(value_in_mm_deck("cos(90)"), 0.0);
  EXPECT_EQ(value_in_mm_deck("sin(180)"), 0.0);
}

TEST(Expression, ReadsComplexNumbers) {
  EXPECT_EQ(value_in_mm_deck("41.5-19.4j"), std::complex(41.5, -19.4));
  EXPECT_EQ(value_in_mm_deck("-11.7 - 1.3j"), std::complex(-11.7, -1.3));
  EXPECT_EQ(value_in_mm_deck("j"), std::complex(0.0, 1.0));
  EXPECT_EQ(value_in_mm_deck("4*(1 - 0.25*j)"), std::complex(4.0, -1.0));
  EXPECT_FALSE(std::signbit(value_in_mm_deck("-2*-1*-1").imag()));
}

TEST(Expression, GivesTheSameBitsInEveryUnit) {
  for (const char* text : {"2.27", "2.27mm", "2270 um", "2.27\u00A0mm", "2270 \u00B5m", "2270 \u03BCm",
                           "0.227 cm", "2.27e6 nm"}) {
    EXPECT_EQ(value_in_mm_deck(text, dimension::length), 0.00227) << text;
  }
  EXPECT_EQ(value_in_mm_deck("1.1 GHz", dimension::frequency), 1.1e9);
  EXPECT_EQ(value_in_mm_deck("62 mil", dimension::length), 0.0015748);
  EXPECT_EQ(value_in_mm_deck("2 in", dimension::length), 0.0508);
  EXPECT_EQ(value_in_mm_deck("1 pF", dimension::capacitance), 1e-12);
  EXPECT_EQ(value_in_mm_deck("4.7 k\u03A9", dimension::resistance), 4700.0);
  EXPECT_EQ(value_in_mm_deck("58 MS/m", dimension::conductivity), 5.8e7);
  EXPECT_EQ(value_in_mm_deck("1 A m", dimension::current_moment), 1.0);
  EXPECT_NEAR(value_in_mm_deck("1 eV", dimension::frequency).real(), 241.799e12, 3e8);
}

TEST(Expression, TakesBareLengthsInTheDecksUnitAndAllElseInSi) {
  EXPECT_DOUBLE_EQ(value_in_mm_deck("48/2 + 35 um", dimension::length).real(), 0.024035);
  EXPECT_DOUBLE_EQ(value_in_mm_deck("sqrt(3^2 + (4 mm)^2)", dimension::length).real(), 0.005);
  EXPECT_DOUBLE_EQ(value_in_mm_deck("sqrt(4 mm^2)", dimension::length).real(), 0.002);
  EXPECT_DOUBLE_EQ(value_in_mm_deck("c0/1 GHz/2", dimension::length).real(), 0.149896229);
  EXPECT_EQ(value_in_mm_deck("5.8e7", dimension::conductivity), 5.8e7);
}

TEST(Expression, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {{"1,5", "comma"},
                                                       {"2 ghz", "'GHz'"},
                                                       {"2 Mm", "'mm'"},
                                                       {"1 mm + 1 GHz", "combined"},
                                                       {"4-0.4i", "exp(+jwt)"},
                                                       {"1/0", "divides by zero"},
                                                       {"sqrt(-1)", "negative"},
                                                       {"(1", "')' is missing"},
                                                       {"1 +", "missing"},
                                                       {"1 2", "operator missing"},
                                                       {"sine(3)", "'sin'"},
                                                       {"0x10", "unknown unit"},
                                                       {"1e999", "range"},
                                                       {"inf - inf", "not a number"},
                                                       {"nan", "neither"},
                                                       {"max(1)", "two arguments"},
                                                       {"\u22125", "minus"},
                                                       {"2 mm", "plain number"},
                                                       {"(inf-j)^0", "not a number"},
                                                       {"((1 m)^1e300)^1e300", "exponent"}};
  for (const auto& [text, cause] : cases) EXPECT_TRUE(mentions_all(expression_fault(text), {cause})) << text;
  EXPECT_TRUE(mentions_all(expression_fault("2 GHz", dimension::length), {"in Hz", "in m"}));
  EXPECT_TRUE(mentions_all(expression_fault(repeated("(", 100'000)), {"limit of 64"}));
  EXPECT_TRUE(mentions_all(expression_fault(repeated("-", 100'000)), {"limit of 64"}));
}

TEST(Expression, RefusesABareAngleInRadians) {
  for (const char* text : {"sin(pi/2)", "cos(2*pi*3/8)", "tan(1 - 45*pi/180)"})
    EXPECT_TRUE(mentions_all(expression_fault(text), {"degrees", "(pi/2) rad"})) << text;
  for (const char* text : {"sin((pi/2) rad)", "sin(pi/2*180/pi)", "sin(180*pi/(2*pi))"})
    EXPECT_DOUBLE_EQ(value_in_mm_deck(text).real(), 1) << text;
  expect_refusals({{"parameters: {a: pi/4}\noutputs: {far_field: {theta: a}}", {"deck.yaml:7:", "degrees"}},
                   {"study: {a: [0, pi]}\noutputs: {far_field: {theta: a}}", {"deck.yaml:7:", "degrees"}},
                   {"outputs: {far_field: {phi: {from: 0, to: 2*pi, points: 9}}}", {"degrees"}}});
}

TEST(Expression, ReadsBackEveryNumberThatIsWritten) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const double value =
        std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), int(random() % 160) - 80);
    ASSERT_EQ(value_in_mm_deck(exact_text(value)), value) << exact_text(value);
  }
  EXPECT_EQ(exact_text(1e9), "1.0e+09");
}

TEST(Expression, IgnoresADecimalCommaLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::string more = "materials: {glass: {eps: 2.25, sigma: 1234.5}}\n";
  const std::string expected = to_yaml(deck_with(more));
  const std::locale previous = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  std::setlocale(LC_NUMERIC, "de_DE.UTF-8");
  const std::string written = to_yaml(deck_with(more));
  std::setlocale(LC_NUMERIC, "C");
  std::locale::global(previous);
  EXPECT_EQ(written, expected);
  EXPECT_TRUE(mentions_all(written, {"eps: 2.25", "sigma: 1234.5"}));
}

}  // namespace
}  // namespace oth::deck::test
