#include "tests/support/reference.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "sim/arrivals.hpp"
#include "sim/dates.hpp"
#include "sim/policy.hpp"
#include "sim/program.hpp"

namespace roofshare::testing {
namespace {

struct Block {
  int stream;
  double remaining = 1;
  double time = 0;
};
using Sm = std::vector<Block>;

struct Stream {
  std::deque<Operation> operations;  // One for each repeat.
  Seconds ready = never;
  Seconds copy_end = never;
  Seconds blocked_since = never;
  bool opens_request = false;
  bool wants_gpu = false;
  bool started = false;
};

struct Host {
  Program program;
  Seconds next_arrival;
  std::size_t next_stage = 0;
  Seconds origin;
  Seconds gpu_done;
  Seconds request_end = never;
  std::map<int, Seconds> raised;
};

class Reference {
 public:
  explicit Reference(const Scenario& scenario)
      : scenario_(scenario), device_(scenario.device), arrivals_(arrival_streams(scenario)) {
    std::vector<int> stream_counts;
    for (const Tenant& tenant : scenario.tenants) {
      const Program program =
          compile(*tenant.workload, device_, tenant.measured_on ? *tenant.measured_on : device_, scenario.model);
      kernels_.insert(kernels_.end(), program.streams, {.tenant = static_cast<int>(hosts_.size())});
      stream_counts.push_back(program.streams);
      hosts_.push_back({program, arrivals_[hosts_.size()].next({})});
    }
    orders_.reset(device_.sms, stream_counts);
    policy_ = start_policy(scenario, orders_);
    for (int tenant = 0; tenant < tenant_count(); ++tenant) {
      const double share = orders_.partitions[orders_.tenants[tenant].partition].memory_share;
      for (KernelCost& kernel : hosts_[tenant].program.kernels) confine_to_l2_share(kernel, share);
    }
    streams_.resize(kernels_.size());
    tenants_.resize(hosts_.size());
    result_.tenants.resize(hosts_.size());
    for (const Partition& partition : orders_.partitions) sms_.emplace_back(partition.sms);
  }

  ReferenceResult run() {
    while (true) {
      end_copies_and_requests();
      for (int i = 0; quotas_are_met() && i < tenant_count(); ++i) {
        arrivals_[i].stop();
        stopping_ = true;
        if (!tenants_[i].started && tenants_[i].arrival >= now_) tenants_[i] = {.finished = true};
      }
      if (std::ranges::all_of(tenants_, &TenantView::finished)) break;
      if (orders_.wake.requests) decide();
      begin_requests();
      queue_ready_operations();
      // The policy is asked at every event, so a policy that needs a wake-up it did not ask for disagrees.
      do decide();
      while (dispatch());
      advance();
    }
    result_.makespan = now_;
    result_.sm_active /= now_.value * device_.sms;
    result_.occupancy /= now_.value * device_.sms * empty_sm(device_.sm).warps;
    return result_;
  }

 private:
  [[nodiscard]] int stream_count() const { return static_cast<int>(streams_.size()); }
  [[nodiscard]] int tenant_count() const { return static_cast<int>(hosts_.size()); }
  [[nodiscard]] int partition_of(int stream) const { return orders_.tenants[kernels_[stream].tenant].partition; }
  std::span<Stream> streams_of(int tenant) {
    return std::span(streams_).subspan(orders_.first_stream(tenant), hosts_[tenant].program.streams);
  }
  std::vector<int>& queue_line(int stream) { return queue_lines_[orders_.one_process ? 0 : kernels_[stream].tenant]; }

  [[nodiscard]] bool quotas_are_met() const {
    for (int i = 0; i < tenant_count(); ++i) {
      const Tenant& tenant = scenario_.tenants[i];
      const bool by_quota = is_closed(tenant) && !scenario_.duration;
      if (by_quota ? result_.tenants[i].requests < closed_quota(tenant) : !tenants_[i].finished) {
        return false;
      }
    }
    return true;
  }

