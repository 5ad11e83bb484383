#include "sim/lower_bound.hpp"

#include <fmt/format.h>

#include "sim/arrivals.hpp"
#include "sim/program.hpp"

namespace roofshare {
namespace {

/// What requests take, in seconds, of all that the device has of each thing.
constexpr int room_kinds = 4;
constexpr int copy_engines = 2;
using Load = Eigen::Array<double, Resource::count + room_kinds + copy_engines, 1>;

std::string name_of(Eigen::Index part) {
  constexpr std::array<std::string_view, room_kinds + copy_engines> others{
      "warp slots", "block slots", "registers", "shared memory", "copy engine", "copy engine"};
  return std::string(part < Resource::count ? resource_names.at(part) : others.at(part - Resource::count));
}

struct Request {
  Load load = Load::Zero();
  Seconds chain{};  ///< Its least latency.
};

/// Returns the operation's least time.
Seconds add_load(const Operation& operation, const Program& program, const Device& device, Load& total) {
  Load load = Load::Zero();
  Seconds least = operation.copy_time;
  if (operation.kernel >= 0) {
    const KernelCost& kernel = program.kernels[operation.kernel];
    const double block_time = std::max(kernel.demand.latency, kernel.demand.service.maxCoeff());
    load.head<Resource::count>() = kernel.demand.service;
    load.head<Resource::per_sm_count>() /= device.sms;
    load.segment<room_kinds>(Resource::count) = kernel.block.parts_of(empty_sm(device.sm)) * block_time / device.sms;
    load *= static_cast<double>(kernel.blocks);
    // Less one, since merged cohorts may gain a part of a wave.
    const double waves = std::ceil(static_cast<double>(kernel.blocks) / kernel.blocks_per_sm / device.sms);
    least = Seconds{std::max(load.maxCoeff(), block_time * std::max(1.0, waves - 1))};
  } else if (operation.copy_engine >= 0) {
    load[Resource::count + room_kinds + operation.copy_engine] = operation.copy_time.value;
  }
  total += static_cast<double>(operation.repeat) * load;
  return static_cast<double>(operation.repeat) * least;
}

Request request_of(const Tenant& tenant, const Scenario& scenario) {
  const Device& device = scenario.device;
  const Program program =
      compile(*tenant.workload, device, tenant.measured_on ? *tenant.measured_on : device, scenario.model);
  Request request;
  Seconds host_origin;
  for (const Stage& stage : program.stages) {
    if (stage.host_time)
      host_origin = request.chain = std::max(request.chain, host_origin + stage.host_issue) + *stage.host_time;
    const Seconds stage_start = request.chain;
    for (const Lane& lane : stage.lanes) {
      Seconds end = stage_start;
      for (const Operation& operation : lane.operations) {
        end = std::max(end, host_origin + operation.issue) + add_load(operation, program, device, request.load);
      }
      request.chain = std::max(request.chain, end);
    }
  }
  return request;
}

}  // namespace

MakespanBound makespan_bound(const Scenario& scenario) {
  MakespanBound bound;
  const auto raise = [&bound](Seconds time, const std::string& cause) {
    if (time > bound.time) bound = {time, cause};
  };
  std::vector<ArrivalStream> streams = arrival_streams(scenario);
  Load total = Load::Zero();
  Seconds first_start = never;
  for (std::size_t i = 0; i < streams.size(); ++i) {
    const Tenant& tenant = scenario.tenants[i];
    const Request request = request_of(tenant, scenario);
    // How many more a closed tenant makes depends on the schedule.
    const std::int64_t most = !is_closed(tenant) ? max_requests : scenario.duration ? 1 : closed_quota(tenant);
    Seconds end;
    for (std::int64_t count = 0; count < most; ++count) {
      const Seconds arrival = streams[i].next(end);
      if (arrival == never) break;
      end = std::max(end, arrival) + request.chain;
      total += request.load;
    }
    raise(end, fmt::format("the steps of '{}', one after another", tenant.name));
    first_start = std::min(first_start, tenant.start);
  }
  Eigen::Index busiest = 0;
  const Seconds time{total.maxCoeff(&busiest)};
  raise(first_start + time, "the work for " + name_of(busiest));
  return bound;
}

}  // namespace roofshare
