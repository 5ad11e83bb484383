#pragma once

#include <vector>

#include "sim/observer.hpp"
#include "sim/tenant_run.hpp"

namespace roofshare {

/// A stretch in which a stream does one thing.
struct Span {
  enum class Doing : std::uint8_t {
    nothing,
    running,
    copying,
    host,
    switched_out,
    preempted,  ///< It has started, and has lost all its SMs.
    awaits_admission,
    awaits_copy_engine,
    awaits_queue,
    awaits_room,
  };
  /// What most of a waiting kernel's SMs are short of. With `nothing`, a block would fit on one.
  enum class Lack : std::uint8_t { unknown, nothing, threads, slots, registers, shared_memory };

  Seconds from{};
  Seconds to{};
  int tenant = 0;
  int stream = 0;
  Doing doing = Doing::nothing;
  int kernel = -1;  ///< Its `KernelCost::code`.
  int behind = no_tenant;
  Lack lack = Lack::unknown;
  std::uint64_t operation = 0;  ///< Tells a stream's launches and copies apart.
};

/// Blocks that run in step on neighbouring SMs, from when they are placed until they end or something changes.
struct BlockRun {
  Seconds from{};
  Seconds to{};
  int tenant = 0;
  int stream = 0;
  int kernel = 0;
  int first_sm = 0;  ///< In the whole device.
  int sms = 0;
  int blocks = 0;      ///< On each SM.
  int first_warp = 0;  ///< Those before it on the SM hold so many.
  int warps = 0;       ///< On each SM.
  int all_warps = 0;   ///< Those of every resident there.
  Phase phase = Phase::running;
  bool draining = false;
  bool many_waves = false;  ///< Too many to give one by one.
};

/// What one partition does for a while.
struct Use {
  Seconds from{};
  Seconds to{};
  ResourceVector peaks = resources();  ///< Parts of the device's.
  std::vector<double> occupancy{};     ///< By tenant: parts of the device's warp slots.
};

struct LaunchRecord {
  int tenant = 0;
  const KernelCost* kernel = nullptr;  ///< Valid during the call.
  Seconds ready{};
  Seconds start{};
  Seconds end{};
};

/// Takes each piece of a run when that piece has ended.
class TimelineSink {
 public:
  virtual ~TimelineSink() = default;
  virtual void add(const Span& span) = 0;
  virtual void add(const BlockRun& blocks) = 0;
  virtual void add(const Use& use) = 0;
  virtual void add(const LaunchRecord& launch) = 0;
  virtual void add(const RequestRecord& request) = 0;
};

/// Turns what an observer sees into the pieces of a timeline. It keeps only those that are still open.
class Recorder : public Observer {
 public:
  Recorder(const Scenario& scenario, std::vector<TimelineSink*> sinks);

  void on_begin(Seconds now, int stream, const Operation& operation) override;
  void on_end(Seconds now, int stream) override;
  void on_interval(Seconds now, Seconds length, const Partition& partition, const SmClasses& classes) override;
  void on_settled(const View& view, const Orders& orders, const std::vector<Stream>& streams) override;
  void on_request(const RequestRecord& request) override { emit(request); }

  /// Call it when the run has ended.
  void finish(Seconds now);

 private:
  struct Lane {
    Span span;
    LaunchRecord launch;
    std::uint64_t operations = 0;
    const Launch* waiting = nullptr;
  };

  template <class Piece>
  void emit(const Piece& piece) {
    for (TimelineSink* sink : sinks_) sink->add(piece);
  }
  Lane& lane(int stream);
  void change(Lane& lane, Span next, Seconds now);
  void add_blocks(BlockRun run, const Cohort& cohort);
  void close_blocks(Seconds before);

  const Scenario& scenario_;
  std::vector<TimelineSink*> sinks_;
  const Orders* orders_ = nullptr;
  std::vector<Lane> lanes_;
  std::vector<BlockRun> open_blocks_;
  Use use_;
};

/// Simulates the scenario for those sinks. A file of SimTBS gives them nothing.
Result record(const Scenario& scenario, std::vector<TimelineSink*> sinks);

}  // namespace roofshare
