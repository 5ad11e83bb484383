#pragma once

#include "tests/support/fixtures.hpp"
#include "traces/profiles/read_profile.hpp"
#include "traces/results/json.hpp"

// Made-up profiles, and what the product makes of them.
namespace roofshare::testing {

/// The name says nothing of the content.
inline Profile profile_of_text(const std::string& text) { return read_profile(Scratch().write("trace.txt", text)); }

/// The JSON that a command prints. Throws its message if it fails.
Json json_of(std::vector<std::string> arguments);

/// The header of an Nsight Systems trace, and rows for it.
extern const std::string nsys_header;
std::string nsys_kernel(long start_ns, long duration_ns, const std::string& name = "k", int stream = 7,
                        int blocks = 108);
std::string nsys_copy(long start_ns, long duration_ns, const std::string& kind);

/// Nsight Compute's long layout. Each metric is "name,unit,value".
extern const std::string ncu_header;
std::string ncu_launch(int id, const std::string& name, int blocks, std::initializer_list<std::string_view> metrics);

/// A PyTorch trace of an A100, and events for it. Times are in microseconds, which the events count from 2023.
std::string pytorch_trace(const std::string& events);
std::string pytorch_event(const std::string& category, const std::string& name, long start, double duration,
                          const std::string& arguments = "");
std::string pytorch_kernel(long start, double duration, int call, int stream = 7);

}  // namespace roofshare::testing
