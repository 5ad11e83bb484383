#include "experiments/advice/advise.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "experiments/advice/traffic.hpp"
#include "sim/arrivals.hpp"
#include "sim/simulator.hpp"
#include "traces/results/explain.hpp"
#include "traces/results/json.hpp"

namespace roofshare {

// Workers send their answers as CBOR, which keeps infinities.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grant, size, instance, urgent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Way, family, grants)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownError, error, is_assumed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recommendation::TenantOutcome, latency, miss, slowdown, samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recommendation, way, load, load_if_slower, load_if_faster, stp, miss, error,
                                   limiting_tenant, cause, tenants, listed, simulated, settled)

namespace {

/// At an effort of 1: the launches of a simulation that screens a way, and of one that measures a finalist;
constexpr double screening_launches = 120'000;
constexpr double final_launches = 1'000'000;
/// and how many ways of a family are simulated in order of promise, and then how many near the best.
constexpr double most_screened = 24;
constexpr double most_neighbours = 24;
constexpr std::size_t finalists = 3;
/// A way must beat the best by this factor, and a load is found to within it.
constexpr double resolution = 1.02;

/// More is better: the load, or else how nearly the targets are met.
struct Merit {
  double load = 0;
  double tie_break = 0;  ///< With no rates and the targets met, `stp`. With no load, minus the miss.

  [[nodiscard]] bool beats(const Merit& other, double factor = resolution) const {
    if (load != other.load) return load > other.load * factor;
    return tie_break > other.tie_break + std::abs(other.tie_break) * (factor - 1);
  }
};
constexpr Merit illegal{0, -std::numeric_limits<double>::max()};

Merit merit_of(const Recommendation& it, bool has_rates) {
  return {it.load, it.load == 0 ? -it.miss : has_rates ? 0 : it.stp};
}

std::vector<Seconds> solo_times(const Scenario& scenario) {
  std::vector<Seconds> times;
  Scenario alone{.device = scenario.device, .model = scenario.model};
  for (const Tenant& tenant : scenario.tenants) {
    alone.tenants = {
        {.name = tenant.name, .workload = tenant.workload, .measured_on = tenant.measured_on, .origin = tenant.origin}};
    times.push_back(simulate(alone).makespan);
  }
  return times;
}

class FamilySearch {
 public:
  FamilySearch(ScenarioReader& reader, NodePtr root, double effort)
      : reader_(reader),
        root_(std::move(root)),
        given_(reader.read(root_)),
        traffic_(given_, solo_times(given_)),
        effort_(effort),
        lone_simulators_(given_.tenants.size()) {}

  /// Throws an InputError if no way of the family is legal.
  Recommendation run(Family family) {
    std::vector<std::pair<Way, Promise>> listed;
    for (Way& way : ways_of(family, given_.device, given_.tenants.size())) {
      const Promise promise = promise_of(way);
      listed.emplace_back(std::move(way), promise);
    }
    if (listed.empty())
      throw InputError(given_.tenants.size() == 1 ? "there is one tenant"
                                                  : "the device has no such way for these tenants");
    std::ranges::stable_sort(listed, std::greater(), [](const auto& it) {
      return std::tuple(it.second.bound.load, it.second.bound.tie_break, it.second.breadth);
    });
    bool settled = true;
    const double breadth = std::max(1.0, effort_);
    for (const auto& [way, promise] : listed) settled &= screen(way, most_screened * breadth);
    const double in_all = static_cast<double>(simulated_) + most_neighbours * breadth;
    for (std::size_t leaders = 0; !best_.empty() && std::exchange(leaders, best_.size()) != best_.size();) {
      for (const Way& way : neighbours_of(best_.back().first, given_.device)) screen(way, in_all);
    }
    if (best_.empty()) throw InputError(first_error_);

    // A short simulation may have flattered the last that took the lead.
    std::optional<Recommendation> winner;
    for (const auto& [way, merit] : std::span(best_).last(std::min(finalists, best_.size()))) {
      Recommendation found = measure(way, merit.load);
      if (!winner || merit_of(found, has_rates()).beats(merit_of(*winner, has_rates()))) winner = std::move(found);
    }
    describe(*winner);
    winner->listed = seen_.size();
    winner->simulated = simulated_;
    winner->settled = settled;
    return *winner;
  }

 private:
  /// What a way could reach if no tenant slowed another.
  struct Promise {
    Merit bound{most_load, never.value};
    double breadth = 0;  ///< The sum of the tenants' speeds, which orders those with one bound.
  };
  struct Probe {
    ServiceTimes service;
    Result result;
    Scenario scenario;
  };

  [[nodiscard]] bool has_rates() const { return traffic_.has_rates(); }

