#include "io/touchstone.hpp"

#include "results/text.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

class ScikitRf : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    for (const char* candidate : {OTH_SOURCE_DIR "/build-tools/bin/python", "python3"}) {
      python_ = candidate;
      const char* is_installed = "import importlib.metadata as m; assert m.version('scikit-rf') >= '1.5'";
      if (start_command({python_, "-c", is_installed}).wait().status == 0) return;
    }
    GTEST_SKIP() << "scikit-rf is missing: run scripts/install python-package";
  }

  void expect_agreement(const std::string& file, const std::string& json,
                        const std::vector<double>& impedances) {
    Words command{python_, OTH_SOURCE_DIR "/tests/app/check_touchstone.py", file, json};
    for (const double impedance : impedances) command.push_back(std::to_string(impedance));
    const Finished finished = start_command(command).wait();
    EXPECT_EQ(finished.status, 0) << finished.err << read(file);
  }

 private:
  std::string python_;
};

TEST(Touchstone, TwoPortsGoByColumns) {
  const FrequencyResults amplifier{.hz = 1e9, .s = {{0.25, 0.1}, {0.9, 0.5}}};
  const std::string text = touchstone_text({"caf\u00e9\n# MHz"}, {{"in", 50}, {"out", 50}}, {&amplifier, 1});
  EXPECT_TRUE(text.starts_with("! caf? # MHz\n"));
  std::istringstream data(text.substr(text.find("# Hz S RI R 50\n") + 15));
  EXPECT_EQ(std::vector(std::istream_iterator<double>(data), {}),
            (std::vector<double>{1e9, 0.25, 0, 0.9, 0, 0.1, 0, 0.5, 0}));
}

const std::vector<double> impedance_sets[] = {{75}, {50, 50}, {100, 50}, {50, 50, 50}, {50, 25, 50, 75, 100}};

TEST_F(ScikitRf, ReadsWhatTheProgramWrites) {
  for (const std::vector<double>& impedances : impedance_sets) {
    std::string ports;
    for (std::size_t i = 0; i < impedances.size(); ++i) {
      append(ports, "{{from: [{0}, 0, -5], to: [{0}, 0, 5], impedance: {1}}},", 8 * int(i) - 16,
             impedances[i]);
    }
    write("d.yaml", dipole_yaml("title: Port impedance 1 2 \u03a9\n", 2));
    solve({"-set", "ports=[" + ports + "]", "d.yaml"});
    expect_agreement(fmt::format("d.results/d.s{}p", impedances.size()), "d.results/results.json",
                     impedances);
  }
}

TEST_F(ScikitRf, GivesTheSameMixedModes) {
  std::string ports;
  for (int i = 0; i < 5; ++i)
    append(ports, "{{name: p{0}, from: [{1}, {2}, -5], to: [{1}, {2}, 5]}},", i, 8 * i - 16, i % 3 * 8);
  write("d.yaml", dipole_yaml("", 2));
  solve({"-set", "ports=[" + ports + "]", "-set", "pairs=[[p0, p1], [p2, p3]]", "d.yaml"});
  EXPECT_EQ(results("d.results")["frequencies"][0]["mixed_s"].size(), 9);
  expect_agreement("d.results/d.s5p", "d.results/results.json", {50, 50, 50, 50, 50});
}

// A reciprocal device cannot show rows swapped with columns.
TEST_F(ScikitRf, FindsEachEntryOfAnUnsymmetricMatrixInItsPlace) {
  for (const std::vector<double>& impedances : {impedance_sets[2], impedance_sets[4]}) {
    FrequencyResults point{.hz = 2.4e9};
    nlohmann::json s;
    std::vector<TouchstonePort> ports;
    for (std::size_t i = 0; i < impedances.size(); ++i) {
      ports.push_back({"p", impedances[i]});
      point.s.emplace_back();
      for (std::size_t j = 0; j < impedances.size(); ++j) {
        point.s[i].emplace_back(0.1 * i, -0.1 * j);
        s[i][j] = {0.1 * i, -0.1 * j};
      }
    }
    const std::string name = fmt::format("made.s{}p", ports.size());
    write(name, touchstone_text({}, ports, {&point, 1}));
    write("made.json", fmt::format(R"({{"frequencies": [{{"hz": 2.4e9, "s": {}}}]}})", s.dump()));
    expect_agreement(name, "made.json", impedances);
  }
}

}  // namespace
}  // namespace oth::test