  void decide() {
    for (int i = 0; i < tenant_count(); ++i) {
      tenants_[i].wants_gpu = std::ranges::any_of(streams_of(i), &Stream::wants_gpu);
    }
    if (reached(now_, orders_.timer)) orders_.timer = never;
    if (policy_) policy_->decide({now_, tenants_, kernels_}, orders_);
  }

  // The host side.

  void end_copies_and_requests() {
    for (int i = 0; i < stream_count(); ++i) {
      if (!reached(now_, streams_[i].copy_end)) continue;
      streams_[i].copy_end = never;
      std::erase(copy_lines_[streams_[i].operations.front().copy_engine], i);
      end_operation(i, {});
    }
    for (int i = 0; i < tenant_count(); ++i) {
      Host& host = hosts_[i];
      if (reached(now_, host.request_end)) {
        ReferenceResult::Tenant& served = result_.tenants[i];
        const Seconds latency = now_ - tenants_[i].arrival;
        ++served.requests;
        if (!(stopping_ && latency.value < served.mean_latency())) served.latencies.push_back(latency);
        host.request_end = never;
        host.next_arrival = arrivals_[i].next(now_);
        tenants_[i] = {.finished = host.next_arrival == never};
      }
      if (reached(now_, host.next_arrival)) tenants_[i].arrival = std::exchange(host.next_arrival, never);
    }
  }

  void begin_requests() {
    for (int i = 0; i < tenant_count(); ++i) {
      if (tenants_[i].arrival == never || tenants_[i].started || !orders_.tenants[i].admitted) continue;
      tenants_[i].started = true;
      hosts_[i].origin = hosts_[i].gpu_done = now_;
      hosts_[i].next_stage = 0;
      hosts_[i].raised.clear();
      begin_stage(i);
    }
  }

  void begin_stage(int tenant) {
    Host& host = hosts_[tenant];
    const Stage& stage = host.program.stages[host.next_stage++];
    if (stage.host_time) host.origin = std::max(host.gpu_done, host.origin + stage.host_issue) + *stage.host_time;
    for (const Lane& lane : stage.lanes) {
      Stream& stream = streams_of(tenant)[lane.stream];
      for (const Operation& operation : lane.operations) {
        Operation silent = operation;
        silent.signal = -1;
        stream.operations.insert(stream.operations.end(), operation.repeat - 1, silent);
        stream.operations.push_back(operation);
      }
      stream.opens_request = host.next_stage == 1;
      launch(stream, host, host.gpu_done);
    }
    if (host.next_stage == host.program.stages.size()) {
      host.request_end = host.origin;
    } else if (stage.lanes.empty()) {
      begin_stage(tenant);
    }
  }

  static void launch(Stream& stream, const Host& host, Seconds free_at) {
    const Operation& operation = stream.operations.front();
    stream.blocked_since = never;
    for (const int signal : host.program.waits_of(operation)) {
      if (!host.raised.contains(signal)) {
        stream.blocked_since = free_at;
        stream.opens_request = false;
        return;
      }
      free_at = std::max(free_at, host.raised.at(signal));
    }
    stream.ready = std::max(free_at, host.origin + operation.issue) + operation.latency;
    stream.wants_gpu = operation.kernel >= 0 && reached(free_at, host.origin + operation.issue);
  }

  void end_operation(int number, Seconds overhead) {
    Stream& stream = streams_[number];
    const int tenant = kernels_[number].tenant;
    hosts_[tenant].raised[stream.operations.front().signal] = now_ + overhead;
    for (Stream& other : streams_of(tenant)) {
      if (other.blocked_since != never) launch(other, hosts_[tenant], other.blocked_since);
    }
    stream.operations.pop_front();
    stream.opens_request = stream.wants_gpu = false;
    if (!stream.operations.empty()) return launch(stream, hosts_[tenant], now_ + overhead);
    hosts_[tenant].gpu_done = std::max(hosts_[tenant].gpu_done, now_ + overhead);
    if (std::ranges::all_of(streams_of(tenant), [](const Stream& any) { return any.operations.empty(); })) {
      begin_stage(tenant);
    }
  }

