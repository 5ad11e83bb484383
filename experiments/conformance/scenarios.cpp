#include "experiments/conformance/scenarios.hpp"

#include "models/occupancy.hpp"
#include "models/presets.hpp"

namespace roofshare {
namespace {

Seconds round_time(Random& random) { return random.integer(1, 8) * 25.0_us; }

Step varied_step(Random& random, const Device& device) {
  Step step{.repeat = random.pick({1, 1, 1, 2}), .stream = random.pick<std::string>({"", "", "a", "b"})};
  Kernel kernel = roofline_kernel(random, device);
  const int form = random.integer(0, 9);
  if (form == 0) step.action = HostWork{round_time(random)};
  if (form == 1) step.action = LaunchGap{round_time(random)};
  if (form == 2) step.action = Copy{Bytes{random.integer(1, 4) * 250e3}, static_cast<Direction>(random.integer(0, 2))};
  if (form == 3 || form == 4) kernel.work = FixedWork{round_time(random)};
  if (form == 5) kernel.work = MeasuredWork{round_time(random)};
  if (form == 6) {
    kernel.work = MeasuredWork{round_time(random), resources({{Resource::fp32, random.uniform()},
                                                              {Resource::l2, random.uniform()},
                                                              {Resource::dram, random.uniform()}})};
  }
  if (form >= 3) step.action = kernel;
  return step;
}

/// Appends kernels on named streams, some of which wait for each other.
void add_dependent_steps(Random& random, const Device& device, Workload& workload) {
  const auto first = static_cast<int>(workload.size());
  for (int place = first, end = first + random.integer(2, 5); place < end; ++place) {
    Step step{roofline_kernel(random, device, 3), random.pick({1, 1, 2}), random.pick<std::string>({"a", "b", "c"})};
    if (random.chance(0.2)) step.action = Copy{Bytes{250e3}};
    while (place > first && random.chance(0.5)) step.after.push_back(random.integer(first, place - 1));
    workload.push_back(step);
  }
}

void vary_arrivals(Random& random, Tenant& tenant, bool may_be_closed) {
  const int kind = random.integer(0, 5);
  if (kind == 0) tenant.arrivals = Periodic{4 * round_time(random)};
  if (kind == 1) tenant.arrivals = Poisson{Hertz{random.log_uniform(500, 5000)}};
  if (kind == 2) {
    tenant.arrivals =
        Recorded{std::make_shared<const std::vector<Seconds>>(std::vector{0.0_us, 0.0_us, round_time(random)})};
  }
  if (kind == 3 && may_be_closed) tenant.arrivals = Closed{};
  if (kind <= 3) tenant.requests = 2;
}

void vary_preemption(Random& random, Scenario& scenario, bool may_flush_late) {
  scenario.policy.parameters.try_emplace("latency_bound", random.pick({0.5_us, 5.0_us, 15.0_us, 60.0_us}));
  if (random.chance(0.3)) scenario.device.preemption_cost = random.pick({1.0_us, 25.0_us});
  const std::string& policy = scenario.policy.name;
  const Seconds rush = round_time(random);
  for (int place = 0; Tenant & tenant : scenario.tenants) {
    Workload workload = *tenant.workload;
    for (Step& step : workload) {
      auto* kernel = std::get_if<Kernel>(&step.action);
      if (kernel == nullptr) continue;
      kernel->idempotent = random.chance(0.6);
      if (!may_flush_late || random.chance(0.3)) kernel->idempotent_until = random.uniform(0, may_flush_late ? 1 : 0.1);
      if (random.chance(0.15)) kernel->block_spread = random.uniform(0, 0.5);
      if (random.chance(0.3)) kernel->shape.registers -= random.integer(0, kernel->shape.registers / 2);
    }
    tenant.workload = std::make_shared<const Workload>(workload);
    // A closed tenant that is always the most urgent would starve the others.
    if (is_closed(tenant) && policy != "dss" && policy != "roofline" && policy != "cd-search")
      tenant.arrivals = Periodic{4 * round_time(random)};
    tenant.priority = random.integer(0, 1) + place;
    if (random.chance(0.8)) tenant.deadline = 8 * round_time(random) / (1 + place);
    if (place > 0 && random.chance(0.5)) tenant.start = rush + place * Seconds{random.log_uniform(0.2e-6, 20e-6)};
    ++place;
  }
}

}  // namespace

Device scaled(std::string_view preset, int sms) {
  const Device& whole = *find_preset(preset);
  Device device = with_sms(whole, sms);
  device.peak.tail<2>() *= static_cast<double>(sms) / whole.sms;
  return device;
}

Kernel roofline_kernel(Random& random, const Device& device, double most_waves) {
  Kernel kernel;
  do {
    kernel.shape = {random.pick({64, 128, 256, 512, 1024}), random.pick({16, 32, 64, 128}),
                    random.pick({0, 0, 8, 24, 48}) * 1024};
  } while (occupancy(device.sm, kernel.shape).blocks_per_sm == 0);
  const int wave = occupancy(device.sm, kernel.shape).blocks_per_sm * device.sms;
  const double waves = random.log_uniform(0.1, most_waves);
  kernel.blocks = static_cast<std::int64_t>(std::ceil(waves * wave));
  const double time = random.log_uniform(30e-6, 300e-6) * std::min(1.0, waves);
  const double balance = random.log_uniform(0.05, 20);
  const Resource::Index unit = random.pick({Resource::fp32, Resource::fp32, Resource::tensor, Resource::integer});
  kernel.work =
      RooflineWork{resources({{unit, time * device.peak[unit] * std::min(1.0, balance)},
                              {Resource::dram, time * device.peak[Resource::dram] / std::max(1.0, balance)}})};
  return kernel;
}

Scenario varied_scenario(std::uint64_t seed, const PolicyChoice& choice, LateFlushes late_flushes) {
  const std::string& policy = choice.name;
  Random random(seed);
  Scenario scenario{.seed = seed};
  const int tenants = random.integer(1, 4);
  scenario.device = policy == "mig" ? scaled("a100", 16)
                                    : scaled(random.pick({"toy", "t4"}), random.integer(policy == "green" ? 8 : 4, 9));
  scenario.model = random.pick({Model::ideal, Model::calibrated});
  scenario.policy = choice;
  scenario.policy.parameters.try_emplace("quantum", round_time(random));
  if (random.chance(0.2)) scenario.device.max_kernels = random.integer(1, 2);
  if (random.chance(0.2)) scenario.device.hardware_queues = random.integer(1, 2);
  if (random.chance(0.2)) scenario.device.copy_engines = 1;
  if (random.chance(0.2)) scenario.device.launch_latency = 5.0_us;
  const bool with_priorities = random.chance(0.3);
  for (int i = 0; i < tenants; ++i) {
    Workload workload{{roofline_kernel(random, scenario.device)}};
    for (int more = random.integer(0, 3); more > 0; --more) {
      const Step step = varied_step(random, scenario.device);
      workload.insert(workload.begin() + random.integer(0, static_cast<int>(workload.size())), step);
    }
    if (random.chance(0.3)) add_dependent_steps(random, scenario.device, workload);
    Tenant tenant{.name = std::to_string(i), .workload = std::make_shared<const Workload>(workload)};
    // A closed tenant of high priority could starve the others.
    vary_arrivals(random, tenant, !with_priorities);
    if (with_priorities) tenant.priority = random.integer(0, 1);
    if (random.chance(0.5)) tenant.start = round_time(random);
    if (random.chance(0.5)) tenant.share = policy == "mps" ? random.uniform(0.1, 1) : 1.0 / 4;
    if (random.chance(0.4)) tenant.instance = "shared";
    scenario.tenants.push_back(tenant);
  }
  if (choice.words.contains("preemption")) vary_preemption(random, scenario, late_flushes == LateFlushes::allowed);
  scenario.policy.parameters.try_emplace("epoch", random.pick({5.0_us, 25.0_us, 50.0_us}));
  return scenario;
}

}  // namespace roofshare
