#pragma once

#include "sim/timeline/digest.hpp"
#include "traces/text/files.hpp"
#include "traces/timeline/words.hpp"

namespace roofshare {

/// Writes what meets the window as a Chrome trace, which Perfetto opens, while the run goes on.
class TraceWriter : public TimelineSink {
 public:
  TraceWriter(const Scenario& scenario, Window window, const std::filesystem::path& path, bool overwrite);

  void add(const Span& span) override;
  void add(const BlockRun& blocks) override;
  void add(const Use& use) override;
  void add(const LaunchRecord& /*launch*/) override {}
  void add(const RequestRecord& request) override;

  /// Without this, no file is left.
  void commit();

 private:
  void name(int process, int thread, const std::string& text);
  void write_counters();
  void flush();

  TimelineWords words_;
  Window window_;
  WholeFile file_;
  std::string buffer_;
  Use use_;  ///< Summed over the partitions.
  Use written_;
  std::int64_t pieces_ = 0;
};

}  // namespace roofshare
