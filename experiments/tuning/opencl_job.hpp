#pragma once

#include <nlohmann/json.hpp>

#include "models/tuning/extent.hpp"

// What the library and `roofshare-opencl` say to each other, as JSON. OpenCL runs in that program, so that a kernel
// that crashes or hangs spoils only its trial, and so that nothing else needs OpenCL to be installed.
namespace roofshare {

struct OpenClArgument {
  enum class Kind { scalar, buffer, file, local };

  Kind kind = Kind::scalar;
  std::string type{};       ///< A scalar type of OpenCL C.
  std::string text{};       ///< A scalar's value, or a file's path.
  std::uint64_t count = 0;  ///< A buffer's elements, or bytes of local memory.
  bool per_item = false;    ///< The bytes are for each work-item.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenClArgument, kind, type, text, count, per_item)

struct OpenClJob {
  std::string source{};  ///< A path.
  std::string kernel{};
  std::string device{};  ///< A part of its name. Empty for the first GPU, or else the first device.
  std::string build_options{};
  std::vector<OpenClArgument> arguments{};
  int dimensions = 1;
  Extent global{1, 1, 1};
  Extent block{1, 1, 1};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenClJob, source, kernel, device, build_options, arguments, dimensions, global,
                                   block)

struct OpenClLimits {
  std::string device{};
  std::int64_t device_threads = 0;
  std::int64_t kernel_threads = 0;
  Extent sides{};
  Extent required{};  ///< By `reqd_work_group_size`, or zeros.
  std::int64_t local_memory = 0;
  std::int64_t kernel_local_memory = 0;  ///< What it declares, without its arguments.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenClLimits, device, device_threads, kernel_threads, sides, required, local_memory,
                                   kernel_local_memory)

struct OpenClTime {
  double seconds = 0;
  std::uint64_t output_hash = 0;  ///< Of all buffers, after the first launch.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenClTime, seconds, output_hash)

}  // namespace roofshare
