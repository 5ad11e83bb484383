#include "traces/report/run_data.hpp"

#include <set>

#include "traces/results/summary.hpp"
#include "traces/timeline/words.hpp"

namespace roofshare {
namespace {

constexpr std::size_t most_kernels = 60;

/// Each is sent once, and then by its number.
class Texts {
 public:
  std::size_t operator()(std::string_view text) {
    const auto [found, is_new] = numbers_.try_emplace(std::string(text), all.size());
    if (is_new) all.emplace_back(text);
    return found->second;
  }

  std::vector<std::string> all;

 private:
  std::map<std::string, std::size_t> numbers_;
};

void add_pieces(const Digest& digest, const TimelineWords& words, Json& data) {
  Texts text;
  Json spans = Json::array();
  for (const Span& it : digest.spans) {
    spans.push_back({it.from.value, it.to.value, it.stream, text(kind_of(it.doing)), text(words.title(it)),
                     text(words.reason(it))});
  }
  Json blocks = Json::array();
  for (const BlockRun& it : digest.blocks) {
    blocks.push_back({it.from.value, it.to.value, it.tenant, it.first_sm, it.sms, it.blocks, it.first_warp, it.warps,
                      it.all_warps, text(kind_of(it)), text(words.kernel(it.tenant, it.kernel)),
                      it.many_waves ? 1 : 0});
  }
  Json requests = Json::array();
  for (const RequestRecord& it : digest.requests)
    requests.push_back({it.arrival.value, it.end.value, it.tenant, it.late ? 1 : 0});
  data["spans"] = std::move(spans);
  data["blocks"] = std::move(blocks);
  data["requests"] = std::move(requests);
  data["texts"] = text.all;
}

/// Means over each bin. The last bin ends with the run.
Json use_data(Digest& digest, Seconds makespan) {
  digest.cover(makespan);
  Json json{{"bin_s", digest.bin_width.value}, {"resources", Json::object()}, {"tenants", Json::array()}};
  for (int row = 0; row < digest.bins.rows(); ++row) {
    std::vector<double> means;
    for (int bin = 0; bin * digest.bin_width < makespan * (1 - 1e-9); ++bin) {
      const Seconds width = std::min(digest.bin_width, makespan - bin * digest.bin_width);
      means.push_back(std::round(digest.bins(row, bin) / width.value * 1e6) / 1e6);
    }
    if (row >= Resource::count) {
      json["tenants"].push_back(means);
    } else if (digest.bins.row(row).sum() > 0) {
      json["resources"][std::string(resource_names.at(row))] = means;
    }
  }
  return json;
}

/// The kernels that take the most time.
Json kernel_data(const Digest& digest, const TimelineWords& words) {
  std::vector<std::pair<std::pair<int, int>, Digest::KernelTotals>> kernels(digest.kernels.begin(),
                                                                            digest.kernels.end());
  std::ranges::stable_sort(kernels, std::greater(), [](const auto& it) { return it.second.in_company; });
  kernels.resize(std::min(kernels.size(), most_kernels));
  Json json = Json::array();
  for (const auto& [key, totals] : kernels) {
    const auto launches = static_cast<double>(totals.launches);
    const ResourceVector work = totals.work / launches;
    json.push_back(
        {{"tenant", key.first},
         {"name", words.kernel(key.first, key.second)},
         {"launches", totals.launches},
         {"flops",
          {{"fp32", work[Resource::fp32]}, {"fp64", work[Resource::fp64]}, {"tensor", work[Resource::tensor]}}},
         {"bytes", work[Resource::dram]},
         {"alone_s", totals.alone.value / launches},
         {"in_company_s", totals.in_company.value / launches},
         {"waited_s", totals.waited.value / launches}});
  }
  return json;
}

/// Some ranks, from 1, with their latencies: evenly spaced, closer in the tail, and those of the result's percentiles.
Json ranked_latencies(std::vector<Seconds>& latencies, int steps) {
  Json json = Json::array();
  if (latencies.empty()) return json;
  std::ranges::sort(latencies);
  const std::int64_t count = std::ssize(latencies);
  std::set<std::int64_t> ranks;
  for (int step = 0; step <= steps; ++step) {
    ranks.insert(1 + (count - 1) * step / steps);
    ranks.insert(count + 1 - std::llround(std::pow(count, 1.0 * step / steps)));
  }
  for (const auto& [statistic, percent] : percentiles) ranks.insert(nearest_rank(count, percent));
  for (const std::int64_t rank : ranks) json.push_back({rank, latencies[rank - 1].value});
  return json;
}

Json tenant_data(const Tenant& tenant, Digest::Latencies& latencies, int steps) {
  Json json{{"name", tenant.name},
            {"deadline_s", deadline_of(tenant).value},
            {"target_s", Json::object()},
            {"timed", latencies.all.size()},
            {"slowest_arrival_s", latencies.slowest.arrival.value},
            {"latencies", ranked_latencies(latencies.all, steps)}};
  for (std::size_t i = 0; i < latency_statistics.size(); ++i) {
    if (tenant.target[i]) json["target_s"][std::string(latency_statistics[i])] = tenant.target[i]->value;
  }
  return json;
}

}  // namespace

Json run_data(const Scenario& scenario, const Result& result, Digest& digest) {
  const TimelineWords words(scenario);
  const Device& device = scenario.device;
  Json data{{"result", to_json(scenario, result)},
            {"summary", summary(scenario, result)},
            {"sms", device.sms},
            {"warps_per_sm", empty_sm(device.sm).warps},
            {"peak", Json::object()},
            {"detail_s",
             {std::min(digest.detail.from, result.makespan).value, std::min(digest.detail.to, result.makespan).value}},
            {"use", use_data(digest, result.makespan)},
            {"kernels", kernel_data(digest, words)},
            {"kinds_of_kernel", digest.kernels.size()},
            {"tenants", Json::array()},
            {"streams", Json::array()}};
  // It grows with the square of the tenants, and is not drawn.
  for (Json& tenant : data["result"]["tenants"]) tenant.erase("waiting_behind_s");
  for (int i = 0; i < Resource::count; ++i) data["peak"][std::string(resource_names.at(i))] = device.peak[i];
  const int steps = std::clamp(4000 / static_cast<int>(scenario.tenants.size()), 4, 60);
  for (std::size_t i = 0; i < scenario.tenants.size(); ++i)
    data["tenants"].push_back(tenant_data(scenario.tenants[i], digest.latencies[i], steps));
  for (const auto& [tenant, name] : words.streams()) data["streams"].push_back({{"tenant", tenant}, {"name", name}});
  add_pieces(digest, words, data);
  return data;
}

Json run_data(const Scenario& scenario, const Result& result, Window window, std::size_t most_pieces) {
  Digest digest(scenario, window, most_pieces);
  record(scenario, {&digest});
  return run_data(scenario, result, digest);
}

}  // namespace roofshare
