#pragma once

#include <functional>

#include "traces/profiles/selection.hpp"

// A profile as YAML that people can edit. docs/profiles.md gives the format.
namespace roofshare {

inline constexpr std::string_view workload_format = "roofshare-workload/";
inline constexpr int workload_version = 1;
inline constexpr std::size_t max_workload_bytes = std::size_t{1} << 30;

bool is_workload_file(std::string_view head);

/// Throws an InputError with the line and the cause.
Profile read_workload_file(std::string text, const Origin& source);

struct WorkloadFileOptions {
  bool one_request = false;   ///< The excerpt is the request itself, with no start-up to cut or iteration to pick.
  bool back_to_back = false;  ///< One stream with no gaps, and copies by their size alone.
};

/// Gives the text to `write` a piece at a time. Read back, it replays exactly as the excerpt does.
void write_workload_file(const Profile& profile, const Excerpt& excerpt, const WorkloadFileOptions& options,
                         const std::function<void(std::string_view)>& write);

}  // namespace roofshare