  Promise promise_alone(Family family, std::size_t tenant, int size) {
    try {
      const Way way{family, std::vector(given_.tenants.size(), Grant{size})};
      Scenario alone = reader_.read(with_way(root_, way));
      Tenant own = alone.tenants[tenant];
      std::tie(own.arrivals, own.requests, own.start) = std::tuple(OneRequest(), std::nullopt, Seconds());
      std::tie(alone.tenants, alone.duration, alone.warmup) = std::tuple(std::vector{own}, std::nullopt, Seconds());
      const Result& result = lone_simulators_[tenant].run(alone);
      const std::array service{result.makespan};
      const double load = traffic_.sustained_load(tenant, service);
      return {{has_rates() ? load : std::min(load, 1.0),
               load > 0 ? never.value : -traffic_.miss(tenant, service, least_load)},
              result.tenants.front().solo / result.makespan};
    } catch (const InputError& error) {
      if (first_error_.empty()) first_error_ = error.cause();
      return {illegal};
    }
  }

  Promise promise_of(const Way& way) {
    Promise promise;
    for (std::size_t tenant = 0; tenant < way.grants.size(); ++tenant) {
      const auto [known, is_new] = promises_.try_emplace({tenant, way.grants[tenant].size});
      if (is_new) known->second = promise_alone(way.family, tenant, way.grants[tenant].size);
      if (promise.bound.beats(known->second.bound, 1)) promise.bound = known->second.bound;
      promise.breadth += known->second.breadth;
    }
    if (promise.bound.load > 0) promise.bound.tie_break = has_rates() ? 0 : promise.breadth;
    return promise;
  }

  Probe probe(const Way& way, double load, double launches) {
    Probe probe{.scenario = traffic_.sample(reader_.read(with_way(root_, way)), load, launches * effort_)};
    probe.result = simulator_.run(probe.scenario, {.service_times = &probe.service});
    for (std::size_t i = 0; i < probe.service.size(); ++i) {
      if (probe.result.tenants[i].starved) probe.service[i].clear();
    }
    return probe;
  }

  /// The load that those service times sustain, and the tenant that sustains no more.
  [[nodiscard]] std::pair<double, std::size_t> allowed_by(const Probe& probe, double scale = 1) const {
    std::pair<double, std::size_t> least{never.value, 0};
    for (std::size_t i = 0; i < probe.service.size(); ++i)
      least = std::min(least, {traffic_.sustained_load(i, probe.service[i], scale), i});
    return {has_rates() ? least.first : std::min(least.first, 1.0), least.second};
  }

  /// More load makes requests longer, so the answer lies between a load tried and the one that it allows. It stops as
  /// soon as it knows that the answer is under `floor`.
  Recommendation find_load(const Way& way, double guess, double floor, double launches, Probe& nearest) {
    constexpr int most_probes = 9;
    Recommendation found{way};
    double high = promise_of(way).bound.load;
    double load = std::max(least_load, std::min(guess, high));
    for (int probes = 0; probes < most_probes; ++probes) {
      Probe tried = probe(way, has_rates() ? load : 1, launches);
      const auto [allowed, tenant] = allowed_by(tried);
      found.load = std::max(found.load, std::min(load, allowed));
      high = std::min(high, std::max(load, allowed));
      if (allowed < load || probes == 0) found.limiting_tenant = tenant;
      if (allowed > 0 || found.load == 0) nearest = std::move(tried);
      if (!has_rates()) found.load = allowed;
      if (!has_rates() || high <= std::max({found.load * resolution, floor, least_load})) break;
      constexpr double descent = 5;
      load = std::max(least_load, found.load > 0 ? std::sqrt(found.load * high) : high / descent);
    }
    found.stp = nearest.result.stp;
    for (std::size_t i = 0; i < nearest.service.size() && found.load == 0; ++i) {
      const double miss = traffic_.miss(i, nearest.service[i], least_load);
      if (miss > found.miss)
        std::tie(found.miss, found.limiting_tenant) = std::pair(std::min(miss, -illegal.tie_break / 4), i);
    }
    return found;
  }

  /// Returns false if the way had to be passed over, as `most` have been simulated.
  bool screen(const Way& way, double most) {
    const Merit best = best_.empty() ? illegal : best_.back().second;
    const Merit bound = promise_of(way).bound;
    seen_.insert(way);
    if (!bound.beats(best, best_.empty() ? 1 : resolution) || tried_.contains(way)) return true;
    if (static_cast<double>(simulated_) >= most) return false;
    tried_.insert(way);
    try {
      Probe nearest;
      const double floor = best.load * resolution;
      const double guess = best_.empty() ? 1 : floor;
      const Merit merit = merit_of(find_load(way, guess, floor, screening_launches, nearest), has_rates());
      ++simulated_;
      if (best_.empty() || merit.beats(best, has_rates() ? 1 : resolution)) best_.emplace_back(way, merit);
    } catch (const InputError& error) {
      if (first_error_.empty()) first_error_ = error.cause();
    }
    return true;
  }

