// Folders that version 0.1.0 wrote, in released/: fields of format 1, journals of format 2, and no oth.files.
#include "deck/deck.hpp"
#include "io/field_store.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

class Released : public ProgramTest {
 protected:
  /// Puts the deck and its folder `stored` in place, and returns the words that name them.
  Words unpack(const std::string& name) {
    remove_all(folder / "stored");
    using enum std::filesystem::copy_options;
    copy(std::filesystem::path(OTH_SOURCE_DIR "/tests/app/released") / name, folder,
         recursive | overwrite_existing);
    return {"-dir", "stored", name == "openthfd" ? "model.ofd" : "model.yaml"};
  }

  /// The input impedance, or else the scattering cross section, at the last frequency.
  std::complex<double> figure(const std::string& in) const {
    const auto last = results(in)["frequencies"].back();
    return last.contains("zin") ? phasor(last["zin"][0])
                                : last["solves"][0]["cross_section"]["scattering"].get<double>();
  }

  /// As if other rules had given the saved fields: their header and reports stay.
  void scale_saved_fields(double factor, const std::string& grid = {}) const {
    const auto path = folder / "stored/oth.out";
    RecordFile::Identity identity = RecordFile::identity_of(path).value();
    RecordFile old(path, RecordFile::Access::read, identity);
    if (!grid.empty()) identity.key = identity.key.substr(0, identity.key.find(' ') + 1) + grid;
    RecordFile scaled(path, RecordFile::Access::create, identity);
    for (const RecordFile::Record& record : old.take_records()) {
      std::vector<double> values(record.body_bytes / sizeof(double));
      old.read_body(record, [&](std::span<char> piece, auto) {
        std::memcpy(values.data(), piece.data(), piece.size());
      });
      for (double& value : values) value *= factor;
      scaled.append(record.head, record.body_bytes, [&](std::span<char> piece, auto) {
        std::memcpy(piece.data(), values.data(), piece.size());
      });
    }
  }
};

const std::vector<Words> ways_to_go_on{{"-post"}, {"-resume"}, {"-solver", "-resume"}};

TEST_F(Released, EachFolderOpensAndGivesWhatAFreshRunGivesOnItsMesh) {
  for (const char* name : {"explicit", "openthfd", "automatic"}) {
    unpack(name);
    solve({"-dir", "fresh", "stored/deck.yaml"});
    for (const Words& flags : ways_to_go_on) {
      SCOPED_TRACE(std::string(name) + " " + flags.front());
      const Words deck = unpack(name);
      const std::string earlier = read("stored/results.json");
      const Finished finished = solve(chain(flags, deck));
      EXPECT_TRUE(contains(finished.err, "another version"));
      EXPECT_EQ(count_of(finished.out, "saved field"), results("stored")["frequencies"].size());
      EXPECT_EQ(results("stored")["cells"], nlohmann::json::parse(earlier)["cells"]);
      EXPECT_LT(std::abs(figure("stored") / figure("fresh") - 1.0), 1e-5);
      EXPECT_EQ(read("stored/oth.earlier/results.json"), earlier);
      EXPECT_FALSE(exists("stored/deck.solved.yaml"));
      if (flags.back() == "-resume") {
        EXPECT_TRUE(contains(solve(chain(flags, deck)).out, "kept from"));
      }
    }
  }
}

// OpenFDTD's rules are not ours to change.
TEST_F(Released, AFieldThatMeetsThePresentEquationsIsNotSolvedAgain) {
  const Words deck = unpack("openthfd");
  const std::string saved = read("stored/oth.out");
  EXPECT_TRUE(contains(solve(chain({"-post"}, deck)).out, "still holds"));
  EXPECT_EQ(results("stored")["frequencies"][0]["solves"][0]["iterations"], 0);
  EXPECT_TRUE(read("stored/oth.out") == saved);
}

TEST_F(Released, AFieldOfOtherRulesIsSolvedAgain) {
  unpack("explicit");
  solve({"-dir", "fresh", "model.yaml"});
  for (const Words& flags : ways_to_go_on) {
    for (const double factor : {1.001, -1.0}) {
      const Words deck = unpack("explicit");
      scale_saved_fields(factor);
      EXPECT_EQ(count_of(solve(chain(flags, deck)).out, "solved again from the saved field"), 2);
      EXPECT_LT(std::abs(figure("stored") / figure("fresh") - 1.0), 1e-5);
    }
  }
  // -solver -resume has saved the new fields.
  EXPECT_FALSE(contains(solve({"-post", "-dir", "stored", "model.yaml"}).err, "another version"));
  EXPECT_TRUE(exists("stored/oth.out.previous"));

  const Words deck = unpack("explicit");
  scale_saved_fields(1, "13x9x9 0");
  EXPECT_FALSE(contains(solve(chain({"-post"}, deck)).out, "saved field"));
  EXPECT_LT(std::abs(figure("stored") / figure("fresh") - 1.0), 1e-5);
}

