#include "traces/scenario/keys.hpp"

#include "models/partitions.hpp"
#include "models/presets.hpp"
#include "sim/policy.hpp"
#include "traces/workloads/catalog.hpp"

namespace roofshare {
namespace {

using namespace form;
using enum Dimension;

/// Keeps sums over all SMs within an int.
constexpr int most_per_sm = 1 << 24;
constexpr Zero or_zero = Zero::allowed;

Form duration(Zero zero = Zero::refused) { return form::time(zero); }

template <class Items, class Name>
std::vector<std::string_view> names_of(const Items& items, const Name& name) {
  std::vector<std::string_view> names;
  std::ranges::transform(items, std::back_inserter(names), name);
  return names;
}

Form all_alike(std::span<const std::string_view> names, const Form& each) {
  Keys keys;
  for (const std::string_view name : names) keys.push_back({name, {each}});
  return mapping(keys);
}

Form by_compute_unit(Dimension dimension) {
  return all_alike(std::span(resource_names).first(Resource::compute_count), quantity(dimension, or_zero));
}

Form device_name() {
  return text(names_of(presets(), [](const Preset& preset) { return std::string_view(preset.device.name); }));
}

Form mig_slice() { return word(names_of(mig_profiles, &MigProfile::name)); }

Form calibration() {
  constexpr std::array by_unit{count, share, Dimension::time};
  Keys keys;
  for (const Constant& constant : constants()) {
    keys.push_back(
        {constant.name, {quantity(by_unit.at(static_cast<std::size_t>(constant.unit)), or_zero)}, constant.meaning});
  }
  return mapping(keys);
}

Form arrivals() {
  return mapping({
      {"poisson", {quantity(rate)}, "Requests come at random, at this rate"},
      {"bursty", {quantity(rate)}, "Requests come in bursts, at this mean rate"},
      {"cv", {quantity(count, or_zero)}, "With bursty: the gaps' standard deviation over their mean; default 3"},
      {"period", {duration()}, "A request comes once in this time"},
      {"jitter", {duration(or_zero), quantity(share, or_zero)}, "With period: the most by which a request is late"},
      {"file", {text()}, "A log of arrival times"},
      {"rate_scale", {quantity(count), text()}, "With file: replay it this many times as fast"},
      {"column", {text()}, "With file: the column of the times"},
      {"unit", {text()}, "With file: the unit of the times, such as ms"},
  });
}

Form job() {
  return mapping({
      {"time", {duration()}, "Of one step, alone"},
      {"busy", {quantity(share)}, "GPU utilisation, as nvidia-smi shows it"},
      {"memory_busy", {quantity(share, or_zero)}, "Memory utilisation, as nvidia-smi shows it"},
      {"launches", {whole()}, "Kernels in one step"},
      {"batch", {whole()}, "The batch size, to estimate the launches from"},
      {"training", {flag()}, "Whether it trains, to estimate the launches from"},
  });
}

Form scaling_point() {
  return mapping({
      {"share", {quantity(share)}, "Under this MPS cap"},
      {"sms", {whole(1, max_sms)}, "In a green context of this many SMs"},
      {"slice", {mig_slice()}, "In this MIG instance"},
      {"latency", {duration()}, "Of one request, alone there"},
  });
}

std::vector<Form> workload() {
  std::vector<std::string_view> names = names_of(generators(), &Generator::name);
  for (const BundledProgram& program : bundled_programs()) names.push_back(program.name);
  Keys keys{{"name", {text(names)}, "A bundled program or a generator"}};
  for (const Generator& generator : generators()) {
    for (const auto& [name, usual, summary] : generator.parameters) {
      if (std::ranges::count(keys, name, &Key::name) == 0) keys.push_back({name, {text(), list({text()})}, summary});
    }
  }
  return {text(names), mapping(keys)};
}

Key idempotent() {
  return {
      "idempotent", {flag(), quantity(share, or_zero)}, "Whether, or how far into its work, a block may be flushed"};
}
Key block_spread() { return {"block_spread", {quantity(share, or_zero)}, "How much blocks differ in length"}; }

Form form_of(const Parameter& parameter) {
  if (parameter.default_share) return quantity(share, or_zero);
  if (parameter.default_number) return number();
  return parameter.words.empty() ? duration(or_zero) : word(parameter.words);
}

}  // namespace

Keys scenario_keys() {
  return {
      {"device", {device_name(), mapping(device_keys())}, "A preset, a file or a mapping"},
      {"model", {word(model_names)}, "Default: calibrated, or ideal on toy"},
      {"policy", {text(policy_names()), mapping(policy_keys())}, "The way of sharing; default streams"},
      {"duration", {duration()}, "No request arrives after this"},
      {"warmup", {duration(or_zero)}, "Requests that arrive before this count in no tenant's figures"},
      {"seed", {whole(0, (std::int64_t{1} << 53) - 1)}, "Of random arrivals; default 1"},
      {"tenants", {list({mapping(tenant_keys())})}, "The jobs that share the GPU"},
      {"sweep", {mapping()}, "The options of 'roofshare sweep'"},
      {"search", {mapping()}, "The options of 'roofshare search'"},
  };
}

// Every policy's parameters are allowed, so that one file serves them all.
Keys policy_keys() {
  Keys keys{{"name", {text(policy_names())}, "The way of sharing"}};
  for (const PolicyInfo& policy : policies()) {
    for (const Parameter& parameter : policy.parameters) {
      const auto known = std::ranges::find(keys, parameter.name, &Key::name);
      if (known == keys.end()) {
        keys.push_back({parameter.name, {form_of(parameter)}, parameter.summary});
        continue;
      }
      std::vector<std::string_view>& words = known->forms.front().words;
      for (const std::string_view other : parameter.words) {
        if (std::ranges::count(words, other) == 0) words.push_back(other);
      }
    }
  }
  return keys;
}

const Keys& device_keys() {
  static const Keys keys{
      {"base", {device_name()}, "A preset or a file to start from"},
      {"name", {text()}, "For output"},
      {"sms", {whole(1, max_sms)}, "Over a base, this scales the compute peaks"},
      {"clock", {quantity(rate)}, "Over a base, this scales the compute peaks and L2"},
      {"flops", {quantity(flop_rate), by_compute_unit(flop_rate)}, "The FP32 peak, or the peaks by unit"},
      {"dram_bandwidth", {quantity(bandwidth)}, "The peak"},
      {"l2_bandwidth", {quantity(bandwidth)}, "The peak"},
      {"memory", {quantity(bytes)}, "The size of DRAM"},
      {"copy_bandwidth", {quantity(bandwidth)}, "To or from the host"},
      {"copy_engines", {whole()}, "With two or more, each direction has its own"},
      {"threads_per_sm", {whole(SmLimits{}.warp_size, 1 << 16)}, "What an SM can hold"},
      {"blocks_per_sm", {whole(1, 1 << 10)}, "What an SM can hold"},
      {"registers_per_sm", {whole(1, most_per_sm)}, "What an SM can hold"},
      {"shared_memory_per_sm", {quantity(bytes, or_zero)}, "What an SM can hold"},
      {"max_kernels", {whole()}, "Resident at once"},
      {"hardware_queues", {whole()}, "Streams of one process that can have work queued"},
      {"launch_latency", {duration(or_zero)}, "Of each kernel"},
      {"switch_cost", {duration(or_zero)}, "Of a switch between time slices"},
      {"preemption_cost", {duration(or_zero)}, "Of a switch of blocks, on top of the bytes moved"},
      {"calibration", {calibration()}, "Constants of the calibrated model"},
  };
  return keys;
}

const Keys& tenant_keys() {
  static const Keys keys{
      {"name", {text()}, "Default: that of its profile or workload"},
      {"share", {quantity(share)}, "Its part of the GPU, under mps, green, mig or spatial"},
      {"start", {duration(or_zero)}, "The first arrival"},
      {"arrivals", {word({"closed"}), arrivals()}, "When requests come; closed: each as the last one ends"},
      {"requests", {whole(1, max_requests)}, "How many it makes"},
      {"deadline", {duration()}, "From a request's arrival; default: the period"},
      {"target", {all_alike(latency_statistics, duration())}, "Bounds on its latency"},
      {"memory", {quantity(bytes, or_zero)}, "Its footprint"},
      {"priority", {whole(-1'000'000, 1'000'000)}, "Higher goes first; default 0"},
      {"sms", {whole(1, max_sms)}, "Its SMs, under green or spatial"},
      {"slice", {mig_slice()}, "The size of its MIG instance"},
      {"instance", {text()}, "Tenants that give the same name share a MIG instance"},
      {"kernel_slice", {duration(), whole(1, max_blocks), word({"none"})}, "Launch kernels in slices of this size"},
      {"kernels", {list({mapping(step_keys())})}, "The steps of one request"},
      {"profile", {text()}, "A profiler's file, or a workload file"},
      {"workload", workload(), "A bundled program or a generator"},
      {"job", {job()}, "A job known only from its time and nvidia-smi"},
      {"metrics", {text()}, "With profile: a file of counters"},
      {"gpu", {text()}, "With profile: which of its GPUs"},
      {"range", {word({"all"}), list({duration(or_zero)})}, "With profile: the part [from, to] that is a request"},
      {"iteration", {word({"first", "last"}), whole(0, unlimited)}, "With profile: the iteration that is a request"},
      {"solo_latency", {duration()}, "With profile: one request's time alone, without a profiler"},
      {"copies", {flag()}, "With workload: add its transfers"},
      {"measured_on", {device_name(), mapping(device_keys())}, "The device that its times belong to"},
      {"scaling", {scaling_point(), list({scaling_point()})}, "Its latency alone on parts of that device"},
      idempotent(),
      block_spread(),
  };
  return keys;
}

const Keys& step_keys() {
  static const Keys keys{
      {"name", {text()}, "Of the kernel or the copy"},
      {"stream", {text()}, "Named streams run side by side"},
      {"repeat", {whole()}, "How many times the step comes"},
      {"blocks", {whole(1, max_blocks)}, "Of the kernel's grid"},
      {"threads", {whole()}, "Of each block"},
      {"registers", {whole(0)}, "Of each thread; default 32"},
      {"shared_memory", {quantity(bytes, or_zero)}, "Of each block"},
      idempotent(),
      block_spread(),
      {"flops", {quantity(flops, or_zero), by_compute_unit(flops)}, "Of the whole kernel: FP32, or by unit"},
      {"bytes", {quantity(bytes, or_zero)}, "The whole kernel's DRAM traffic"},
      {"duration", {duration()}, "As measured alone on a whole device"},
      {"utilization", {all_alike(resource_names, quantity(share, or_zero))}, "With duration: parts of the peaks"},
      {"block_time", {duration()}, "Each block holds its place for this long, and contends for nothing"},
      {"copy", {quantity(bytes)}, "A transfer of this size"},
      {"direction", {word(direction_names)}, "With copy; default to_device"},
      {"host", {duration(or_zero)}, "The host waits for the earlier steps, then works for this long"},
      {"launch_gap", {duration(or_zero)}, "The host works for this long while the GPU goes on"},
      {"after", {text(), list({text()})}, "Also wait for the earlier steps of these names"},
  };
  return keys;
}

}  // namespace roofshare
