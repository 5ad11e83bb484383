#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/preemption.hpp"
#include "sim/sm_set.hpp"

namespace roofshare {

/// Which SM takes a kernel's next block. Ties go to the lowest SM.
enum class Placement {
  spread,  ///< The one that could hold the most further blocks, as NVIDIA's hardware does.
  pack,    ///< The lowest one with room.
};

/// Holds for the kernel at the head of a stream, and for those that follow it there.
///
/// Kernels queue by rank, lowest first, and then by when they became ready. Each SM serves the first queued kernel
/// that is allowed on it and is under its limit there. Nothing passes that kernel, even if it would fit.
struct KernelOrder {
  double rank = 0;
  SmSet sms = ~SmSet{};
  int limit = unlimited;  ///< Blocks for each SM. Lowering it, or taking SMs away, drains the blocks in excess.
  Placement placement = Placement::spread;
};

/// SMs with their own block scheduler and their own part of L2 and DRAM: the whole device, a MIG instance, or the
/// device as one time-sliced process sees it.
struct Partition {
  int sms = 0;
  double memory_share = 1;
  bool switched_in = true;  ///< While it is out, its blocks stand still and none is placed.
};

struct TenantOrder {
  int partition = 0;              ///< Fixed once the run has started.
  bool admitted = true;           ///< Whether its next request may begin.
  bool gains_by_waiting = false;  ///< Its turn is sure to come, so it is never taken to starve.
};

/// What has a policy's `decide` called, beside its timer.
struct Wake {
  bool requests = false;    ///< A request comes to the head of its tenant's queue, or ends.
  bool kernels = false;     ///< A kernel becomes ready or ends, or a tenant's `wants_gpu` or `finished` may change.
  bool last_block = false;  ///< A kernel's last block is placed, or one is evicted after that.
};

/// A policy's standing orders. They start as: one partition, everything admitted, every kernel equal and free.
class Orders {
 public:
  std::vector<Partition> partitions;  ///< Only `switched_in` may change once the run has started.
  std::vector<TenantOrder> tenants;
  bool one_process = false;  ///< The tenants' streams share one set of hardware queues.
  /// With this, an SM holds one tenant, or two kernels under `dual-kernel`, and a kernel that lacks room evicts those
  /// that it outranks, or that are no longer allowed where they are. Fixed once the run has started.
  std::optional<Preemption> preemption;
  Wake wake;
  Seconds timer = never;  ///< A date at which to decide again. It is cleared when it fires.

  void reset(int sms, std::span<const int> streams_of_tenants) {
    partitions.assign(1, {sms});
    tenants.assign(streams_of_tenants.size(), {});
    one_process = false;
    preemption.reset();
    wake = {};
    timer = never;
    first_stream_.assign(1, 0);
    for (const int streams : streams_of_tenants) first_stream_.push_back(first_stream_.back() + streams);
    kernels_.assign(first_stream_.back(), {});
  }

  /// Streams are numbered across the tenants, in the tenants' order.
  [[nodiscard]] int first_stream(std::size_t tenant) const { return first_stream_[tenant]; }
  [[nodiscard]] const KernelOrder& kernel(std::size_t stream) const { return kernels_[stream]; }

  KernelOrder& change_kernel(std::size_t stream) {
    kernels_changed_ = true;
    return kernels_[stream];
  }
  std::span<KernelOrder> change_kernels_of(std::size_t tenant) {
    kernels_changed_ = true;
    return {kernels_.begin() + first_stream_[tenant], kernels_.begin() + first_stream_[tenant + 1]};
  }

  /// For the engine: whether a kernel order may have changed since the last call.
  bool take_kernel_changes() { return std::exchange(kernels_changed_, false); }

 private:
  std::vector<KernelOrder> kernels_;
  std::vector<int> first_stream_;
  bool kernels_changed_ = false;
};

}  // namespace roofshare
