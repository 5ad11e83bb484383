#include <fmt/format.h>

#include <numeric>
#include <ostream>

#include "experiments/cli/host.hpp"
#include "experiments/cli/profile_options.hpp"
#include "traces/inspection/inspection.hpp"
#include "traces/results/text_table.hpp"
#include "traces/scenario/sections.hpp"

namespace roofshare::cli {
namespace {

void declare_inspect(options::options_description& description) {
  description.add_options()("device", one("DEVICE"),
                            "for occupancy and waves; default: the GPU that the profile records");
  declare_profile_options(description);
}

void do_inspect(const Call& call) {
  const Selection selection = named_selection(call);
  std::optional<Device> device;
  if (call.has("device")) device = read_device({*call.node("device"), "device"});
  Notes notes;
  const Profile profile = named_profile(call, notes);

  Excerpt excerpt;
  if (call.has("gpu") || call.has("range") || call.has("iteration")) {
    excerpt = select(profile, selection, notes);
  } else {
    excerpt = {choose_gpu(profile, selection), std::vector<std::uint32_t>(profile.events.size())};
    std::iota(excerpt.events.begin(), excerpt.events.end(), 0);
  }
  try {
    check_complete(profile, excerpt);
  } catch (const InputError& error) {
    notes.add(fmt::format("it cannot be simulated: {}", error.cause()));
  }

  const RecordedGpu& gpu = profile.gpus[excerpt.gpu];
  const std::optional<Device> recorded = device ? named_device(gpu) : likely_device(gpu);
  if (!device && !recorded) {
    notes.add("the profile names no GPU that has a preset; give --device to see occupancy, waves and estimates");
  }
  if (!device && recorded && !named_device(gpu)) {
    notes.add(fmt::format("taking the GPU for {}, by its compute capability and SMs; --device says otherwise",
                          recorded->name));
  }
  call.note(notes.all());
  const Inspection inspection{profile, excerpt.events, device ? device : recorded, recorded ? recorded : device};
  if (Host* host = call.host) {
    write_inspection_json(inspection, [host](std::string_view text) { host->json += text; });
    host->table = inspection_table(inspection);
  } else if (call.has("json")) {
    write_inspection_json(inspection, [&call](std::string_view text) { call.out << text; });
  } else {
    call.out << printable(inspection_table(inspection));
  }
}

}  // namespace

const Command inspect_command{
    "inspect",
    "Show where a profile's time goes, and what holds each kernel back",
    "PROFILE [OPTIONS]",
    R"(It reads Nsight Systems (SQLite or CSV), Nsight Compute (CSV), nvprof (CSV), the PyTorch profiler (JSON),
rocprof (CSV), workload files and the bundled programs. --json lists every launch.

  nsys profile --trace cuda,nvtx --cuda-graph-trace node --export sqlite --output job ./job
  ncu --csv --page raw --set full --clock-control none --log-file counters.csv ./job
  roofshare inspect job.sqlite --metrics counters.csv
)",
    1,
    1,
    declare_inspect,
    do_inspect};

}  // namespace roofshare::cli
