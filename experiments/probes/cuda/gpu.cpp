#include "experiments/probes/cuda/gpu.hpp"

#include <cuda.h>

#include <chrono>
#include <future>
#include <list>
#include <memory>
#include <stdexcept>

namespace roofshare::probes {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds warm_up{100};
constexpr std::chrono::milliseconds window{400};
constexpr CUdevice first_gpu = 0;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void check(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* text = nullptr;
  cuGetErrorString(status, &text);
  throw std::runtime_error(text != nullptr ? text : "an unknown error in the CUDA driver");
}

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<release>>;

template <class Element>
Owned<Element*, cudaFree> zeroed(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(Element)));
  Owned<Element*, cudaFree> owned(static_cast<Element*>(memory));
  check(cudaMemset(memory, 0, count * sizeof(Element)));
  return owned;
}

/// A tenant with its context, its stream and its memory.
class Client {
 public:
  /// Separate contexts take turns as separate processes do. With `sms` it gets a green one.
  Client(const ProbeTenant& tenant, bool own_context, CUdevResource* sms) : kernel_(tenant.kernel) {
    if (own_context) {
#if CUDA_VERSION >= 13000
      check(cuCtxCreate(&context_, nullptr, 0, first_gpu));
#else
      check(cuCtxCreate(&context_, 0, first_gpu));
#endif
      own_context_.reset(context_);
    } else {
      check(cudaSetDevice(first_gpu));
      check(cuCtxGetCurrent(&context_));
    }
    buffer_ = zeroed<float4>(buffer_elements);
    sink_ = zeroed<float>(1);
    records_ = zeroed<BlockRecord>(kernel_.blocks);
    check(cudaDeviceSynchronize());
    open_stream(tenant.high_priority, sms);
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { cuCtxSetCurrent(context_); }

  /// Makes requests until `end`, and times those that lie wholly between `start` and then.
  std::optional<double> mean_latency_us(Clock::time_point start, Clock::time_point end) {
    check(cuCtxSetCurrent(context_));
    std::chrono::duration<double, std::micro> total{};
    int requests = 0;
    for (Clock::time_point arrival = Clock::now(), done; arrival < end; arrival = done) {
      for (int i = 0; i < kernel_.repeat; ++i) launch(nullptr);
      check(cudaStreamSynchronize(stream_.get()));
      done = Clock::now();
      if (arrival < start || done > end) continue;
      total += done - arrival;
      ++requests;
    }
    return requests > 0 ? std::optional(total.count() / requests) : std::nullopt;
  }

  void launch_recorded() {
    check(cuCtxSetCurrent(context_));
    launch(records_.get());
  }

  std::vector<BlockRecord> records() {
    check(cuCtxSetCurrent(context_));
    check(cudaStreamSynchronize(stream_.get()));
    std::vector<BlockRecord> records(kernel_.blocks);
    check(cudaMemcpy(records.data(), records_.get(), records.size() * sizeof(BlockRecord), cudaMemcpyDeviceToHost));
    return records;
  }

 private:
  void open_stream(bool high_priority, CUdevResource* sms) {
    int low = 0;
    int high = 0;
    check(cudaDeviceGetStreamPriorityRange(&low, &high));
    CUstream stream = nullptr;
    if (sms == nullptr) {
      check(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, high_priority ? high : low));
    } else {
      CUdevResourceDesc description = nullptr;
      CUgreenCtx green = nullptr;
      check(cuDevResourceGenerateDesc(&description, sms, 1));
      check(cuGreenCtxCreate(&green, description, first_gpu, CU_GREEN_CTX_DEFAULT_STREAM));
      green_.reset(green);
      check(cuCtxFromGreenCtx(&context_, green));
      check(cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, high_priority ? high : low));
    }
    stream_.reset(stream);
  }

  void launch(BlockRecord* records) {
    check(launch_probe(kernel_.blocks, kernel_.threads, stream_.get(),
                       {kernel_.loads ? buffer_.get() : nullptr, next_element_, kernel_.steps, kernel_.multiply_adds,
                        0.5F, sink_.get(), records}));
    // Each launch reads on from where the last one stopped, and so finds nothing in L2.
    next_element_ += static_cast<std::uint64_t>(kernel_.thread_steps());
  }

  ProbeKernel kernel_;
  std::uint64_t next_element_ = 0;
  CUcontext context_ = nullptr;
  // In the reverse of the order in which they must go.
  Owned<CUcontext, cuCtxDestroy> own_context_;
  Owned<CUgreenCtx, cuGreenCtxDestroy> green_;
  Owned<float4*, cudaFree> buffer_;
  Owned<float*, cudaFree> sink_;
  Owned<BlockRecord*, cudaFree> records_;
  Owned<CUstream, cuStreamDestroy> stream_;
};

/// Equal and disjoint sets of SMs, one for each tenant.
std::vector<CUdevResource> split_sms(ProbeRun& run) {
  // An older driver lacks the functions, and would end the program at the first call.
  constexpr int first_with_green_streams = 12050;
  int version = 0;
  check(cudaDriverGetVersion(&version));
  if (version < first_with_green_streams) throw std::runtime_error("green contexts need a driver for CUDA 12.5");
  CUdevResource all{};
  check(cuDeviceGetDevResource(first_gpu, &all, CU_DEV_RESOURCE_TYPE_SM));
  std::vector<CUdevResource> groups(run.tenants.size());
  auto made = static_cast<unsigned>(groups.size());
  check(cuDevSmResourceSplitByCount(groups.data(), &made, &all, nullptr, 0, run.tenants.front().sms));
  if (made < groups.size()) throw std::runtime_error("the GPU offers no such split of its SMs");
  for (ProbeTenant& tenant : run.tenants) tenant.sms = static_cast<int>(groups.front().sm.smCount);
  return groups;
}

}  // namespace

GpuFacts open_gpu() {
  check(cudaSetDevice(first_gpu));
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, first_gpu));
  cudaFuncAttributes attributes{};
  check(probe_attributes(attributes));
  GpuFacts facts{properties.name, properties.multiProcessorCount, attributes.numRegs};
  check(cudaDriverGetVersion(&facts.driver_version));
  return facts;
}

std::vector<Observed> measure(ProbeRun& run) {
  std::vector<CUdevResource> groups = run.policy == "green" ? split_sms(run) : std::vector<CUdevResource>{};
  std::list<Client> clients;
  for (const ProbeTenant& tenant : run.tenants) {
    clients.emplace_back(tenant, run.policy == "timeslice", groups.empty() ? nullptr : &groups[clients.size()]);
  }

  const Clock::time_point start = Clock::now() + warm_up;
  std::vector<std::future<std::optional<double>>> latencies;
  latencies.reserve(clients.size());
  for (Client& client : clients) {
    latencies.push_back(std::async(std::launch::async, &Client::mean_latency_us, &client, start, start + window));
  }
  std::vector<Observed> observed;
  observed.reserve(clients.size());
  for (auto& latency : latencies) observed.push_back({latency.get(), {}});
  for (Client& client : clients) client.launch_recorded();
  for (std::size_t i = 0; Client & client : clients) observed[i++].blocks = client.records();
  return observed;
}

}  // namespace roofshare::probes
