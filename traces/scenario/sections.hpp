#pragma once

#include <map>
#include <vector>

#include "sim/scenario.hpp"
#include "traces/text/kernel_fields.hpp"

// The parts of a scenario that can be read by themselves. Each throws an InputError with the line and the cause.
namespace roofshare {

/// A preset's name, a file's path, or a mapping.
Device read_device(const Value& value);
/// A value of the constant, as `calibration` takes it.
std::string constant_text(const Constant& constant, double value);

/// A name with optional parameters, as in `timeslice:quantum=1ms`, or a mapping.
PolicyChoice read_policy(const NodePtr& node);

/// A time, a number of blocks, or `none`.
std::optional<KernelSlice> read_kernel_slice(const Value& value);

/// The keys that a kernel may have, or its tenant for all its kernels.
inline constexpr std::array<std::string_view, 2> block_keys{"idempotent", "block_spread"};
/// Sets those that are among `fields`.
void read_block_keys(const Fields& fields, Kernel& kernel);

/// The list under `kernels`.
Workload read_steps(const Value& value);

struct ArrivalKey {
  std::string_view name;
  std::string_view kind;  ///< The key that it goes with, which may be itself.
};
inline constexpr std::array arrival_keys = std::to_array<ArrivalKey>({{"poisson", "poisson"},
                                                                      {"bursty", "bursty"},
                                                                      {"cv", "bursty"},
                                                                      {"period", "period"},
                                                                      {"jitter", "period"},
                                                                      {"file", "file"},
                                                                      {"rate_scale", "file"},
                                                                      {"column", "file"},
                                                                      {"unit", "file"}});

/// What an arrival log does not make plain by itself. Either may be empty.
struct LogLayout {
  std::string column{};
  std::string unit{};
};

/// Those that have been read, by file, column and unit.
using ArrivalLogs =
    std::map<std::tuple<std::filesystem::path, std::string, std::string>, std::shared_ptr<const std::vector<Seconds>>>;
Arrivals read_arrivals(const Value& value, ArrivalLogs& logs);

/// A CSV of times with a unit, or of calendar timestamps, which count from the first. Sorted.
std::vector<Seconds> read_arrival_log(const std::filesystem::path& path, const Origin& named_at = {},
                                      const LogLayout& layout = {});

}  // namespace roofshare