  void queue_ready_operations() {
    for (const bool arrivals : {false, true}) {
      for (int i = 0; i < stream_count(); ++i) {
        Stream& stream = streams_[i];
        if (stream.opens_request != arrivals || !reached(now_, stream.ready)) continue;
        stream.ready = never;
        const Operation& operation = stream.operations.front();
        std::vector<int>& line = operation.kernel >= 0 ? queue_line(i) : copy_lines_[operation.copy_engine];
        if (std::ranges::count(line, i) == 0) line.push_back(i);
        stream.wants_gpu = operation.kernel >= 0;
        if (stream.wants_gpu && std::ranges::find(line, i) - line.begin() < device_.hardware_queues) enqueue(i);
      }
    }
    for (const auto& [engine, line] : copy_lines_) {
      for (const int i : line) {
        const bool its_turn = engine < 0 || i == line.front();
        if (its_turn && streams_[i].copy_end == never) {
          streams_[i].copy_end = now_ + streams_[i].operations.front().copy_time;
        }
      }
    }
  }

  // The GPU side.

  void enqueue(int stream) {
    KernelView& view = kernels_[stream];
    view.kernel = &hosts_[view.tenant].program.kernels[streams_[stream].operations.front().kernel];
    view.unplaced = view.kernel->blocks;
    streams_[stream].started = false;
    queue_.push_back(stream);
  }

  [[nodiscard]] int room(const Sm& sm, int stream) const {
    Room free = empty_sm(device_.sm);
    for (const Block& block : sm) free.add(kernels_[block.stream].kernel->block, -1);
    const KernelCost& kernel = *kernels_[stream].kernel;
    const auto own = static_cast<int>(std::ranges::count(sm, stream, &Block::stream));
    return free.fits(kernel.block, std::max(0, std::min(kernel.blocks_per_sm, orders_.kernel(stream).limit) - own));
  }

  [[nodiscard]] bool may_start(int stream) const {
    const auto resident_here = [&](int other) {
      return streams_[other].started && partition_of(other) == partition_of(stream);
    };
    return streams_[stream].started || std::ranges::count_if(queue_, resident_here) < device_.max_kernels;
  }

  /// Places the kernel's next block, if it can.
  bool place_block(int stream, const SmSet& open) {
    std::vector<Sm>& sms = sms_[partition_of(stream)];
    Sm* best = nullptr;
    int best_room = 0;
    for (std::size_t i = 0; i < sms.size(); ++i) {
      int here = open[i] ? room(sms[i], stream) : 0;
      if (orders_.kernel(stream).placement == Placement::pack) here = std::min(here, 1);
      if (here > best_room) std::tie(best, best_room) = std::pair(&sms[i], here);
    }
    if (best == nullptr) return false;
    best->push_back({stream});
    streams_[stream].started = true;
    --kernels_[stream].unplaced;
    ++kernels_[stream].resident;
    Seconds& start = result_.tenants[kernels_[stream].tenant].start;
    start = std::min(start, now_);
    return true;
  }

  /// Returns whether it must be done again.
  bool dispatch() {
    std::vector<int> ranked = queue_;
    std::ranges::stable_sort(ranked, {}, [this](int stream) { return orders_.kernel(stream).rank; });
    std::vector<SmSet> held(sms_.size());
    bool again = false;
    for (const int stream : ranked) {
      const int partition = partition_of(stream);
      if (!orders_.partitions[partition].switched_in || kernels_[stream].unplaced == 0 || !may_start(stream)) continue;
      const KernelOrder& order = orders_.kernel(stream);
      while (kernels_[stream].unplaced > 0 && place_block(stream, order.sms & ~held[partition])) again = true;
      for (std::size_t i = 0; kernels_[stream].unplaced > 0 && i < sms_[partition].size(); ++i) {
        if (order.sms[i] && std::ranges::count(sms_[partition][i], stream, &Block::stream) < order.limit) {
          held[partition].set(i);
        }
      }
    }
    return release_hardware_queues() || again;
  }

