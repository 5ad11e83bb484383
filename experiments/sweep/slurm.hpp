#pragma once

#include "experiments/sweep/run.hpp"

namespace roofshare {

struct SlurmRequest {
  std::size_t shards = 1;
  int cores = 1;                        ///< For each shard.
  std::vector<std::string> program;     ///< What starts Roofshare, on every node.
  std::vector<std::string> arguments;   ///< Of `sweep`, less those that say where and how it runs.
  std::vector<std::string> for_sbatch;  ///< The user's own options, for both jobs.
};

struct SlurmJobs {
  std::string array;
  std::string merge;
  std::filesystem::path folder;  ///< Holds the shards and the logs, until the merge has succeeded.
};

/// Submits a job array with a task for each shard, and a merge that waits for it. The nodes must see the files under
/// the same paths. Null if `output.resume` finds the sweep finished. Throws an InputError, before it has submitted
/// anything, if the jobs would destroy other results.
std::optional<SlurmJobs> submit_to_slurm(const Sweep& sweep, const SweepOutput& output, const SlurmRequest& request);

}  // namespace roofshare
