#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/arrivals.hpp"
#include "sim/event_loop.hpp"
#include "sim/ledger.hpp"
#include "sim/program.hpp"

namespace roofshare {

/// A stream and the operation at its head. Its number is also that of its timer and of its kernel's action.
struct Stream {
  Launch launch;
  const Operation* operation = nullptr;
  const Operation* lane_end = nullptr;
  std::int64_t repeats_left = 0;
  Seconds blocked_since = never;  ///< When it reached an operation that still waits for another stream.
  bool opens_request = false;     ///< The operation depends on nothing but its request's arrival.
  bool wants_gpu = false;
  bool copying = false;
  bool holds_hardware_queue = false;

  Cause::Index cause = Cause::host;
  int behind = no_tenant;
  Seconds charged{};  ///< Its part of the tenant's running time, since its kernel became ready.

  [[nodiscard]] int kernel() const { return operation->kernel_at(repeats_left); }
};

/// What the tenants have done at the current instant, for the engine to act on.
struct Agenda {
  std::vector<Stream*> ready;
  Wake happened;
  bool request_ended = false;
};

/// One tenant during a run: takes its requests in order, and walks each through the stages of its program.
///
/// The host's own clock needs no events. An operation is ready when both the host and its stream have reached it.
class TenantRun {
 public:
  struct Wiring {
    EventLoop* loop = nullptr;
    Agenda* agenda = nullptr;
    TenantView* view = nullptr;
    std::span<Stream> streams;
    std::size_t timer = 0;
  };

  void start(const Program& program, const ArrivalStream& arrivals, const Wiring& wiring);

  /// Its own timer: an arrival, or the end of a request.
  void on_timer();
  void begin_request();
  /// No request arrives from this instant on.
  void stop_arrivals();
  /// The operation at the head of the stream has ended, and holds it for `overhead` more.
  void finish_operation(Stream& stream, Seconds overhead);
  /// Whether the host has already issued a kernel behind the head of this stream, which waits for no other stream.
  [[nodiscard]] bool has_kernel_behind(const Stream& stream) const;

  /// Since when it has only waited for room, or lost to evictions all that it did; or `never`.
  [[nodiscard]] Seconds stuck_since(Seconds now) const;

  /// Says what the stream is doing from now on. The tenant's time goes to the most advanced of its streams.
  void set_cause(Stream& stream, Cause::Index cause, int behind = no_tenant) {
    if (stream.cause != cause || stream.behind != behind) change_cause(stream, cause, behind);
  }

  Ledger ledger;

 private:
  void await_arrival(Seconds last_end);
  void enter_stages();
  void launch(Stream& stream, Seconds free_at);
  void raise(int signal, Seconds date);
  void update_wants_gpu();
  void change_cause(Stream& stream, Cause::Index cause, int behind);

  const Program* program_ = nullptr;
  std::optional<ArrivalStream> arrivals_;
  Wiring wiring_;
  Seconds next_arrival_;

  std::size_t next_stage_ = 0;
  std::size_t open_lanes_ = 0;
  Seconds gpu_done_;     ///< When the lanes that have ended let go of their streams.
  Seconds host_origin_;  ///< The zero of `Operation::issue`.

  std::vector<Seconds> raised_;  ///< When each signal was raised in this request, or never.

  int running_streams_ = 0;
  Seconds causes_since_;
};

}  // namespace roofshare
