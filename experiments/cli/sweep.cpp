#include <fmt/format.h>

#include <fstream>

#include "experiments/cli/host.hpp"
#include "experiments/cli/progress.hpp"
#include "experiments/cli/report_options.hpp"
#include "experiments/report/points.hpp"
#include "experiments/sweep/record.hpp"
#include "experiments/sweep/slurm.hpp"
#include "traces/results/row_store.hpp"
#include "traces/results/text_table.hpp"

namespace roofshare::cli {
namespace {

void declare_output(options::options_description& description) {
  description.add_options()                                                                                    //
      ("output,o", one("FILE")->required(), "F.csv or F.sqlite; it is FILE.partial until all rows are there")  //
      ("force", "overwrite the output if it exists");
}

void declare_sweep(options::options_description& description) {
  description.add_options()                                                                                   //
      ("vary", many("KEY=VALUES"), "a,b,c or from:to:step or from:to:x2; may be repeated")                    //
      ("pair", many("KEY,KEY..."), "these varied keys move together")                                         //
      ("random", one("N"), "draw N points in place of the grid; an axis may then be from:to or from:to:log")  //
      ("latin", one("N"), "the same, from a Latin hypercube")                                                 //
      ("sample-seed", one("N"), "of those draws; default 1")                                                  //
      ("mixes", one("K"), "run every choice of K of the tenants: 2 for all pairs")                            //
      ("replications", one("N"), "run each point with N seeds, and give means and 95% confidence intervals")  //
      ("fields", many("A,B,..."), "keep only these figures; * stands for any text")                           //
      ("resume", "go on from the finished points, even with --force; a finished sweep is left as it is")      //
      ("shard", one("I/N"), "run only part I of N, from 1; 'merge' joins them")                               //
      ("slurm", one("N"),
       "submit N shards to Slurm as a job array, and a merge after them; each has --jobs cores, by default 1")  //
      ("sbatch", many("OPTION"), "with --slurm, an option for both jobs, as in --sbatch=--time=30; may be repeated");
  declare_output(description);
  declare_report(description);
  declare_workers(description);
  declare_scenario_options(description);
}

SweepOutput read_output(const Call& call) {
  SweepOutput output{call.text("output"), call.has("force"), call.has("resume")};
  if (!call.has("shard")) return output;
  const std::vector<std::string> parts = split_list(call.text("shard"), '/');
  const Origin origin = origin_in("--shard");
  if (parts.size() != 2) throw InputError(origin, "expected I/N, such as 1/4");
  output.shards = Value{*scalar_node(parts[1], origin), "N"}.count(1, max_shards);
  output.shard = Value{*scalar_node(parts[0], origin), "I"}.count(1, static_cast<int>(output.shards)) - 1;
  return output;
}

/// A file that is small enough to read at a glance, with its numbers rounded. Otherwise nothing.
std::string glance_at(const std::filesystem::path& path, std::size_t rows) {
  constexpr std::size_t most_rows = 60;
  constexpr std::size_t most_columns = 12;
  std::ifstream file(path);
  std::string line;
  RowSplitter split;
  if (rows > most_rows || is_database(path) || !std::getline(file, line)) return "";
  const std::span<const std::string> header = split(line);
  if (header.size() > most_columns) return "";
  const auto status = static_cast<std::size_t>(std::ranges::find(header, "status") - header.begin());
  std::vector<std::string> titles(header.begin(), header.end());
  TextTable table(titles);
  while (std::getline(file, line)) {
    const std::span<const std::string> cells = split(line);
    std::vector<std::string> row(cells.begin(), cells.end());
    if (row.size() != titles.size()) return "";
    row[status] = row[status] == "ok" ? "" : "illegal";
    for (std::string& cell : std::span(row).subspan(status + 1)) {
      if (cell.find('.') != std::string::npos) cell = fmt::format("{:.4g}", std::strtod(cell.c_str(), nullptr));
    }
    table.add(row);
  }
  return table.text() + "\n";
}

void report_tally(const Call& call, const SweepOutput& output, const SweepTally& tally) {
  const std::string path = output.path;
  std::string text = fmt::format("Wrote {} points to {}", tally.points, path);
  if (tally.resumed > 0) text += fmt::format(", {} of them from an earlier run", tally.resumed);
  if (tally.illegal > 0U) text += fmt::format("; {} are illegal, and the status column says why", *tally.illegal);
  if (!tally.illegal) text = fmt::format("{} already has all {} points", path, tally.points);
  call.answer({{"output", path},
               {"record", record_path(output.path).string()},
               {"points", tally.points},
               {"illegal_points", or_null(tally.illegal)},
               {"resumed_points", tally.resumed}},
              glance_at(output.path, tally.points) + text + "\n");
}

SlurmRequest slurm_request(const Call& call) {
  if (call.has("shard")) throw InputError("--slurm makes the shards itself; leave out --shard");
  SlurmRequest request{static_cast<std::size_t>(Value{*call.node("slurm"), "slurm"}.count(1, max_shards)),
                       call.has("jobs") ? workers(call) : 1,
                       call.program,
                       {},
                       call.texts("sbatch")};
  if (request.program.empty()) request.program = {std::filesystem::read_symlink("/proc/self/exe")};
  for (const std::string& operand : call.operands) {
    if (operand.starts_with('-')) throw InputError(fmt::format("with --slurm, write './{}'", operand));
    request.arguments.push_back(operand);
  }
  constexpr std::array<std::string_view, 8> own{"", "slurm", "sbatch", "output", "force", "resume", "jobs", "json"};
  for (const options::option& option : call.as_given) {
    if (std::ranges::count(own, option.string_key) > 0) continue;
    request.arguments.insert(request.arguments.end(), option.original_tokens.begin(), option.original_tokens.end());
  }
  return request;
}

void submit(const Call& call, const Sweep& sweep, const SweepOutput& output) {
  SlurmRequest request = slurm_request(call);
  request.shards = std::min(request.shards, sweep.points());
  const std::optional<SlurmJobs> jobs = submit_to_slurm(sweep, output, request);
  if (!jobs) return report_tally(call, output, {sweep.points(), {}, sweep.points()});
  call.answer(
      {{"output", output.path.string()},
       {"points", sweep.points()},
       {"shards", request.shards},
       {"array_job", jobs->array},
       {"merge_job", jobs->merge},
       {"folder", jobs->folder.string()}},
      fmt::format("Submitted {} points as job {}, in {} shards. Job {} will merge them into {}.\n"
                  "Until then, the shards and their logs are in {}. If a task fails, give this command again{}.\n",
                  sweep.points(), jobs->array, request.shards, jobs->merge, output.path.string(), jobs->folder.string(),
                  output.force && !output.resume ? ", with --resume" : ""));
}

void do_sweep(const Call& call) {
  const int jobs = workers(call);
  const SweepOutput output = read_output(call);
  if (call.has("sbatch") && !call.has("slurm")) throw InputError("--sbatch has a use only with --slurm");
  if (call.has("report") && (call.has("slurm") || call.has("shard")))
    throw InputError("--report needs the whole sweep; once it is merged, run it here with --resume and --report");
  Report report(call);
  const std::unique_ptr<Sweep> sweep = planned_sweep(call);
  call.note(sweep->notes());
  if (call.has("slurm")) return submit(call, *sweep, output);
  const SweepTally tally = [&] {
    ProgressBar bar(call.err);
    return run_sweep(*sweep, output, jobs, std::ref(bar), call.host != nullptr ? call.host->rows : RowSource());
  }();
  if (report) report.write(sweep_data(*sweep, output.path, run_command_of(call)));
  report_tally(call, output, tally);
}

void do_merge(const Call& call) {
  const SweepOutput output = read_output(call);
  report_tally(call, output, merge_shards(call.operands, output));
}

}  // namespace

std::unique_ptr<Sweep> planned_sweep(const Call& call) {
  const ScenarioDocument document = scenario_document(call);
  return std::make_unique<Sweep>(document, study_plan(call, document, "sweep", sweep_keys));
}

const Command sweep_command{
    "sweep",
    "Simulate every point of a grid or a sample, and write one row for each",
    "SCENARIO | PROFILE... | WORKLOAD... [--vary KEY=VALUES...] -o FILE [OPTIONS]",
    R"(The last key changes fastest. An illegal point is a row that says why. The bytes are the same for any --jobs.
An interrupted sweep goes on where it stopped. The options from --vary to --fields may stand under 'sweep' in the scenario.

  roofshare sweep serving.yaml --policy mps --vary tenants.batch.share=10%:100%:10% --replications 10 -o caps.csv
  roofshare sweep serving.yaml --vary device.sms=20:200 --vary device.dram_bandwidth=0.3TB/s:5TB/s:log --latin 1000 -o d.sqlite
  roofshare sweep study.yaml --slurm 100 --sbatch=--partition=short -o study.csv
  roofshare sweep a.csv b.csv c.csv d.csv --mixes 2 --vary policy=mps,mig -o pairs.csv
)",
    1,
    max_tenants,
    declare_sweep,
    do_sweep};

const Command merge_command{"merge",
                            "Join the shards of a sweep",
                            "SHARD.csv... -o FILE [--force]",
                            "It names any shard that is missing, unfinished or of another sweep.\n",
                            1,
                            2 * max_shards,
                            declare_output,
                            do_merge};

}  // namespace roofshare::cli
