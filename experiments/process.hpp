#pragma once

#include <string>
#include <vector>

#include "models/units.hpp"

namespace roofshare {

struct ProcessResult {
  std::string failure;  ///< How it ended, with its last words. Empty if its status was 0.
  std::string output;   ///< The end of its standard output.
  std::string errors;   ///< The end of its standard error.
  Seconds elapsed{};
  int exit_status = -1;  ///< Negative if it was killed.
};

/// Runs a program from the PATH, with no shell and no input. Whatever it has started is killed when it ends, when it
/// passes `timeout`, and when this process is told to stop. Throws an InputError if it cannot be started.
ProcessResult run_process(const std::vector<std::string>& arguments, Seconds timeout);

/// The last line that is not blank.
std::string_view last_line(std::string_view text);

}  // namespace roofshare
