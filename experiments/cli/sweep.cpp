#include "experiments/sweep.hpp"

#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {
namespace {

void declare(options::options_description& description) {
  description.add_options()                                                                                      //
      ("vary", many("KEY=VALUES")->required(), "a,b,c or the inclusive range from:to:step; may be repeated")     //
      ("output,o", one("FILE.csv")->required(), "where the rows go; it is FILE.csv.partial until all are done")  //
      ("force", "overwrite the output if it exists");
  declare_workers(description);
  declare_scenario_options(description);
}

void run(const Call& call) {
  const int jobs = workers(call);
  Sweep sweep(scenario_document(call), call.texts("vary"));
  call.note(sweep.notes());

  const std::string path = call.text("output");
  WholeFile file(path, call.has("force"));
  const std::size_t illegal = sweep.run(jobs, [&file](std::string_view rows) { file.write(rows); });
  file.commit();
  call.answer({{"output", path}, {"points", sweep.points()}, {"illegal_points", illegal}},
              fmt::format("Wrote {} points to {}{}\n", sweep.points(), path,
                          illegal > 0 ? fmt::format("; {} are illegal, and the status column says why", illegal) : ""));
}

}  // namespace

const Command sweep_command{
    "sweep",
    "Simulate every point of a grid, and write one CSV row for each",
    "SCENARIO | PROFILE... | WORKLOAD... --vary KEY=VALUES... -o FILE.csv [OPTIONS]",
    R"(The last key changes fastest. An illegal point is a row that says why. The bytes are the same for any --jobs.

  roofshare sweep serving.yaml --policy mps --vary tenants.batch.share=10%:100%:10% --vary seed=1,2,3 -o caps.csv
)",
    1,
    max_tenants,
    declare,
    run};

}  // namespace roofshare::cli
