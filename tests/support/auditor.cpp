#include "tests/support/auditor.hpp"

#include <set>

#include "sim/dates.hpp"
#include "tests/support/catch.hpp"

namespace roofshare::testing {
namespace {

constexpr double slack = 1 + 1e-6;

double state_bytes(const Kernel& kernel) {
  return 4.0 * kernel.shape.registers * kernel.shape.threads + kernel.shape.shared_memory;
}

/// Whether the cohorts' ranges of one resource lie within it and apart. `top` counts from the far end.
bool ranges_are_apart(const SmClass& sm_class, int Place::*address, int Room::*resource, int size, const Launch* top) {
  std::set<std::pair<int, int>> ranges{{size, size}};
  for (const Cohort& cohort : sm_class.cohorts) {
    const int length = cohort.blocks * cohort.block().*resource;
    const int from = cohort.launch == top ? size - cohort.place.*address - length : cohort.place.*address;
    if (length > 0 && !ranges.emplace(from, from + length).second) return false;
  }
  int end = 0;
  return std::ranges::all_of(ranges,
                             [&end](const auto& range) { return std::exchange(end, range.second) <= range.first; });
}

}  // namespace

Auditor::Auditor(const Scenario& scenario) : scenario_(scenario) {
  for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
    std::map<std::string, int> numbers;
    TenantSteps& steps = tenants_.emplace_back();
    const auto first = static_cast<int>(owners_.size());
    bool after_host = false;
    for (const Step& step : *scenario.tenants[tenant].workload) {
      after_host |= std::holds_alternative<HostWork>(step.action);
      if (!std::holds_alternative<Kernel>(step.action) && !std::holds_alternative<Copy>(step.action)) continue;
      const int stream = first + numbers.try_emplace(step.stream, numbers.size()).first->second;
      for (int i = 0; i < step.repeat; ++i) steps.push_back({&step, stream, std::exchange(after_host, false)});
    }
    owners_.insert(owners_.end(), numbers.size(), tenant);
  }
}

void Auditor::on_begin(Seconds /*now*/, int stream, const Operation& operation) {
  TenantSteps& steps = tenants_[owners_.at(stream)];
  if (std::ranges::all_of(steps, &Issued::ended)) {
    for (Issued& step : steps) step.ended = false;
  }
  REQUIRE(in_flight_.count(stream) == 0);
  const auto next =
      std::ranges::find_if(steps, [stream](const Issued& step) { return step.stream == stream && !step.ended; });
  REQUIRE(next != steps.end());
  CHECK(std::holds_alternative<Kernel>(next->step->action) == (operation.kernel >= 0));
  // Only steps on other named streams, with no host step since, may still be going.
  bool barrier = next->step->stream.empty();
  for (auto step = next; step != steps.begin();) {
    barrier |= step->after_host;
    --step;
    barrier |= step->step->stream.empty();
    if (barrier) CHECK(step->ended);
  }
  if (operation.copy_engine >= 0) {
    for (const auto& [other, running] : in_flight_) CHECK(running.copy_engine != operation.copy_engine);
  }
  in_flight_[stream] = {&*next, operation.copy_engine};
}

void Auditor::on_end(Seconds /*now*/, int stream) {
  InFlight ended = in_flight_.extract(stream).mapped();
  ended.step->ended = true;
  const auto* kernel = std::get_if<Kernel>(&ended.step->step->action);
  if (kernel == nullptr) return;
  const auto grid = static_cast<double>(kernel->blocks);
  const Count& run = ended.phases[Phase::running];
  const Count& saves = ended.phases[Phase::saving];
  const Count& restores = ended.phases[Phase::restoring];
  CHECK(run.ended == grid);
  CHECK(restores.ended == saves.ended);
  if (kernel->block_spread == 0 && !kernel->idempotent) CHECK(run.progress == exactly(grid, 1e-6));
  blocks += grid;
  saw_spread |= kernel->block_spread > 0;
  work_done_twice += (run.progress - grid) * ended.time_of_block;
  moved += Bytes{(saves.progress + restores.progress) * state_bytes(*kernel)};
  interrupted_restores += restores.progress > restores.ended + 1e-3 ? 1 : 0;
}

