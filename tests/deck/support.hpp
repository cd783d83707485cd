#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "deck/deck.hpp"

namespace oth::deck::test {

/// Four lines that need only a source, and five that make a whole deck, in millimetres.
inline const std::string domain = R"(units: mm
frequency: 3 GHz
mesh: {x: &axis {lines: [-50, 50], cells: [20]}, y: *axis,
       z: *axis}
)";
inline const std::string whole_deck = domain + "plane_wave: {from: {theta: 90, phi: 0}}\n";

/// `more` starts on line 6.
inline Description deck_with(const std::string& more, const std::vector<std::string>& overrides = {}) {
  return parse_deck(whole_deck + more, "deck.yaml", overrides);
}

/// The message of the DeckError that the call throws.
template <class Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const DeckError& error) {
    return error.what();
  }
  return "(accepted)";
}

inline testing::AssertionResult mentions_all(const std::string& message,
                                             const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (message.find(part) == std::string::npos) {
      return testing::AssertionFailure() << "\"" << part << "\" is not in: " << message;
    }
  }
  return testing::AssertionSuccess();
}

using Faults = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// Each text is added to `whole_deck`, and the message must hold all of its parts.
inline void expect_refusals(const Faults& faults) {
  for (const auto& fault : faults) {
    EXPECT_TRUE(mentions_all(refusal([&] { deck_with(fault.first); }), fault.second))
        << fault.first.substr(0, 200);
  }
}

inline std::string one_body(const std::string& keys) {
  return "geometry:\n  - {material: pec, " + keys + "}\n";
}

inline std::string repeated(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

/// A fresh folder with a space and an accent in its name, removed afterwards.
class Folder {
 public:
  Folder() { std::filesystem::create_directories(path_); }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path(const std::string& name) const { return path_ / name; }
  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

 private:
  std::filesystem::path path_ = testing::TempDir() + "/mod\u00E8le " + std::to_string(getpid());
};

}  // namespace oth::deck::test
