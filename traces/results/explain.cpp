#include "traces/results/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace roofshare {
namespace {

/// Less than this slowdown, or this part of a latency, is not worth a mention.
constexpr double least_slowdown = 1.005;
constexpr double least_part = 0.01;

constexpr std::array<std::string_view, Resource::count> resource_phrases{"issue slots",
                                                                         "the FP32 units",
                                                                         "the FP64 units",
                                                                         "the integer units",
                                                                         "the special-function units",
                                                                         "the tensor cores",
                                                                         "the load/store units",
                                                                         "the SMs' ports to memory",
                                                                         "L2 bandwidth",
                                                                         "DRAM bandwidth"};

std::string phrase(Cause::Index cause, const TenantResult& tenant, const Scenario& scenario, const Result& result) {
  switch (cause) {
    case Cause::queued:
      return "behind its own earlier requests";
    case Cause::host:
      return "on the host";
    case Cause::copying:
      return "copying data";
    case Cause::switched_out:
      return "switched out, while other processes have the GPU";
    case Cause::preempted:
      return "on being preempted: moving its state, and redoing flushed work";
    case Cause::contention: {
      if (result.simtbs) return "slowed by other kernels, or waiting between its waves";
      int resource = 0;
      tenant.time.contention_on.maxCoeff(&resource);
      return fmt::format("slowed by contention for {}", resource_phrases.at(resource));
    }
    case Cause::waiting: {
      const std::vector<Seconds>& behind = tenant.time.waiting_behind;
      const auto most = std::max_element(behind.begin(), behind.end());

      if (behind.empty() || *most == Seconds{}) return "waiting for room";
      const TenantResult& other = result.tenants[most - behind.begin()];
      return &other == &tenant ? "waiting for room behind its own other streams"
                               : fmt::format("waiting for room behind '{}'", other.name);
    }
    default:
      if (tenant.sms_granted == scenario.device.sms) return "running";
      return fmt::format("running on the {} of {} SMs{} that it is granted", tenant.sms_granted, scenario.device.sms,
                         tenant.memory_granted < 1
                             ? fmt::format(" and the {:g}% of memory bandwidth", 100 * tenant.memory_granted)
                             : "");
  }
}

/// `is_worst` says that no other tenant is slowed more.
std::string explain(const TenantResult& tenant, bool is_worst, const Scenario& scenario, const Result& result) {
  if (tenant.requests == 0 && !tenant.starved)
    return fmt::format("'{}' has finished nothing when the run stops.", tenant.name);
  if (tenant.starved) {
    return fmt::format("'{}' starves: it waits for room that the closed tenants never leave{}.", tenant.name,
                       result.preemptions.count > 0 ? " for long enough" : "");
  }

  const auto& time = tenant.time.by_cause;
  const auto largest = [&time](std::initializer_list<Cause::Index> causes) {
    return std::max(causes, [&time](Cause::Index a, Cause::Index b) { return time.at(a) < time.at(b); });
  };
  const auto part = [&](Cause::Index cause) { return time.at(cause) / tenant.latency[Statistic::mean]; };
  const Cause::Index sharing = largest({Cause::waiting, Cause::contention, Cause::switched_out, Cause::preempted});
  const Cause::Index serving = largest({sharing, Cause::running, Cause::host, Cause::copying});
  const Cause::Index main = largest({serving, Cause::queued});

  const bool slowed = tenant.slowdown >= least_slowdown;
  std::string sentence = slowed ? fmt::format("'{}' is slowed {}{:.2f}x: it", tenant.name,
                                              is_worst && result.tenants.size() > 1 ? "most, " : "", tenant.slowdown)
                                : fmt::format("{}'{}'", is_worst ? "Sharing slows nobody: " : "", tenant.name);
  sentence +=
      fmt::format(" spends {:.0f}% of its latency {}", 100 * part(main), phrase(main, tenant, scenario, result));
  if (main == Cause::queued) {
    return sentence + fmt::format(", which spend the most time {}.", phrase(serving, tenant, scenario, result));
  }
  // What it would spend alone too does not say why it is slower.
  const Cause::Index why = part(sharing) >= least_part ? sharing : Cause::running;
  if (slowed && why != main) {
    sentence += fmt::format(", and {:.0f}% {}", 100 * part(why), phrase(why, tenant, scenario, result));
  }
  return sentence + ".";
}

}  // namespace

std::string main_cause(const Scenario& scenario, const Result& result) {
  const auto slowdown = [](const TenantResult& it) { return std::isnan(it.slowdown) ? never.value : it.slowdown; };
  return explain(*std::ranges::max_element(result.tenants, {}, slowdown), true, scenario, result);
}

std::string cause_for(const Scenario& scenario, const Result& result, std::size_t tenant) {
  return explain(result.tenants.at(tenant), false, scenario, result);
}

std::vector<std::string> caveats(const Result& result) {
  std::vector<std::string> sentences;
  const auto mention = [&](bool TenantResult::*flag, std::string_view before, std::string_view after) {
    std::vector<std::string_view> names;
    for (const TenantResult& tenant : result.tenants) {
      if (tenant.*flag) names.push_back(tenant.name);
    }
    if (!names.empty()) sentences.push_back(fmt::format("{} '{}'{}", before, fmt::join(names, "', '"), after));
  };
  mention(&TenantResult::estimated_demands, "Resource demands of",
          " are estimates, in whole or in part: counters are missing.");
  mention(&TenantResult::overloaded, "Arrivals of",
          " outrun the GPU, so the mean and the percentiles grow with the run's length.");
  mention(&TenantResult::starved, "The run ended early:", " would starve for ever.");
  return sentences;
}

}  // namespace roofshare
