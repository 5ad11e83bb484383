#include "experiments/tuning/company.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiments/tuning/candidates.hpp"
#include "models/words.hpp"
#include "sim/simulator.hpp"

namespace roofshare {
namespace {

/// The work is spread over all threads, so a size that adds more idle ones than this would look too good.
constexpr double most_padding = 1.05;

std::size_t find_tenant(const Scenario& scenario, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Tenant& tenant : scenario.tenants) {
    if (names.emplace_back(tenant.name) == name || (name.empty() && scenario.tenants.size() == 1))
      return names.size() - 1;
  }
  throw InputError(name.empty() ? fmt::format("say whose kernel to tune, with --tenant: {}", fmt::join(names, ", "))
                                : unknown_word("tenant", name, names));
}

/// The launches of one kernel.
struct Launches {
  std::vector<std::size_t> steps;
  Seconds time{};
};
using Kernels = std::map<std::string, Launches>;

/// A kernel with no name goes by its place among the steps, as in a setting.
Kernels kernels_of(const Tenant& tenant, const Scenario& scenario) {
  Kernels kernels;
  for (std::size_t i = 0; i < tenant.workload->size(); ++i) {
    const Step& step = (*tenant.workload)[i];
    const auto* kernel = std::get_if<Kernel>(&step.action);
    if (kernel == nullptr) continue;
    Launches& launches = kernels[kernel->name.empty() ? std::to_string(i) : kernel->name];
    launches.steps.push_back(i);
    const Device& measured_on = tenant.measured_on ? *tenant.measured_on : scenario.device;
    launches.time +=
        static_cast<double>(step.repeat) * cost_of(*kernel, scenario.device, measured_on, scenario.model).time_alone;
  }
  if (kernels.empty()) throw InputError(tenant.origin, fmt::format("tenant '{}' has no kernel", tenant.name));
  return kernels;
}

const Kernels::value_type& find_kernel(const Kernels& kernels, const std::string& name) {
  if (name.empty()) return *std::ranges::max_element(kernels, {}, [](const auto& it) { return it.second.time.value; });
  if (kernels.contains(name)) return *kernels.find(name);
  std::vector<std::string_view> names;
  std::vector<std::string_view> matches;
  for (const auto& [known, launches] : kernels) {
    if (holds(lower(names.emplace_back(known)), lower(name))) matches.push_back(known);
  }
  if (matches.empty()) throw InputError(unknown_word("kernel", name, names));
  if (matches.size() > 1) {
    throw InputError(fmt::format("{} kernels have '{:.60}' in their names, such as '{:.100}' and '{:.100}'",
                                 matches.size(), name, matches[0], matches[1]));
  }
  return *kernels.find(std::string(matches.front()));
}

/// One for each number of threads, by that number.
std::map<int, Candidate> sizes_to_try(const CompanyQuestion& question, const SmLimits& sm) {
  std::map<int, Candidate> sizes;
  for (int threads = sm.warp_size; threads <= sm.threads_per_block && question.candidates.empty();
       threads += sm.warp_size) {
    sizes[threads] = {{threads, 1, 1}};
  }
  for (const Candidate& candidate : question.candidates) {
    const Candidate& kept = sizes.try_emplace(candidate.threads(), candidate).first->second;
    if (kept.shape() == candidate.shape()) continue;
    throw InputError(fmt::format("{} and {} have as many threads, but other registers or shared memory; keep one",
                                 extent_text(kept.block), extent_text(candidate.block)));
  }
  for (auto& [threads, candidate] : sizes) {
    if (!candidate.shared_memory) candidate.shared_memory = question.shared_memory;
  }
  return sizes;
}

std::shared_ptr<const Workload> resized(const Workload& given, const Launches& launches, const Candidate& size,
                                        const Device& device) {
  const auto workload = std::make_shared<Workload>(given);
  double threads_before = 0;
  double threads_after = 0;
  for (const std::size_t step : launches.steps) {
    auto& kernel = std::get<Kernel>((*workload)[step].action);
    const BlockShape& own = kernel.shape;
    const auto tile = static_cast<int>(groups_of(std::int64_t{own.shared_memory} * size.threads(), own.threads));
    threads_before += static_cast<double>(kernel.blocks) * own.threads;
    kernel =
        regrouped(kernel, {size.threads(), size.registers.value_or(own.registers), size.shared_memory.value_or(tile)});
    threads_after += static_cast<double>(kernel.blocks) * size.threads();
    if (const std::string why = misfit(device, kernel.shape); !why.empty()) throw InputError(why);
    if (kernel.blocks > max_blocks) throw InputError("the grid would have too many blocks");
  }
  if (threads_after > most_padding * threads_before)
    throw InputError("the kernel has too few threads to fill such blocks");
  return workload;
}

}  // namespace

