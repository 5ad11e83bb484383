#include "models/contention.hpp"

#include "models/root.hpp"
#include "models/sm_sharing.hpp"

namespace roofshare {
namespace {

Eigen::Vector2d memory_service(const Resident& resident) { return resident.demand->service.tail<2>(); }

double time_before_sm_waits(const Resident& resident, const Eigen::Vector2d& memory_price) {
  return resident.demand->latency + memory_service(resident).dot(memory_price) * resident.demand->per_warp;
}

/// If an SM is busy for a part p of the time, a block takes latency / (1 - crowding p). The blocks' speeds in turn set
/// p, and solving for it gives the first form below. The second holds once p reaches 1.
void crowd(std::span<Resident> residents) {
  double offered = 0;
  for (const Resident& resident : residents)
    offered += resident.blocks * resident.demand->busiest_service() / resident.demand->latency;
  for (Resident& resident : residents) {
    const double crowding = resident.demand->crowding;
    resident.crowded_latency = resident.demand->latency * std::min(1 + crowding * offered, 1 / (1 - crowding));
  }
}

}  // namespace

std::size_t Mix::add_group(int sms) {
  const std::size_t first = groups_.empty() ? 0 : groups_.back().first + groups_.back().count;
  const auto added = std::span(residents_).subspan(first);
  // SMs often hold the same blocks at different stages, and then run at the same speeds.
  const auto same = [](const Resident& a, const Resident& b) { return a.demand == b.demand && a.blocks == b.blocks; };
  if (!groups_.empty() && std::ranges::equal(residents_of(groups_.back()), added, same)) {
    residents_.resize(first);
    groups_.back().sms += sms;
  } else {
    groups_.push_back({sms, first, added.size()});
    if (added.size() > 1) crowd(added);
  }
  return groups_.back().first;
}

Eigen::Vector2d Mix::run_at(const Eigen::Vector2d& memory_price) {
  Eigen::Vector2d load = Eigen::Vector2d::Zero();
  for (const Group& group : groups_) {
    if (group.count == 1) {
      Resident& only = residents_[group.first];
      only.block_time = std::max(time_before_sm_waits(only, memory_price), only.demand->time_on_sm(only.blocks));
      load += memory_service(only) * (group.sms * only.blocks / only.block_time);
      continue;
    }
    for (Resident& resident : residents_of(group)) {
      resident.block_time = std::max(time_before_sm_waits(resident, memory_price), resident.crowded_latency);
    }
    share_sm(residents_of(group));
    for (const Resident& resident : residents_of(group)) {
      load += memory_service(resident) * (group.sms * resident.blocks / resident.block_time);
    }
  }
  return load;
}

void Mix::solve(double memory_share) {
  Eigen::Vector2d price = Eigen::Vector2d::Zero();

  // Sets one memory price to the least that keeps its load within the share; `loads` re-solves all that it affects.
  const auto settle = [&](int level, const auto& loads) {
    price[level] = 0;
    Eigen::Vector2d load = loads();
    const double overload = load[level] / memory_share;
    if (overload <= 1 + load_tolerance) return load;

    // At a price of one for each warp, the load cannot exceed the capacity. The guess is exact for equal kernels.
    double warps = 0;
    double warps_waiting = 0;
    for (const Group& group : groups_) {
      for (const Resident& resident : residents_of(group)) {
        if (memory_service(resident)[level] == 0) continue;
        const double its_warps = group.sms * resident.blocks / resident.demand->per_warp;
        warps += its_warps;
        warps_waiting += its_warps * std::max(0.0, 1 - resident.demand->latency / (resident.block_time * overload));
      }
    }
    const auto slack = [&](double candidate) {
      price[level] = candidate;
      load = loads();
      return memory_share / load[level] - 1;
    };
    rising_root(slack, 0, 1 / overload - 1, warps / memory_share, warps_waiting / memory_share, load_tolerance);
    return load;
  };
  settle(0, [&] { return settle(1, [&] { return run_at(price); }); });
  if (price.isZero(0)) return;

  for (Resident& resident : residents_) {
    const Eigen::Vector2d wait = memory_service(resident).cwiseProduct(price) * resident.demand->per_warp;
    if (2 * wait.sum() <= resident.block_time - resident.demand->latency) continue;
    resident.bottleneck = wait[0] > wait[1] ? Resource::l2 : Resource::dram;
  }
}

}  // namespace roofshare
