#pragma once

#include "sim/timeline/recorder.hpp"

namespace roofshare {

/// What every picture of a run calls its pieces.
class TimelineWords {
 public:
  struct StreamName {
    int tenant;
    std::string name;  ///< Empty if the tenant has only one.
  };

  explicit TimelineWords(const Scenario& scenario);

  [[nodiscard]] const std::vector<StreamName>& streams() const { return streams_; }
  [[nodiscard]] const std::string& kernel(int tenant, int code) const { return kernels_[tenant][code]; }
  /// The kernel's name if it is running, and otherwise `kind_of`.
  [[nodiscard]] std::string title(const Span& span) const;
  /// In a sentence. Empty if the title says all.
  [[nodiscard]] std::string reason(const Span& span) const;

 private:
  const Scenario& scenario_;
  std::vector<StreamName> streams_;
  std::vector<std::vector<std::string>> kernels_;
};

/// running, copying, host, switched out, "waiting, evicted" or waiting.
std::string_view kind_of(Span::Doing doing);

/// running, draining, stopping, being saved or being restored.
std::string_view kind_of(const BlockRun& blocks);

}  // namespace roofshare
