#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/units.hpp"
#include "traces/notes.hpp"
#include "traces/text/document.hpp"

namespace roofshare {

/// What a tenant was granted, in the words of a scenario.
struct MeasuredGrant {
  std::optional<double> share{};
  std::optional<int> sms{};
  std::string slice{};
  std::string instance{};
  std::string priority{};
};

/// One tenant of a run on a real GPU. One that has neither figure was only a neighbour.
struct MeasuredTenant {
  std::string name;
  std::string family;  ///< What is left out of a fit together.
  NodePtr work;        ///< A tenant's keys for its work. Equal work shares one node, so that it is compiled once.
  MeasuredGrant grant{};
  std::string relative_to{};  ///< The MIG slice on which its slowdown is 1; empty for the whole device.
  std::optional<double> slowdown{};
  std::optional<Seconds> latency{};  ///< Counts only where there is no `slowdown`.

  [[nodiscard]] bool is_measured() const { return slowdown || latency; }
};

/// Tenants that ran together, each request after the last.
struct MeasuredRun {
  std::string task;  ///< What its errors are reported under.
  Origin origin;
  std::string device;  ///< A preset, a file or the driver's name for a GPU; or empty.
  std::string policy;
  std::optional<Hertz> clock{};
  bool for_checking = false;  ///< No fit may use it.
  std::vector<MeasuredTenant> tenants{};
};

/// Two kernels launched into two streams, and when the second began.
struct KernelPair {
  std::string device;
  NodePtr first;  ///< As a step of a scenario.
  NodePtr second;
  Seconds first_time;
  Seconds offset;
};

struct Measurements {
  std::vector<MeasuredRun> runs;
  std::set<std::filesystem::path> files;  ///< The tables of your own that were read, by their canonical paths.
  bool has_public_runs = false;           ///< From the data sets that the shipped constants were fitted on.
  std::vector<KernelPair> kernel_pairs;   ///< Only those that overlapped.
};

inline constexpr std::size_t max_measurement_bytes = std::size_t{64} << 20;

/// A CSV in the layout of docs/validation.md, or a folder that holds such files and the public data sets, there or one
/// level down. Throws an InputError with the file, the line and the cause, also if it finds no measurement.
void read_measurements(const std::filesystem::path& path, Measurements& into, Notes& notes);

}  // namespace roofshare
