#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace roofshare::probes {

/// Where and when a block ran. The times are the GPU's, in nanoseconds.
struct BlockRecord {
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t sm;
};

/// The loads of a launch start at `first` and wrap round after this many, far beyond any L2.
inline constexpr std::uint64_t buffer_elements = std::uint64_t{1} << 26;

struct LaunchArguments {
  const float4* buffer;  ///< Null for no loads.
  std::uint64_t first;
  int steps;
  int multiply_adds;
  float factor;          ///< Unknown to the compiler, so that it can fold nothing.
  float* sink;           ///< Never written in fact.
  BlockRecord* records;  ///< One for each block, or null.
};

/// In the calling thread's current context.
cudaError_t launch_probe(int blocks, int threads, cudaStream_t stream, const LaunchArguments& arguments);
cudaError_t probe_attributes(cudaFuncAttributes& attributes);

}  // namespace roofshare::probes
