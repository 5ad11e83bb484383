#pragma once

#include "experiments/process.hpp"
#include "experiments/tuning/tuner.hpp"
#include "traces/shapes/shape_table.hpp"

namespace roofshare {

/// Looks the times up.
Timer replay_timer(std::span<const ShapeRecord> records);

/// Runs a program for each shape, and reads milliseconds from its last line. Of a shell's rules only quotes and
/// backslashes apply, to split `command` into words. Throws an InputError if it is malformed; so does the first trial,
/// if there is no such program.
Timer command_timer(std::string_view command, std::optional<Seconds> timeout = {});

/// How many of x, y and z the command could vary, going by its placeholders. Zero if it has none.
int dimensions_named(std::string_view command);

/// With {x}, {y} and {z} replaced.
std::string with_shape(std::string text, const Extent& block);

/// Runs trials as processes. Unless one is stated, the timeout follows the longest trial that has succeeded.
class TrialRunner {
 public:
  explicit TrialRunner(std::optional<Seconds> timeout) : timeout_(timeout) {}

  /// `read` gives the time from the last line of output, or throws an InputError, which fails the trial.
  Timing run(const std::vector<std::string>& arguments, const std::function<Seconds(std::string_view)>& read);
  [[nodiscard]] Seconds timeout() const;

 private:
  std::optional<Seconds> timeout_;
  std::optional<Seconds> longest_;
};

}  // namespace roofshare
