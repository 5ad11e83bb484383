#pragma once

#include "experiments/tuning/opencl_job.hpp"
#include "experiments/tuning/timers.hpp"

namespace roofshare {

/// `int=4096`, `float:4096x4096`, `int:@indices.bin`, `local=4KiB` or `local:4B`. Throws an InputError for all else.
OpenClArgument read_opencl_argument(std::string_view text);

/// Whether this build can time OpenCL kernels.
bool has_opencl();

/// A kernel on an OpenCL device. The job's build options may hold {x}, {y} and {z}.
class OpenClKernel {
 public:
  /// Builds it once, to check the arguments and learn the limits. Throws an InputError, with any log of the compiler.
  /// With `pad`, the global size is rounded up to whole blocks. `listed` are the user's candidates, if there are any.
  OpenClKernel(OpenClJob job, std::span<const Candidate> listed, bool pad, std::optional<Seconds> timeout = {});

  [[nodiscard]] const std::string& device() const { return limits_.device; }
  /// For when the user lists none. Some may be refused.
  [[nodiscard]] std::vector<Candidate> candidates() const;
  /// Why the kernel cannot be launched in such blocks. Empty if it can.
  [[nodiscard]] std::string refusal(const Extent& block) const;
  /// Null if it cannot be known without a build.
  [[nodiscard]] std::optional<int> local_memory(const Extent& block) const;

  Timing time(const Extent& block);
  /// Two of the shapes timed that left different bytes in the buffers, if there are such.
  [[nodiscard]] const std::optional<std::array<Extent, 2>>& disagreement() const { return disagreement_; }

 private:
  [[nodiscard]] std::vector<std::string> command(const char* action, const Extent& block) const;
  [[nodiscard]] bool built_for_each_shape() const { return dimensions_named(job_.build_options) > 0; }

  OpenClJob job_;
  bool pad_;
  TrialRunner runner_;
  OpenClLimits limits_;
  std::optional<std::pair<Extent, std::uint64_t>> first_output_;
  std::optional<std::array<Extent, 2>> disagreement_;
};

}  // namespace roofshare