  Recommendation measure(const Way& way, double guess) {
    Probe nearest;
    Recommendation found = find_load(way, guess, 0, final_launches, nearest);
    found.error = known_error(*root_->find("tenants"), nearest.scenario, nearest.result);
    found.load_if_slower = std::min(found.load, allowed_by(nearest, 1 + found.error.error).first);
    found.load_if_faster = std::max(found.load, allowed_by(nearest, 1 - found.error.error).first);
    return found;
  }

  void describe(Recommendation& found) {
    const Probe as_given = probe(found.way, 1, final_launches);

    for (std::size_t i = 0; i < as_given.service.size(); ++i) {
      const std::vector<Seconds>& service = as_given.service[i];
      const Seconds mean =
          std::accumulate(service.begin(), service.end(), Seconds{}) / static_cast<double>(service.size());
      auto& tenant = found.tenants.emplace_back(Recommendation::TenantOutcome{
          {}, traffic_.miss(i, service, 1), mean / as_given.result.tenants[i].solo, service.size()});
      std::ranges::transform(traffic_.latencies(i, service, 1), tenant.latency.begin(), &Seconds::value);
      if (i != found.limiting_tenant) continue;
      // The sample is too short for the queue to grow as it does over all the arrivals.
      const double queued = 1 - mean.value / tenant.latency[Statistic::mean];
      found.cause = cause_for(as_given.scenario, as_given.result, i);
      if (queued > 0.5 && !service.empty()) {
        found.cause = fmt::format(
            "'{}' spends {:.0f}% of its latency behind its own earlier requests, each of which takes {:.2f} times as "
            "long as alone.",
            given_.tenants[i].name, 100 * queued, tenant.slowdown);
      }
    }
  }

  ScenarioReader& reader_;
  NodePtr root_;
  Scenario given_;
  Traffic traffic_;
  double effort_;
  Simulator simulator_;
  std::vector<Simulator> lone_simulators_;
  std::map<std::pair<std::size_t, int>, Promise> promises_;  ///< By tenant and size of grant.
  std::set<Way> seen_;
  std::set<Way> tried_;
  std::size_t simulated_ = 0;
  std::vector<std::pair<Way, Merit>> best_;  ///< Each that has led, in turn.
  std::string first_error_;
};

}  // namespace

std::vector<Advice> advise(ScenarioReader& reader, std::span<const NodePtr> roots, double effort, std::size_t jobs,
                           const Progress& progress) {
  std::vector<Advice> all;
  for (const NodePtr& root : roots) {
    const Scenario& scenario = reader.read(root);
    if (scenario.table) throw InputError("a file of SimTBS describes no real GPU");
    if (scenario.tenants.size() > max_advised_tenants) {
      throw InputError(
          fmt::format("advise takes up to {} tenants, and there are {}", max_advised_tenants, scenario.tenants.size()));
    }
    arrival_streams(scenario);
    all.push_back({root, scenario, std::ranges::any_of(scenario.tenants, is_open)});
  }
  const std::size_t families = family_names.size();
  const auto make = [&](std::size_t index, std::string& piece) {
    nlohmann::json answer;
    try {
      answer = FamilySearch(reader, roots[index / families], effort).run(static_cast<Family>(index % families));
    } catch (const InputError& error) {
      answer = error.cause();
    }
    nlohmann::json::to_cbor(answer, piece);
  };
  std::size_t done = 0;
  make_in_order(roots.size() * families, jobs > 1 ? std::max(jobs, families) : 1, make, [&](std::string_view piece) {
    const auto answer = nlohmann::json::from_cbor(piece);
    Advice& advice = all[done / families];
    if (answer.is_string()) {
      advice.skipped.emplace_back(static_cast<Family>(done % families), answer);
    } else {
      // It goes behind those that it does not clearly beat.
      const auto found = answer.get<Recommendation>();
      const auto is_beaten = [&](const Recommendation& other) {
        return merit_of(found, advice.has_rates).beats(merit_of(other, advice.has_rates), 1 + 1e-6);
      };
      advice.ranked.insert(std::ranges::find_if(advice.ranked, is_beaten), found);
    }
    if (progress) progress(done + 1, roots.size() * families);
    ++done;
  });
  return all;
}

}  // namespace roofshare
