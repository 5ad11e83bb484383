#include "sim/tenant_run.hpp"

#include <algorithm>

#include "sim/dates.hpp"
#include "sim/preemption/displacement.hpp"

namespace roofshare {
namespace {

/// A tenant with several streams is charged for the one that ranks highest here.
constexpr std::array<int, Cause::count> precedence = [] {
  std::array<int, Cause::count> rank{};
  rank[Cause::waiting] = 1;
  rank[Cause::switched_out] = 2;
  rank[Cause::copying] = 3;
  rank[Cause::running] = 4;
  return rank;
}();

}  // namespace

void TenantRun::start(const Program& program, const ArrivalStream& arrivals, const Wiring& wiring) {
  program_ = &program;
  arrivals_ = arrivals;
  wiring_ = wiring;
  running_streams_ = 0;
  await_arrival({});
}

void TenantRun::await_arrival(Seconds last_end) {
  next_arrival_ = arrivals_->next(last_end);
  if (next_arrival_ == never) {
    wiring_.view->finished = true;
  } else if (reached(last_end, next_arrival_)) {
    on_timer();
  } else {
    wiring_.loop->set_timer(wiring_.timer, next_arrival_);
  }
}

void TenantRun::on_timer() {
  const Seconds now = wiring_.loop->now();
  TenantView& view = *wiring_.view;
  wiring_.agenda->happened.requests = true;
  if (!view.started) {
    view.arrival = next_arrival_;
    view.kernel_time_left = program_->kernel_time;
    ledger.open(next_arrival_, now);
    return;
  }
  ledger.close(now);
  view.started = false;
  view.arrival = never;
  wiring_.agenda->request_ended = wiring_.agenda->happened.kernels = true;
  await_arrival(now);
}

void TenantRun::stop_arrivals() {
  arrivals_->stop();
  ledger.note_end_of_sharing();
  TenantView& view = *wiring_.view;
  if (view.started || view.arrival < wiring_.loop->now()) return;
  view.arrival = never;
  view.finished = true;
}

void TenantRun::begin_request() {
  wiring_.view->started = true;
  gpu_done_ = host_origin_ = wiring_.loop->now();
  ledger.charge_to(Cause::host, no_tenant, gpu_done_);
  next_stage_ = 0;
  raised_.assign(program_->signals, never);
  enter_stages();
  update_wants_gpu();
}

void TenantRun::enter_stages() {
  while (next_stage_ < program_->stages.size()) {
    const bool first = next_stage_ == 0;
    const Stage& stage = program_->stages[next_stage_++];
    if (stage.host_time) host_origin_ = std::max(gpu_done_, host_origin_ + stage.host_issue) + *stage.host_time;
    open_lanes_ = stage.lanes.size();
    for (const Lane& lane : stage.lanes) {
      Stream& stream = wiring_.streams[lane.stream];
      stream.operation = lane.operations.data();
      stream.lane_end = stream.operation + lane.operations.size();
      stream.repeats_left = stream.operation->repeat;
      stream.opens_request = first;
      launch(stream, gpu_done_);
    }
    if (open_lanes_ > 0) return;
  }
  if (reached(wiring_.loop->now(), host_origin_)) {
    on_timer();
  } else {
    wiring_.loop->set_timer(wiring_.timer, host_origin_);
  }
}

void TenantRun::launch(Stream& stream, Seconds free_at) {
  const Operation& operation = *stream.operation;
  for (const int signal : program_->waits_of(operation)) {
    if (raised_[signal] == never) {
      stream.blocked_since = free_at;
      stream.opens_request = false;
      return;
    }
    free_at = std::max(free_at, raised_[signal]);
  }
  const Seconds issued = host_origin_ + operation.issue;
  const Seconds ready = std::max(issued, free_at) + operation.latency_at(stream.repeats_left);
  stream.wants_gpu = operation.kernel >= 0 && reached(free_at, issued);
  if (reached(wiring_.loop->now(), ready)) {
    wiring_.agenda->ready.push_back(&stream);
  } else {
    wiring_.loop->set_timer(stream.launch.stream, ready);
  }
}

void TenantRun::raise(int signal, Seconds date) {
  raised_[signal] = date;
  for (Stream& stream : wiring_.streams) {
    if (stream.blocked_since != never) launch(stream, std::exchange(stream.blocked_since, never));
  }
}

void TenantRun::finish_operation(Stream& stream, Seconds overhead) {
  const Seconds free_at = wiring_.loop->now() + overhead;
  ledger.overhead_until(free_at);
  stream.opens_request = stream.wants_gpu = false;
  if (stream.repeats_left == 1 && stream.operation->signal >= 0) raise(stream.operation->signal, free_at);
  if (--stream.repeats_left == 0 && ++stream.operation != stream.lane_end) {
    stream.repeats_left = stream.operation->repeat;
  }
  if (stream.repeats_left > 0) {
    launch(stream, free_at);
  } else {
    gpu_done_ = std::max(gpu_done_, free_at);
    if (--open_lanes_ == 0) enter_stages();
  }
  update_wants_gpu();
}

bool TenantRun::has_kernel_behind(const Stream& stream) const {
  const Operation* next = stream.operation + (stream.repeats_left > 1 ? 0 : 1);
  return next != stream.lane_end && next->kernel >= 0 && next->waits == 0 &&
         reached(wiring_.loop->now(), host_origin_ + next->issue);
}

Seconds TenantRun::stuck_since(Seconds now) const {
  Seconds since = ledger.waiting_since();
  for (const Stream& stream : wiring_.streams) {
    const Launch& launch = stream.launch;
    if (launch.displacement == nullptr || launch.view->kernel == nullptr) continue;
    since = std::min(since, launch.displacement->stuck_since(now));
  }
  return since;
}

void TenantRun::update_wants_gpu() {
  wiring_.view->wants_gpu = std::ranges::any_of(wiring_.streams, &Stream::wants_gpu);
  wiring_.agenda->happened.kernels = true;
}

void TenantRun::change_cause(Stream& stream, Cause::Index cause, int behind) {
  const Seconds now = wiring_.loop->now();
  const Seconds elapsed = now - std::exchange(causes_since_, now);
  for (Stream& other : wiring_.streams) {
    if (other.cause == Cause::running) other.charged += elapsed / running_streams_;
  }
  running_streams_ += (cause == Cause::running ? 1 : 0) - (stream.cause == Cause::running ? 1 : 0);
  stream.cause = cause;
  stream.behind = behind;
  const Stream& lead =
      *std::ranges::max_element(wiring_.streams, {}, [](const Stream& s) { return precedence[s.cause]; });
  ledger.charge_to(lead.cause, lead.behind, now);
}

}  // namespace roofshare
