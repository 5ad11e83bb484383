#pragma once

#include <map>

#include "sim/timeline/recorder.hpp"

namespace roofshare {

struct Window {
  Seconds from{};
  Seconds to = never;

  [[nodiscard]] bool meets(Seconds begin, Seconds end) const { return begin < to && end > from; }
};

/// As much of a run as a picture can hold: every piece from the start of a window, until there are enough, and sums
/// over the whole. Only the latencies grow with the run.
class Digest : public TimelineSink {
 public:
  /// Sums over the launches of one kernel.
  struct KernelTotals {
    std::int64_t launches = 0;
    ResourceVector work = resources();
    Seconds alone{};
    Seconds in_company{};  ///< From the first block to the last.
    Seconds waited{};      ///< For the first block.
  };
  struct Latencies {
    std::vector<Seconds> all{};
    RequestRecord slowest{};
  };
  /// Tenants from this one on share a row of `bins`.
  static constexpr int most_tenants_apart = 16;

  Digest(const Scenario& scenario, Window window, std::size_t most_pieces);

  void add(const Span& span) override { keep(spans, span, span.from, span.to); }
  void add(const BlockRun& run) override { keep(blocks, run, run.from, run.to); }
  void add(const Use& use) override;
  void add(const LaunchRecord& launch) override;
  void add(const RequestRecord& request) override;

  Window detail;  ///< The pieces below are all those that meet it.
  std::vector<Span> spans;
  std::vector<BlockRun> blocks;
  std::vector<RequestRecord> requests;

  /// A column for each `bin_width` of the run, with seconds at the peak of each resource, and then of each tenant's
  /// warps.
  Eigen::MatrixXd bins;
  Seconds bin_width{0x1p-40};
  std::map<std::pair<int, int>, KernelTotals> kernels;  ///< By tenant and code.
  std::vector<Latencies> latencies;                     ///< By tenant.

  /// Makes the bins reach that far.
  void cover(Seconds date);

 private:
  template <class Piece>
  void keep(std::vector<Piece>& pieces, const Piece& piece, Seconds from, Seconds to) {
    if (!detail.meets(from, to)) return;
    pieces.push_back(piece);
    if (++pieces_ == most_pieces_) detail.to = std::min(detail.to, to);
  }

  std::size_t most_pieces_;
  std::size_t pieces_ = 0;
  Eigen::VectorXd column_;
};

}  // namespace roofshare
