#pragma once

#include "sim/program.hpp"
#include "sim/sm_classes.hpp"

namespace roofshare {

struct Stream;

struct RequestRecord {
  int tenant = 0;
  Seconds arrival{};
  Seconds begin{};  ///< When it came to the head of its tenant's queue.
  Seconds end{};
  bool counted = false;  ///< In the result's latencies.
  bool late = false;
};

/// Watches a run. With one attached, the engine places the blocks even of a kernel that runs alone, which changes the
/// result by rounding only.
class Observer {
 public:
  virtual ~Observer() = default;
  /// A kernel joins the dispatch queue, or a copy starts. Streams are numbered as in `Orders`.
  virtual void on_begin(Seconds now, int stream, const Operation& operation) = 0;
  virtual void on_end(Seconds now, int stream) = 0;
  /// For the `length` that ends at `now`, a partition's SMs hold these cohorts at these speeds.
  virtual void on_interval(Seconds now, Seconds length, const Partition& partition, const SmClasses& classes) = 0;
  /// All that an instant brings has been done. The arguments stay where they are until the run ends.
  virtual void on_settled(const View& /*view*/, const Orders& /*orders*/, const std::vector<Stream>& /*streams*/) {}
  virtual void on_request(const RequestRecord& /*request*/) {}
};

}  // namespace roofshare
