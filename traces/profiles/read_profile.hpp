#pragma once

#include <filesystem>

#include "traces/profiles/profile.hpp"

// The content tells which tool wrote a file. Both readers throw an InputError with the line and the cause, which names
// the command that records or exports what is missing.
namespace roofshare {

/// Any profiler's file whose kernels have durations, or a workload file.
Profile read_profile(const std::filesystem::path& path, const Origin& named_at = {});

/// Any such file with counters. It need have no durations.
Profile read_metrics(const std::filesystem::path& path, const Origin& named_at = {});

/// Whether a file whose name would suit a scenario starts as a profile does. False if it cannot be read twice.
bool starts_like_a_profile(const std::filesystem::path& path);

}  // namespace roofshare
