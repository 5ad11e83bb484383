#pragma once

#include <filesystem>
#include <mutex>

#include "traces/results/json.hpp"

namespace roofshare {

/// Answers the playground's page. Each run has a process of its own, which is stopped at these limits.
class Playground {
 public:
  static constexpr Seconds most_time{5};
  static constexpr Bytes most_memory{2e9};

  /// Messages name `file`, and its folder has the only files that a scenario may read. With `has_files` off, there are
  /// none.
  Playground(std::filesystem::path file, bool has_files);

  /// From {text, settings: [[KEY, VALUE]...]} to {knobs, run, notes, saved}, or to {error} and any knobs. Both are
  /// JSON. Any thread may call it.
  std::string answer(const std::string& request);

 private:
  void fill(const Json& request, Json& answer) const;

  std::filesystem::path file_;
  bool has_files_;
  std::mutex one_at_a_time_;
};

}  // namespace roofshare
