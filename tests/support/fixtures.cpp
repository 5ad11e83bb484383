#include "tests/support/fixtures.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "experiments/cli/cli.hpp"
#include "sim/simulator.hpp"
#include "traces/scenario/reader.hpp"
#include "traces/text/input.hpp"

namespace roofshare::testing {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "roofshare-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& text) {
  std::ofstream(path(name), std::ios::binary) << text;
  return path(name);
}

std::string Scratch::read(const std::string& name) const { return Input(path(name), 1 << 28).rest(); }

Scenario scenario_of(const std::string& yaml, const std::vector<std::string>& settings) {
  Scratch scratch;
  ScenarioDocument document = load_scenario(std::array{scratch.write("scenario.yaml", yaml)});
  for (const std::string& setting : settings) document.apply(setting, "--set");
  return ScenarioReader(document).read(document.root);
}

Result run(const std::string& yaml, const std::vector<std::string>& settings) {
  return simulate(scenario_of(yaml, settings));
}

Outcome roofshare(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream err;
  const int status = run_cli(arguments, out, err);
  return {status, out.str(), err.str()};
}

std::filesystem::path source_path(const std::string& relative) { return std::filesystem::path(SOURCE_DIR) / relative; }

std::optional<std::filesystem::path> public_data(const std::string& relative) {
  const char* folder = std::getenv("ROOFSHARE_DATA");
  std::filesystem::path path = (folder != nullptr ? folder : source_path("../shared/data")) / relative;
  if (exists(path)) return path;
  fmt::print("SKIPPED: a test needs {}\n", path.string());
  return std::nullopt;
}

}  // namespace roofshare::testing
