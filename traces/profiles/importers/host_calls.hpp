#pragma once

#include "traces/profiles/builder.hpp"

namespace roofshare::importers {

/// What a trace shows of the host's calls, and what that says of the GPU's events: which iteration each belongs to,
/// which the host waited before, and which wait for another stream.
class HostCalls {
 public:
  /// One stream is made to wait for the work that another had been given when an event was recorded.
  struct StreamWait {
    std::uint32_t stream;
    std::uint32_t call;
    std::optional<std::uint32_t> awaited_stream{};  ///< Unset if the trace does not say.
    std::uint32_t recording_call = 0;
  };

  /// A call of the CUDA or HIP runtime, or of the driver.
  void add_call(std::string_view function, std::int64_t process, std::uint32_t call, Timestamp start, Timestamp end);
  /// A stretch that the program has named. It counts if the name is that of an iteration, such as "ProfilerStep#3".
  void add_range(std::string_view name, std::int64_t process, Timestamp start, Timestamp end);
  void add_wait(const StreamWait& wait) { waits_.push_back(wait); }

  [[nodiscard]] bool marks_iterations() const { return !ranges_.empty(); }

  /// Once the builder's events are sorted.
  void apply(ProfileBuilder& builder);

 private:
  struct Issue {
    std::int64_t process;
    std::uint32_t call;
    double time;
  };
  struct Range {
    std::int64_t process;
    double start;
    double end;
    int number;
  };

  double offset(Timestamp time);
  void mark_iterations(Profile& profile, double first_event);
  void mark_syncs(Profile& profile, double first_event);
  void link_streams(Profile& profile) const;

  std::optional<Timestamp> zero_;  ///< The times kept are seconds from here.
  std::deque<Issue> issues_;
  std::deque<std::pair<std::int64_t, double>> sync_ends_;  ///< With their processes.
  TextMap<std::vector<Range>> ranges_;                     ///< By name, less the number.
  std::vector<StreamWait> waits_;
};

}  // namespace roofshare::importers
