#include <fmt/format.h>

#include "experiments/cli/profile_options.hpp"
#include "models/presets.hpp"
#include "traces/profiles/workload_file.hpp"
#include "traces/scenario/sections.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {
namespace {

void declare_import(options::options_description& description) {
  description.add_options()                                                                    //
      ("output,o", one("FILE.yaml")->required(), "where the workload goes")                    //
      ("force", "overwrite the output if it exists")                                           //
      ("device", one("PRESET"), "the GPU that it was measured on; default: the one recorded")  //
      ("back-to-back", "keep no gaps or streams, and only the sizes of copies");
  declare_profile_options(description);
}

std::string preset_named(const Call& call) {
  const NodePtr node = call.node("device");
  const Value value{*node, "device"};
  const Device device = read_device(value);
  if (find_preset(value.text()) == nullptr) value.fail("give a preset here, or give the tenant 'measured_on'");
  return device.name;
}

void do_import(const Call& call) {
  const std::string path = call.text("output");
  for (const std::string& input : {call.operands.front(), call.text("metrics")}) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, path, absent)) {
      throw InputError(fmt::format("'{}' is an input; write to another file", path));
    }
  }
  const Selection selection = named_selection(call);
  Notes notes;
  Profile profile = named_profile(call, notes);
  const Excerpt excerpt = select(profile, selection, notes);
  check_complete(profile, excerpt);
  if (call.has("device")) profile.gpus[excerpt.gpu].name = preset_named(call);
  call.note(notes.all());

  WholeFile file(path, call.has("force"));
  write_workload_file(profile, excerpt, {call.has("range") || call.has("iteration"), call.has("back-to-back")},
                      [&file](std::string_view text) { file.write(text); });
  file.commit();
  const auto copies = std::ranges::count_if(
      excerpt.events, [&profile](std::uint32_t place) { return profile.events[place].copy.has_value(); });
  const auto launches = std::ssize(excerpt.events) - copies;
  call.answer({{"output", path}, {"launches", launches}, {"copies", copies}},
              fmt::format("Wrote {}. Launches: {}. Copies and memsets: {}.\n", path, launches, copies));
}

}  // namespace

const Command import_command{
    "import",
    "Write a profile as a workload file that you can edit",
    "PROFILE -o FILE.yaml [OPTIONS]",
    R"(The file holds one GPU's kernels, counters, copies and gaps. As a tenant's 'profile', it gives the same result.

  roofshare import bert.json.gz --iteration last -o bert.yaml
  roofshare import trace.csv --metrics counters.csv -o job.yaml
)",
    1,
    1,
    declare_import,
    do_import};

}  // namespace roofshare::cli
