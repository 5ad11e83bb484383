#include "models/estimates.hpp"

#include <algorithm>

#include "models/kernel_names.hpp"
#include "models/words.hpp"

namespace roofshare {
namespace {

using R = Resource;

/// A thread of a streaming kernel typically reads and writes a few floats.
constexpr double streamed_bytes_per_thread = 16;

}  // namespace

KernelFamily family_of(std::string_view name) {
  // The types of its parameters say nothing of its work.
  const std::string text = lower(without_signature(name));
  const auto named = [&text](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&text](std::string_view part) { return holds(text, part); });
  };
  if (named({"gemv", "gemmsn", "mul_mat_vec"})) return KernelFamily::matrix_vector;
  // AMD's libraries name a product's matrix instruction after "_MI".
  if (named({"xmma", "tensorop", "wmma", "hmma", "gmma", "16816", "1688", "884", "nvjet", "flash", "fmha", "_mi16x",
             "_mi32x", "attn_fwd"})) {
    return KernelFamily::tensor_core;
  }
  if (named({"dgemm"})) return KernelFamily::matrix_fp64;
  if (named({"gemm", "convol", "conv2d", "conv3d", "scudnn", "winograd", "matmul", "cutlass", "cijk_", "dgrad",
             "wgrad"})) {
    return KernelFamily::matrix;
  }
  return named({"elementwise", "pointwise", "copy",   "nchw",    "nhwc",      "transpose", "norm",
                "bn_",         "pool",      "reduce", "softmax", "moments",   "index",     "gather",
                "scatter",     "fill",      "sort",   "scan",    "broadcast", "upsample"})
             ? KernelFamily::streaming
             : KernelFamily::other;
}

void pass_traffic_through(ResourceVector& utilization, const Device& device) {
  const ResourceVector& peak = device.peak;
  utilization[R::l2] = std::max(utilization[R::l2], utilization[R::dram] * peak[R::dram] / peak[R::l2]);
  utilization[R::sm_port] = utilization[R::l2] * peak[R::l2] / peak[R::sm_port];
}

// The proportions are judgements about each kind of kernel, and `calibrate` does not change them.
DemandEstimate estimate_demand(const Kernel& kernel, const Device& device) {
  const auto& measured = std::get<MeasuredWork>(kernel.work);
  const KernelFamily family = measured.family ? *measured.family : family_of(kernel.name);
  const auto estimate = [&device](std::string_view kind, ResourceVector utilization, bool lives_in_l2 = false) {
    pass_traffic_through(utilization, device);
    return DemandEstimate{kind, utilization, lives_in_l2};
  };

  if (family == KernelFamily::matrix_vector) {
    return estimate("matrix-vector",
                    resources({{R::issue, 0.3}, {R::fp32, 0.2}, {R::load_store, 0.3}, {R::dram, 0.9}}));
  }
  if (family == KernelFamily::other) {
    return estimate("other", resources({{R::issue, 0.7}, {R::fp32, 0.4}, {R::load_store, 0.3}, {R::dram, 0.4}}));
  }
  if (family != KernelFamily::streaming) {
    ResourceVector utilization = resources({{R::issue, 0.5}, {R::load_store, 0.4}, {R::l2, 0.3}, {R::dram, 0.15}});
    const R::Index unit = family == KernelFamily::tensor_core && device.peak[R::tensor] > 0 ? R::tensor
                          : family == KernelFamily::matrix_fp64                             ? R::fp64
                                                                                            : R::fp32;
    utilization[unit] = 0.87;
    return estimate(unit == R::tensor ? "tensor-core" : "matrix", utilization);
  }
  // A kernel that ran longer than L2 could feed it loops over more data than its threads suggest.
  const double by_shape = static_cast<double>(kernel.blocks) * kernel.shape.threads * streamed_bytes_per_thread;
  if (std::max(by_shape, measured.duration.value * device.peak[R::dram]) > device.l2_size.value) {
    return estimate("streaming", resources({{R::issue, 0.5}, {R::fp32, 0.1}, {R::load_store, 0.3}, {R::dram, 0.9}}));
  }
  return estimate("streaming-in-l2",
                  resources({{R::issue, 0.7}, {R::fp32, 0.1}, {R::load_store, 0.4}, {R::l2, 0.9}, {R::dram, 0.25}}),
                  true);
}

}  // namespace roofshare
