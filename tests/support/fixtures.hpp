#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/result.hpp"

namespace roofshare::testing {

/// A folder that lasts as long as the object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& text);
  [[nodiscard]] std::string read(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

Scenario scenario_of(const std::string& yaml, const std::vector<std::string>& settings = {});
Result run(const std::string& yaml, const std::vector<std::string>& settings = {});

/// An A100 with round constants, for cases worked out by arithmetic. `keys` are further keys of the device.
inline std::string round_a100(const std::string& keys = "", const std::string& dram_latency = "0.3us") {
  return "{base: a100, calibration: {kernel_overhead: 2us, l2_latency_cycles: 200, crowding: 50%, dram_latency: " +
         dram_latency + "}, " + keys + "}";
}

inline double ms(Seconds time) { return time.value * 1e3; }
inline double us(Seconds time) { return time.value * 1e6; }

struct Outcome {
  int status;
  std::string out;
  std::string err;
};
/// The command, run in this process.
Outcome roofshare(const std::vector<std::string>& arguments);

/// A path in the repository.
std::filesystem::path source_path(const std::string& relative);

/// A path under the folder of public data sets: ROOFSHARE_DATA, or else ../shared/data beside the repository. If it
/// is absent, says that the test is skipped.
std::optional<std::filesystem::path> public_data(const std::string& relative);

}  // namespace roofshare::testing
