#pragma once

#include "experiments/cli/command.hpp"
#include "experiments/sweep/run.hpp"
#include "experiments/tuning/tuner.hpp"

namespace roofshare::cli {

/// What a program that embeds the commands, as the Python package does, gives one of them and takes from it.
struct Host {
  const ScenarioDocument* document = nullptr;  ///< In place of the operands.
  std::vector<std::string> source{};           ///< The operands and options that give it to `roofshare run`.
  bool is_piped = false;                       ///< It has no file, so `source` reads it from standard input.
  Timer timer{};                               ///< In place of running tune's --command.
  RowSource rows{};                            ///< In place of a sweep's worker processes.

  std::string json{};
  std::string table{};
  std::vector<std::string> notes{};
};

/// What a call of `sweep` would run.
std::unique_ptr<Sweep> planned_sweep(const Call& call);

}  // namespace roofshare::cli
