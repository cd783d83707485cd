#include "tests/app/program.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <numbers>
#include <thread>

namespace oth::test {
namespace {

std::string file_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace

Words chain(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Process::Process(const Words& command, const std::filesystem::path& folder,
                 const std::filesystem::path& capture)
    : capture_(capture) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  const std::string out = capture_ + ".out";
  const std::string err = capture_ + ".err";
  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("fork failed");
  if (pid_ > 0) return;
  const auto redirect = [](int stream, const char* path, int flags) {
    const int file = open(path, flags, 0600);
    return file >= 0 && dup2(file, stream) >= 0;
  };
  if (redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
      redirect(STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT) &&
      redirect(STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT) && chdir(folder.c_str()) == 0) {
    execvp(words[0], words.data());
  }
  _exit(127);
}

Process::~Process() {
  if (pid_ == 0) return;
  signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::wait_until(const std::function<bool(const std::string&)>& seen) const {
  while (!seen(file_text(capture_ + ".out"))) {
    siginfo_t ended{};
    if (waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

void Process::signal(int number) const { kill(pid_, number); }

Finished Process::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), file_text(capture_ + ".out"),
          file_text(capture_ + ".err")};
}

void ProgramTest::SetUp() {
  std::string root = std::filesystem::temp_directory_path() / "oth-test-XXXXXX";
  ASSERT_NE(mkdtemp(root.data()), nullptr);
  folder = std::filesystem::path(root) / "work";
  create_directory(folder);
}

void ProgramTest::TearDown() {
  if (!folder.empty()) remove_all(folder.parent_path());
}

Process ProgramTest::start_command(const Words& command) {
  return {command, folder, folder.parent_path() / std::to_string(++processes_)};
}

Process ProgramTest::start(const Words& arguments) {
  return start_command(chain({OTH_PROGRAM, "-cpu"}, arguments));
}

Finished ProgramTest::solve(const Words& arguments) {
  Finished finished = run(arguments);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished;
}

void ProgramTest::write(const std::string& name, std::string_view text) const {
  create_directories((folder / name).parent_path());
  std::ofstream(folder / name) << text;
}

std::string ProgramTest::read(const std::string& name) const { return file_text(folder / name); }

nlohmann::json ProgramTest::results(const std::string& in) const {
  return nlohmann::json::parse(read(in + "/results.json"));
}

std::string dipole_yaml(std::string_view more, int points) {
  return R"(units: mm
frequency: {from: 2 GHz, to: 3 GHz, points: )" +
         std::to_string(points) + R"(}
boundary: mur
mesh:
  x: {lines: [-40, 40], cells: [10]}
  y: {lines: [-40, 40], cells: [10]}
  z: {lines: [-49, -25, 25, 49], cells: [3, 5, 3]}
geometry:
  - {name: arms, material: pec, wire: {points: [[0, 0, -25], [0, 0, 25]]}}
ports:
  - {name: feed, from: [0, 0, -5], to: [0, 0, 5]}
)" + std::string(more);
}

std::string dipole_oth(std::string_view more) {
  return R"(OpenTHFD 1 0
xmesh = -0.04 10 0.04
ymesh = -0.04 10 0.04
zmesh = -0.049 3 -0.025 5 0.025 3 0.049
geometry = 1 1 0 0 0 0 -0.025 0.025
feed = Z 0 0 0 1 0 50
frequency = 2e9 3e9 2
solver = 5000 50 1e-6
)" + std::string(more) +
         "end\n";
}

std::string antenna_pair_yaml() {
  return R"(units: mm
frequency: [2.4 GHz, 2.5 GHz]
boundary: mur
mesh: {x: &side {lines: [-40, 40], cells: [10]}, y: *side, z: {lines: [-49, -25, 25, 49], cells: [3, 5, 3]}}
materials: {flesh: {eps: 2-1j, density: 1000}}
geometry:
  - {material: pec, wire: {points: [[-16, 0, -25], [-16, 0, 25]]}, repeat: {count: [2, 1, 1], step: [32, 0, 0]}}
  - {material: pec, box: {from: [-16, -16, -15], to: [16, -16, 25]}}
  - {material: flesh, box: {from: [-16, 8, -15], to: [8, 24, 25]}}
ports:
  - {name: left, from: [-16, 0, -5], to: [-16, 0, 5]}
  - {name: right, from: [16, 0, -5], to: [16, 0, 5]}
drives: [{name: both, weights: {left: 1, right: -2j}}]
outputs: {far_field: {theta: [30, 90], phi: 40}, sar: true, surface_currents: true, volume: true, planes: [{z: 5}]}
)";
}

std::string waveguide_yaml(const std::string& frequency) {
  return "frequency: " + frequency + R"(
units: mm
boundary: {x: pec, y: pec, z: pml}
mesh: {x: {lines: [0, 22.86], cells: [16]}, y: {lines: [0, 10.16], cells: [5]}, z: {lines: [0, 20], cells: [20]}}
ports:
  - {name: in, type: wave, from: [0, 0, 4], to: [22.86, 10.16, 4], direction: +z}
  - {name: out, type: wave, from: [0, 0, 16], to: [22.86, 10.16, 16], direction: -z}
)";
}

std::string coarse_slab_yaml(std::string_view more) {
  return R"(units: mm
frequency: {from: 8 GHz, to: 12 GHz, points: 41}
accuracy: 0.02
boundary: {x: pec, y: pmc}
mesh: {cells_per_wavelength: 10, region: {from: [0, 0, -inf], to: [1, 1, inf]}}
materials: {ceramic: {eps: 9}}
geometry: [{material: ceramic, box: {from: [0, 0, 0], to: [1, 1, 20]}}]
ports:
  - {name: in, type: wave, from: [0, 0, -10], to: [1, 1, -10], direction: +z}
  - {name: out, type: wave, from: [0, 0, 30], to: [1, 1, 30], direction: -z}
)" + std::string(more);
}

double slab_error(const nlohmann::json& results) {
  double largest = 0;
  for (const auto& point : results["frequencies"]) {
    double least = 1;
    for (int step = -100; step <= 100; ++step) {
      const double hz = point["hz"].get<double>() * (1 + 0.005 * step / 100);
      const double sine = std::sin(2 * std::numbers::pi * hz / 299792458 * 3 * 0.02);
      const double passed = 1 / (1 + 16.0 / 9 * sine * sine);
      least = std::min(least, std::max(std::abs(std::abs(phasor(point["s"][0][0])) - std::sqrt(1 - passed)),
                                       std::abs(std::abs(phasor(point["s"][1][0])) - std::sqrt(passed))));
    }
    largest = std::max(largest, least);
  }
  return largest;
}

std::complex<double> phasor(const nlohmann::json& pair) {
  return {pair.at(0).get<double>(), pair.at(1).get<double>()};
}

nlohmann::json without_times(const nlohmann::json& results) {
  nlohmann::json frequencies = results.at("frequencies");
  for (auto& frequency : frequencies) {
    for (auto& solve : frequency["solves"]) {
      solve.erase("seconds");
      solve.erase("setup_seconds");
    }
  }
  return frequencies;
}

int count_of(std::string_view text, std::string_view part) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; at += part.size()) ++count;
  return count;
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (count_of(text, part) > 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no '" << part << "' in:\n" << text.substr(0, 3000);
}

}  // namespace oth::test
