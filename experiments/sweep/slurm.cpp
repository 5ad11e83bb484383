#include "experiments/sweep/slurm.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "experiments/process.hpp"
#include "models/words.hpp"
#include "traces/text/files.hpp"

namespace roofshare {
namespace {

using Words = std::vector<std::string>;

/// Whatever the user has written reaches this as arguments, and never as a part of its text.
constexpr std::string_view job_script = R"(#!/bin/sh
# Roofshare's job. Usage: job.sh shard|merge FOLDER SHARDS COMMAND...
role=$1 folder=$2 shards=$3
shift 3
if [ "$role" = shard ]; then
  exec "$@" --resume --shard "$SLURM_ARRAY_TASK_ID/$shards" --output "$folder/$SLURM_ARRAY_TASK_ID.csv"
fi
for i in $(seq "$shards"); do set -- "$@" "$folder/$i.csv"; done
"$@" || exit
for i in $(seq "$shards"); do rm -f "$folder/$i.csv" "$folder/$i.csv.json" "$folder/$i.log"; done
rm -f "$folder/job.sh" "$folder/merge.log"
rmdir "$folder" || true
)";

Words joined(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// Returns the job's number.
std::string sbatch(const Words& arguments) {
  constexpr Seconds timeout = 300.0_s;
  const ProcessResult result = run_process(joined({{"sbatch", "--parsable"}, arguments}), timeout);
  if (!result.failure.empty()) {
    throw std::runtime_error(
        fmt::format("Slurm refuses the job: {}", result.exit_status > 0 ? trimmed(result.errors) : result.failure));
  }
  // A cluster's name may follow it.
  const std::string_view line = last_line(result.output);
  return std::string(line.substr(0, line.find(';')));
}

}  // namespace

std::optional<SlurmJobs> submit_to_slurm(const Sweep& sweep, const SweepOutput& output, const SlurmRequest& request) {
  const std::string target = absolute(output.path);
  const std::string folder = target + ".shards";
  if (holds(folder, "\\")) throw InputError("Slurm cannot write its logs under a path with a backslash");
  const std::string logs = "--output=" + boost::replace_all_copy(folder, "%", "%%");
  const std::string shards = fmt::to_string(request.shards);
  const Words array =
      joined({{"--job-name=roofshare"},
              request.for_sbatch,
              {"--array=1-" + shards, fmt::format("--cpus-per-task={}", request.cores), logs + "/%a.log"}});
  sbatch(joined({array, {"--test-only", "--wrap=true"}}));

  // Claimed now, the files refuse a job whose inputs have changed by the time that it starts.
  if (!claim_output(sweep, output)) return std::nullopt;
  std::filesystem::create_directory(folder);
  for (std::size_t shard = 0; shard < request.shards; ++shard) {
    claim_output(sweep, {fmt::format("{}/{}.csv", folder, shard + 1), output.force, output.resume || !output.force,
                         shard, request.shards});
  }
  const std::string script = folder + "/job.sh";
  WholeFile file(script, true);
  file.write(job_script);
  file.commit();

  SlurmJobs jobs{.folder = output.path.string() + ".shards"};
  jobs.array = sbatch(joined({array,
                              {script, "shard", folder, shards},
                              request.program,
                              {"sweep", fmt::format("--jobs={}", request.cores)},
                              request.arguments}));
  try {
    jobs.merge =
        sbatch(joined({{"--job-name=roofshare-merge"},
                       request.for_sbatch,
                       {"--dependency=afterok:" + jobs.array, "--kill-on-invalid-dep=yes", logs + "/merge.log"},
                       {script, "merge", folder, shards},
                       request.program,
                       {"merge", "--output=" + target},
                       exists(output.path) ? Words{"--force"} : Words{}}));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{}. The shards are job {}; when it has ended, give this command again", error.what(), jobs.array));
  }
  return jobs;
}

}  // namespace roofshare