TEST_F(Released, ResultsWithoutTheirFieldsAreComputedAgain) {
  const Words deck = unpack("explicit");
  remove(folder / "stored/oth.out");
  EXPECT_EQ(run(chain({"-resume", "-set", "ports.0.impedance=75"}, deck)).status, 1);
  EXPECT_FALSE(exists("stored/oth.earlier"));
  const Finished finished = solve(chain({"-resume"}, deck));
  EXPECT_TRUE(contains(finished.err, "None is kept"));
  EXPECT_EQ(count_of(finished.out, "  feed\n"), 2);
}

// A setting stands in for a change to the mesher.
TEST_F(Released, TheStoredMeshIsKeptUnlessTheDeckAsksForAFinerOne) {
  for (const Words& flags : ways_to_go_on) {
    const Words deck = chain(flags, unpack("automatic"));
    EXPECT_TRUE(contains(run(chain({"-set", "mesh.cells_per_wavelength=12"}, deck)).err, "another model"));
    for (int again = 0; again < 2; ++again) {
      EXPECT_TRUE(contains(solve(chain({"-set", "mesh.max_ratio=1.5"}, deck)).err,
                           "mesh of the saved solves is kept"));
      EXPECT_EQ(results("stored")["cells"], nlohmann::json({26, 26, 25}));
    }
  }
  // The present format holds its mesh, and knows the settings that made it.
  remove(folder / "stored/deck.yaml");
  const Words post{"-post", "-dir", "stored", "model.yaml"};
  solve(chain({"-set", "mesh.max_ratio=1.5"}, post));
  EXPECT_TRUE(contains(run(chain({"-set", "mesh.max_ratio=1.6"}, post)).err, "another model"));
}

TEST_F(Released, AnEditedDeckRunsIntoItsFolderAndNothingIsLost) {
  const Words deck = unpack("explicit");
  const std::string touchstone = read("stored/model.s1p");
  std::string edited = read("stored/deck.yaml");
  edited.replace(edited.find("[45, 90]"), 8, "[30, 90]");
  write("stored/deck.yaml", edited);
  write("model.yaml", waveguide_yaml("10 GHz"));
  solve(chain({"-solver"}, deck));
  EXPECT_EQ(results("stored")["frequencies"][0]["hz"], 1e10);
  EXPECT_FALSE(exists("stored/model.s1p"));
  EXPECT_EQ(read("stored/oth.earlier/model.s1p"), touchstone);
  EXPECT_EQ(read("stored/deck.yaml"), edited);
  EXPECT_TRUE(exists("stored/oth.out.previous"));
}

TEST_F(Released, EveryKindOfFileIsKnownWithoutTheRecord) {
  write("d.oth", dipole_oth("plotfar1d = X 4\nplotnear2d = E X 0\n"));
  write("d.yaml", dipole_yaml("parameters: {n: 1}\nstudy: {n: [1, 2]}\nsolver: {tolerance: n*1e-6}\n", 2));
  solve({"d.oth"});
  solve({"d.yaml"});
  for (const char* in : {".", "d.results", "d.results/n=1", "d.results/n=2"})
    remove(folder / in / "oth.files");
  solve({"d.oth"});
  for (const char* name :
       {"report.html", "fields.h5", "fields.xdmf", "oth.log", "far1d.log", "near2d.log", "deck.yaml"}) {
    EXPECT_TRUE(exists(std::string("oth.earlier/") + name)) << name;
  }
  solve({"-set", "study.n=[2, 3]", "d.yaml"});
  EXPECT_FALSE(exists("d.results/n=1/results.json"));
  EXPECT_TRUE(exists("d.results/n=1/oth.earlier/results.json"));
}

TEST_F(Released, FieldsStayTheDecksThoughTheProgramNowChoosesAnotherPml) {
  unpack("explicit");
  const deck::Description read = deck::read_deck(folder / "model.yaml");
  const deck::Description chosen = deck::read_deck(folder / "model.yaml", {"pml.cells=12"});
  const Model model(chosen);
  EXPECT_TRUE(FieldStore(folder / "stored/oth.out", RecordFile::Access::read, model, read).has({3e9, 0}));
  EXPECT_THROW(FieldStore(folder / "stored/oth.out", RecordFile::Access::read, model, chosen),
               deck::DeckError);
}

// A key that is added to the deck must be left out of its text while it has its default.
TEST_F(Released, ADeckWithWavePortsHasTheFingerprintThatItsFieldsWereSavedUnder) {
  EXPECT_EQ(deck::fingerprint(deck::parse_deck(waveguide_yaml("10 GHz"))), "67144ee3aa3a81b4");
}

}  // namespace
}  // namespace oth::test
