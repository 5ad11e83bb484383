#pragma once

#include "experiments/cli/command.hpp"
#include "sim/timeline/digest.hpp"

namespace roofshare::cli {

void declare_report(options::options_description& description);
void declare_window(options::options_description& description);

/// --window.
Window window_of(const Call& call);

/// The file of --report, if there is to be one. Whatever would stop it from being written is known at once.
class Report {
 public:
  explicit Report(const Call& call);

  explicit operator bool() const { return call_.has("report"); }
  void write(Json data);

 private:
  const Call& call_;
};

/// `roofshare run`, with this call's scenario and settings.
std::string run_command_of(const Call& call);

}  // namespace roofshare::cli