  bool release_hardware_queues() {
    bool passed_on = false;
    for (int i = 0; i < stream_count(); ++i) {
      if (kernels_[i].kernel == nullptr || kernels_[i].unplaced > 0) continue;
      const std::deque<Operation>& operations = streams_[i].operations;
      if (operations.size() > 1 && operations[1].kernel >= 0 && operations[1].waits == 0 &&
          reached(now_, hosts_[kernels_[i].tenant].origin + operations[1].issue)) {
        continue;
      }
      std::vector<int>& line = queue_line(i);
      if (std::erase(line, i) == 0 || std::ssize(line) < device_.hardware_queues) continue;
      enqueue(line[device_.hardware_queues - 1]);
      passed_on = true;
    }
    return passed_on;
  }

  /// Sets the speed of every block that is running, and returns those blocks.
  std::vector<Block*> running_blocks() {
    std::vector<Block*> running;
    for (std::size_t partition = 0; partition < sms_.size(); ++partition) {
      if (!orders_.partitions[partition].switched_in) continue;
      Mix mix;
      std::vector<std::pair<Block*, std::size_t>> places;
      for (Sm& sm : sms_[partition]) {
        for (const Block& block : sm) mix.add_resident(kernels_[block.stream].kernel->demand, 1);
        for (std::size_t place = mix.add_group(1); Block & block : sm) places.emplace_back(&block, place++);
      }
      mix.solve(orders_.partitions[partition].memory_share);
      for (const auto& [block, place] : places) running.emplace_back(block)->time = mix.residents()[place].block_time;
    }
    return running;
  }

  void advance() {
    Seconds timer = orders_.timer;
    for (const Stream& stream : streams_) timer = std::min({timer, stream.ready, stream.copy_end});
    for (const Host& host : hosts_) timer = std::min({timer, host.next_arrival, host.request_end});
    const std::vector<Block*> running = running_blocks();
    double step = never.value;
    double shortest = never.value;
    for (const Block* block : running) {
      step = std::min(step, block->remaining * block->time);
      shortest = std::min(shortest, block->time);
    }
    const bool timer_first = step + shortest * block_tolerance / 2 >= (timer - now_).value;
    if (timer_first) step = (timer - now_).value;
    if (step == never.value) throw std::logic_error("the reference simulator has stalled");
    now_ = timer_first ? timer : now_ + Seconds{step};

    for (Block* block : running) {
      block->remaining -= step / block->time;
      kernels_[block->stream].blocks_done += step / block->time;
      kernels_[block->stream].resident -= block->remaining <= block_tolerance ? 1 : 0;
      result_.occupancy += step * kernels_[block->stream].kernel->block.warps;
    }
    for (std::size_t partition = 0; partition < sms_.size(); ++partition) {
      for (Sm& sm : sms_[partition]) {
        if (orders_.partitions[partition].switched_in && !sm.empty()) result_.sm_active += step;
        std::erase_if(sm, [](const Block& block) { return block.remaining <= block_tolerance; });
      }
    }
    for (int i = 0; i < stream_count(); ++i) {
      KernelView& view = kernels_[i];
      if (view.kernel == nullptr || view.unplaced > 0 || view.resident > 0) continue;
      const Seconds overhead = view.kernel->overhead;
      view = {.tenant = view.tenant};
      std::erase(queue_, i);
      ++result_.launches;
      end_operation(i, overhead);
    }
  }

  const Scenario& scenario_;
  const Device& device_;
  std::vector<ArrivalStream> arrivals_;
  Orders orders_;
  std::unique_ptr<Policy> policy_;
  Seconds now_;
  std::vector<Host> hosts_;
  std::vector<TenantView> tenants_;
  std::vector<Stream> streams_;
  std::vector<KernelView> kernels_;
  std::map<int, std::vector<int>> copy_lines_;   // By engine.
  std::map<int, std::vector<int>> queue_lines_;  // By process: the holders of hardware queues, then those waiting.
  std::vector<int> queue_;
  std::vector<std::vector<Sm>> sms_;  // By partition.
  ReferenceResult result_;
  bool stopping_ = false;
};

}  // namespace

ReferenceResult simulate_block_by_block(const Scenario& scenario) { return Reference(scenario).run(); }

}  // namespace roofshare::testing
