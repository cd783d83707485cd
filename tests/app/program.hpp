#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

namespace oth::test {

using Words = std::vector<std::string>;

Words chain(Words first, const Words& second);

struct Finished {
  /// 128 and the signal's number if it was killed, and 127 if it could not be started.
  int status = 0;
  std::string out;
  std::string err;
};

/// A child process. It is killed if it is never waited for.
class Process {
 public:
  /// It runs in `folder`, and its output is kept in files whose names start with `capture`.
  Process(const Words& command, const std::filesystem::path& folder, const std::filesystem::path& capture);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// False if it ends first.
  bool wait_until(const std::function<bool(const std::string& out)>& seen) const;
  void signal(int number) const;
  Finished wait();

 private:
  int pid_;
  std::string capture_;
};

/// Runs oth_cuda as a user does, in an empty folder.
class ProgramTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  Process start_command(const Words& command);
  /// These two add `-cpu`, which a later `-gpu` overrides.
  Process start(const Words& arguments);
  Finished run(const Words& arguments) { return start(arguments).wait(); }
  /// Also expects status 0.
  Finished solve(const Words& arguments);

  void write(const std::string& name, std::string_view text) const;
  std::string read(const std::string& name) const;
  bool exists(const std::string& name) const { return std::filesystem::exists(folder / name); }
  nlohmann::json results(const std::string& in) const;

  std::filesystem::path folder;

 private:
  int processes_ = 0;
};

/// A 50 mm dipole on 10 x 10 x 11 cells, from 2 to 3 GHz.
std::string dipole_yaml(std::string_view more = {}, int points = 3);
std::string dipole_oth(std::string_view more = {});

/// Two dipoles between a block of tissue and a plate, at two frequencies, with a drive and every output.
std::string antenna_pair_yaml();

/// A straight WR-90 guide between two wave ports.
std::string waveguide_yaml(const std::string& frequency);

/// A slab between parallel plates, on a mesh that is too coarse for the `accuracy` of 0.02 that it asks for.
std::string coarse_slab_yaml(std::string_view more = {});
/// The largest error in |S11| and |S21| against Airy's formula, once each frequency may slide by 0.5%.
double slab_error(const nlohmann::json& results);

std::complex<double> phasor(const nlohmann::json& pair);
/// The `frequencies` of results.json, without what differs from run to run.
nlohmann::json without_times(const nlohmann::json& results);
int count_of(std::string_view text, std::string_view part);
testing::AssertionResult contains(std::string_view text, std::string_view part);

}  // namespace oth::test