CompanyAnswer tune_for_company(const ScenarioDocument& document, const Scenario& scenario,
                               const CompanyQuestion& question) {
  if (scenario.table) throw InputError("the kernels in a file of SimTBS have no block size to tune");
  CompanyAnswer answer{find_tenant(scenario, question.tenant)};
  const Tenant& tenant = scenario.tenants[answer.tenant];
  const Kernels kernels = kernels_of(tenant, scenario);
  const auto& [name, launches] = find_kernel(kernels, question.kernel);
  answer.kernel = name;

  Scenario changed = scenario;
  const auto given = std::make_shared<Workload>(*tenant.workload);
  for (const std::size_t step : question.shared_memory ? launches.steps : std::vector<std::size_t>()) {
    auto& kernel = std::get<Kernel>((*given)[step].action);
    kernel = regrouped(kernel, {kernel.shape.threads, kernel.shape.registers, *question.shared_memory});
  }
  changed.tenants[answer.tenant].workload = given;
  Simulator simulator;
  const Result as_given = simulator.run(changed);
  const Seconds yardstick = as_given.tenants[answer.tenant].solo;

  const auto add = [&, first = launches.steps.front()](const std::string& label, const Workload& workload,
                                                       Result result) {
    const auto& kernel = std::get<Kernel>(workload[first].action);
    TenantResult& own = result.tenants[answer.tenant];
    answer.sizes[label] = {kernel.shape, kernel.blocks, own.solo};
    own.slowdown *= std::exchange(own.solo, yardstick) / yardstick;
    sum_up_slowdowns(result);
    answer.comparison.ranked.push_back({label, scenario, std::move(result)});
  };
  add(answer.given = "as given", *given, as_given);
  const BlockShape given_shape = answer.sizes[answer.given].shape;
  for (const auto& [threads, size] : sizes_to_try(question, scenario.device.sm)) {
    try {
      const Workload& workload =
          *(changed.tenants[answer.tenant].workload = resized(*given, launches, size, scenario.device));
      const auto is_as_given = [&](std::size_t step) {
        return std::get<Kernel>(workload[step].action).shape == std::get<Kernel>((*given)[step].action).shape;
      };
      if (!std::ranges::all_of(launches.steps, is_as_given))
        add(std::to_string(threads), workload, simulator.run(changed));
    } catch (const InputError& error) {
      answer.comparison.skipped.push_back({std::to_string(threads), std::string(error.cause())});
    }
  }

  // As a float, so that rounding errors break no tie.
  std::ranges::stable_sort(answer.comparison.ranked, {}, [&](const Comparison::Entry& entry) {
    const CompanyAnswer::Size& size = answer.sizes[entry.label];
    return std::pair(static_cast<float>(size.alone.value), std::abs(size.shape.threads - given_shape.threads));
  });
  answer.best_alone = answer.comparison.ranked.front().label;
  rank(answer.comparison, document, question.rank_by);
  return answer;
}

}  // namespace roofshare
