#include "experiments/probes/cuda/kernel.hpp"

namespace roofshare::probes {
namespace {

__device__ std::uint64_t now() {
  std::uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
  return time;
}

__global__ void probe(LaunchArguments arguments) {
  const std::uint64_t start = arguments.records != nullptr ? now() : 0;
  const std::uint64_t stride = std::uint64_t{gridDim.x} * blockDim.x;
  std::uint64_t place = arguments.first + std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const float factor = arguments.factor;
  float4 sum{factor, 2 * factor, 3 * factor, threadIdx.x * factor};
  for (int step = 0; step < arguments.steps; ++step, place += stride) {
    const float4 term = arguments.buffer != nullptr ? arguments.buffer[place % buffer_elements] : float4{1, 2, 3, 4};
#pragma unroll 16
    for (int i = 0; i < arguments.multiply_adds; ++i) {
      sum = {fmaf(sum.x, factor, term.x), fmaf(sum.y, factor, term.y), fmaf(sum.z, factor, term.z),
             fmaf(sum.w, factor, term.w)};
    }
  }
  if (sum.x + sum.y + sum.z + sum.w < 0) *arguments.sink = sum.x;

  if (arguments.records == nullptr) return;
  __syncthreads();
  if (threadIdx.x > 0) return;
  std::uint32_t sm;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  arguments.records[blockIdx.x] = {start, now(), sm};
}

}  // namespace

cudaError_t launch_probe(int blocks, int threads, cudaStream_t stream, const LaunchArguments& arguments) {
  cudaGetLastError();  // An earlier run may have left one.
  probe<<<blocks, threads, 0, stream>>>(arguments);
  return cudaGetLastError();
}

cudaError_t probe_attributes(cudaFuncAttributes& attributes) { return cudaFuncGetAttributes(&attributes, probe); }

}  // namespace roofshare::probes
