#include "models/occupancy.hpp"

#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "traces/scenario/sections.hpp"

namespace roofshare::cli {
namespace {

void declare_occupancy(options::options_description& description) {
  description.add_options()                                               //
      ("device", one("DEVICE")->required(), "a preset or a device file")  //
      ("threads", one("N")->required(), "threads in a block")             //
      ("registers", one("N"), "registers for each thread; default 32")    //
      ("shared-memory", one("SIZE"), "static and dynamic shared memory of a block, such as 48KiB; default 0");
}

void do_occupancy(const Call& call) {
  const Device device = read_device({*call.node("device"), "device"});
  Node keys{.kind = Node::Kind::mapping};
  for (const auto& [key, option] :
       {std::pair{"threads", "threads"}, {"registers", "registers"}, {"shared_memory", "shared-memory"}}) {
    if (call.has(option)) keys.set(key, call.node(option));
  }
  const BlockShape shape =
      read_shape(Fields({keys, "block"}, std::to_array<std::string_view>({"threads", "registers", "shared_memory"})));

  const Occupancy fit = occupancy(device.sm, shape);
  const int warps = fit.blocks_per_sm * fit.block.warps;
  const int warp_slots = empty_sm(device.sm).warps;
  const double part = static_cast<double>(warps) / warp_slots;
  const int wave = fit.blocks_per_sm * device.sms;
  call.answer(
      {{"device", device.name},
       {"blocks_per_sm", fit.blocks_per_sm},
       {"limiter", fit.limiter},
       {"warps_per_sm", warps},
       {"occupancy", part},
       {"blocks_per_wave", wave}},
      fit.blocks_per_sm == 0
          ? fmt::format("0 blocks per SM: {}\n", why_it_never_fits(device, shape))
          : fmt::format("{} blocks per SM, limited by {}\n{} of {} warps: occupancy {:.0f}%\n{} blocks fill {} once\n",
                        fit.blocks_per_sm, fit.limiter, warps, warp_slots, 100 * part, wave, device.name));
}

}  // namespace

const Command occupancy_command{
    "occupancy",
    "Say how many blocks fit on an SM, and what limits them",
    "--device DEVICE --threads N [OPTIONS]",
    "\n  roofshare occupancy --device a100 --threads 256 --registers 64 --shared-memory 48KiB\n",
    0,
    0,
    declare_occupancy,
    do_occupancy};

}  // namespace roofshare::cli