ResourceVector Auditor::follow_cohorts(const SmClass& sm_class, Seconds length) {
  ResourceVector rate = resources();
  for (const Cohort& cohort : sm_class.cohorts) {
    const KernelCost& kernel = *cohort.launch->view->kernel;
    InFlight& flight = in_flight_.at(cohort.launch->stream);
    flight.time_of_block = kernel.time_alone / static_cast<double>(kernel.blocks);
    const double progress = length.value / cohort.block_time;
    Count& count = flight.phases[cohort.phase];
    count.progress += cohort.blocks * sm_class.sms * progress;
    count.ended +=
        cohort.blocks * sm_class.sms * std::max(0.0, std::floor(progress + 1 - cohort.remaining + block_tolerance));
    if (cohort.phase == Phase::running) rate += kernel.block_work * cohort.blocks / cohort.block_time;
    if (cohort.phase == Phase::saving || cohort.phase == Phase::restoring) {
      rate[Resource::dram] +=
          state_bytes(std::get<Kernel>(flight.step->step->action)) * cohort.blocks / cohort.block_time;
    }
  }
  return rate;
}

void Auditor::check_sharing(const SmClass& sm_class) const {
  const Room whole = empty_sm(scenario_.device.sm);
  Room free = whole;
  std::set<const Launch*> kernels;
  std::set<int> tenants;
  for (const Cohort& cohort : sm_class.cohorts) {
    free.add(cohort.block(), -cohort.blocks);
    kernels.insert(cohort.launch);
    tenants.insert(cohort.launch->view->tenant);
    CHECK(sm_class.blocks_of(*cohort.launch) <= cohort.launch->view->kernel->blocks_per_sm);
  }
  CHECK(std::min({free.warps, free.slots, free.registers, free.shared_memory}) >= 0);

  const auto& words = scenario_.policy.words;
  if (!words.contains("preemption") || kernels.empty()) return;
  if (words.at("preemption") != "dual-kernel") {
    CHECK(tenants.size() == 1);
    return;
  }
  CHECK(kernels.size() <= 2);
  const Launch* top = words.contains("allocator") && words.at("allocator") == "first-fit" ? nullptr : *kernels.begin();
  CHECK(ranges_are_apart(sm_class, &Place::registers, &Room::registers, whole.registers, top));
  CHECK(ranges_are_apart(sm_class, &Place::shared_memory, &Room::shared_memory, whole.shared_memory, top));
}

void Auditor::note_interrupted_saves(const SmClass& sm_class) {
  const bool goes_on = std::ranges::any_of(
      sm_class.cohorts, [](const Cohort& cohort) { return cohort.phase == Phase::saving && cohort.remaining < 1; });
  for (int sm = sm_class.first; sm < sm_class.first + sm_class.sms; ++sm) {
    const Launch* before = std::exchange(saving_for_[sm], sm_class.claimed_by);
    interrupted_saves += goes_on && before != nullptr && before != sm_class.claimed_by ? 1 : 0;
  }
}

void Auditor::on_interval(Seconds now, Seconds length, const Partition& partition, const SmClasses& classes) {
  if (length == Seconds{}) return;
  const Device& device = scenario_.device;
  if (std::exchange(interval_end_, now) != now) {
    sms_in_use_ = 0;
    memory_in_use_ = 0;
  }
  CHECK((sms_in_use_ += partition.sms) <= device.sms);
  CHECK((memory_in_use_ += partition.memory_share) <= slack);

  ResourceVector rate = resources();
  std::map<const Launch*, int> kernels;
  int next_sm = 0;
  for (const SmClass* sm_class : classes) {
    CHECK(sm_class->first == std::exchange(next_sm, next_sm + sm_class->sms));
    check_sharing(*sm_class);
    note_interrupted_saves(*sm_class);
    const ResourceVector sm_rate = follow_cohorts(*sm_class, length);
    CHECK(((sm_rate * device.sms).array() <= device.peak.array() * slack).head<Resource::per_sm_count>().all());
    rate += sm_rate * sm_class->sms;
    for (const Cohort& cohort : sm_class->cohorts) kernels[cohort.launch] += cohort.blocks * sm_class->sms;
  }
  CHECK(next_sm == partition.sms);
  CHECK(std::ssize(kernels) <= device.max_kernels);
  for (const auto& [launch, resident] : kernels) CHECK(launch->view->resident == resident);
  CHECK((rate.array() <= device.peak.array() * partition.memory_share * slack).tail<2>().all());
}

}  // namespace roofshare::testing
