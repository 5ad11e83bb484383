#include "experiments/cli/tune.hpp"

#include <fmt/format.h>

#include "traces/text/fields.hpp"

namespace roofshare::cli {
namespace {

void declare_tune(options::options_description& description) {
  description.add_options()  //
      ("command", one("'CMD {x} {y} {z}'"),
       "time a shape by running this; the last line of its standard output is milliseconds")              //
      ("opencl", one("FILE.cl"), "or by building a kernel from this, with --kernel, --global and --arg")  //
      ("measured", one("FILE"), "or by looking it up in a CSV, or in a cache of Kernel Tuner")            //
      ("candidates", one("F.csv"),
       "the shapes: block_x, block_y, block_z, and any registers, shared_bytes, grid_x...")                 //
      ("where", many("COLUMN=VALUE"), "of a file with several sweeps, take these rows; may be repeated")    //
      ("budget", one("SHARE|TIME"), "such as 20% of an exhaustive search, or 5min; by default at most 8%")  //
      ("trials", one("N"), "time this many shapes")                                                         //
      ("timeout", one("TIME"), "for a trial; default 60s, then 10 times the longest that succeeded")        //
      ("output,o", one("F.csv"), "also save the trials, for --measured")                                    //
      ("force", "overwrite the output if it exists")                                                        //
      ("top", one("N"), "rows of the ranking to print; default 12")                                         //
      ("global", one("XxYxZ"), "threads in the whole launch, such as 4096x4096")                            //
      ("registers", one("N"), "for each thread")                                                            //
      ("shared-memory", one("SIZE"), "for each block, whatever its size")                                   //
      ("access", many("SX,SY,SZ"),
       "an array's strides in elements, by thread: 1,4096 for a[y][x]; one for each array")      //
      ("element-size", one("SIZE"), "of those arrays; default 4 bytes")                          //
      ("halo", one("RX,RY,RZ"), "how far a thread reads around its element of the first array")  //
      ("footprint", one("SIZE"), "data of its own that a thread reads again and again")          //
      ("variation", one("SHARE"), "the standard deviation of a block's work, over its mean")     //
      ("kernel", one("NAME"), "in the OpenCL file, or of the tenant")                            //
      ("arg", many("ARGUMENT"),
       "OpenCL, in order: float:4096x4096, int:@FILE, int=4096, local=4KiB, or local:4B for each work-item")  //
      ("build-options", one("TEXT"), "OpenCL: such as '-D TILE_X={x} -D TILE_Y={y}'")                         //
      ("pad", "OpenCL: round the global size up to whole groups; the kernel must check its bounds")           //
      ("opencl-device", one("NAME"), "OpenCL: a part of its name; default: the first GPU")                    //
      ("tenant", one("NAME"), "with a scenario: whose kernel to tune")                                        //
      ("rank-by", one("FIELD"), "with a scenario: such as stp or tenants.chat.latency_s.p99");
  declare_scenario_options(description);
}

using Names = std::initializer_list<const char*>;

/// An option that would have no effect is refused.
void only_if(bool used, Names names, std::string_view condition, const Call& call) {
  for (const char* name : names) {
    if (!used && call.has(name)) throw InputError(fmt::format("--{} has a use only {}", name, condition));
  }
}

void do_tune(const Call& call) {
  const bool alone = call.operands.empty();
  const auto timers =
      std::ranges::count_if(Names{"command", "opencl", "measured"}, [&](auto name) { return call.has(name); });
  if (!alone && call.operands.front().ends_with(".cl")) throw InputError("give an OpenCL file with --opencl");
  if (timers > 1) throw InputError("give only one of --command, --opencl and --measured");
  only_if(alone, {"command", "opencl", "measured", "global", "registers", "access", "halo", "footprint", "variation"},
          "without a scenario", call);
  only_if(!alone, {"tenant", "rank-by", "policy", "set"}, "with a scenario", call);
  only_if(!alone || call.has("opencl"), {"kernel"}, "with --opencl or a scenario", call);
  only_if(timers > 0, {"budget", "trials", "output"}, "with --command, --opencl or --measured", call);
  only_if(timers > 0 && !call.has("measured"), {"timeout"}, "with --command or --opencl", call);
  only_if(call.has("opencl"), {"arg", "build-options", "pad", "opencl-device"}, "with --opencl", call);
  only_if(call.has("candidates") || call.has("measured"), {"where"}, "with --candidates or --measured", call);
  only_if(call.has("access") || call.has("halo"), {"element-size"}, "with --access or --halo", call);
  (alone ? tune_alone : tune_in_company)(call);
}

}  // namespace

ShapeTable chosen_rows(const Call& call, const char* option, Times times) {
  ShapeTable table = read_shape_table(call.text(option), times);
  // With both files, it is the recorded sweeps that need telling apart.
  const bool filtered = times == Times::required || !call.has("measured");
  for (const std::string& condition : filtered ? call.texts("where") : std::vector<std::string>()) {
    const auto [column, value] = split_assignment(condition, origin_in("--where"));
    table.keep(column, value);
  }
  Notes notes;
  if (table.holds_variants) table.keep_fastest_variant(notes);
  call.note(notes.all());
  return table;
}

std::size_t rows_shown(const Call& call) { return call.has("top") ? Value{*call.node("top"), "top"}.count() : 12; }

const Command tune_command{
    "tune",
    "Find the best work-group size and shape for a kernel, alone or in company",
    "[SCENARIO | PROFILE... | WORKLOAD...] [OPTIONS]",
    R"(It ranks the shapes by a model of occupancy, coalescing, cache contention and variation of work. Given a way to
time them, it tries a few, and learns from each. All that is said of the kernel or the device is optional.
With a scenario, it simulates every block size of one tenant's kernel, and ranks them as compare would.

  roofshare tune --device a100 --global 4096x4096 --access 1,4096 --access 4096,1
  roofshare tune --command './bench {x} {y}'
  roofshare tune --opencl transpose.cl --kernel transpose --global 1024x1024 \
      --arg float:1024x1024 --arg float:1024x1024 --arg int=1024 --arg int=1024
  roofshare tune --measured cache.json
  roofshare tune company.yaml --tenant batch
)",
    0,
    max_tenants,
    declare_tune,
    do_tune};

}  // namespace roofshare::cli
