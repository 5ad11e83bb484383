#include "experiments/accuracy/predictor.hpp"

#include <fmt/format.h>

#include <cstring>
#include <set>

#include "experiments/workers.hpp"
#include "models/presets.hpp"
#include "traces/measurements/readers.hpp"

namespace roofshare {
namespace {

/// Neighbouring runs often have the same work, which a worker then compiles once.
constexpr std::size_t runs_in_a_piece = 8;

NodePtr tenant_node(const MeasuredRun& run, std::size_t place) {
  const MeasuredTenant& tenant = run.tenants[place];
  Node node = *tenant.work;
  const auto set = [&](std::string_view key, const std::string& text) {
    if (!text.empty()) node.set(key, scalar_node(text, run.origin));
  };
  set("name", fmt::to_string(place + 1));

  if (run.tenants.size() > 1) set("arrivals", "closed");

  const MeasuredGrant& grant = tenant.grant;
  if (grant.share) node.set("share", quantity_node(*grant.share, Dimension::share, run.origin));
  if (grant.sms) set("sms", fmt::to_string(*grant.sms));
  set("priority", grant.priority);
  set("slice", grant.slice);
  set("instance", grant.instance);
  return std::make_shared<const Node>(std::move(node));
}

/// A preset's name or a device file's path as it is, and a driver's name for a GPU as its preset. Else empty.
std::string known_device(const std::string& name) {
  std::error_code unreadable;
  if (find_preset(name) != nullptr || std::filesystem::is_regular_file(name, unreadable)) return name;
  const Device* preset = preset_for_product(name);
  return preset == nullptr ? "" : preset->name;
}

}  // namespace

Predictor::Predictor(std::vector<MeasuredRun> runs, const std::string& device, std::size_t jobs)
    : runs_(std::move(runs)), jobs_(jobs) {
  if (!device.empty()) {
    device_node_ = scalar_node(device, origin_in("--device"));
    device_ = read_device({*device_node_, "device"});
  }
  devices_.reserve(runs_.size());
  for (const MeasuredRun& run : runs_) devices_.push_back(device_of(run, !device.empty()));
  if (runs_.empty()) return;
  if (device.empty()) {
    std::map<NodePtr, int> counts;
    for (const NodePtr& each : devices_) ++counts[each];
    device_node_ = std::ranges::max(devices_, {}, [&counts](const NodePtr& each) { return counts[each]; });
    device_ = read_device({*device_node_, "device"});
  } else if (std::ranges::count(devices_, device_node_) == 0) {
    throw InputError(device_node_->origin, fmt::format("no run was measured on {}", device_.preset));
  }
  // Files are read here, once, and not in each worker. Work with `scaling` is a variant of other work.
  std::set<std::pair<NodePtr, NodePtr>> seen;
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    bool any_new = false;
    for (const MeasuredTenant& tenant : runs_[run].tenants)
      any_new |= !tenant.work->find("scaling") && seen.emplace(tenant.work, devices_[run]).second;
    if (any_new) read(runs_[run], devices_[run], {});
  }
}

std::vector<std::string> Predictor::notes() const {
  std::set<std::string> all;
  for (const auto& [device, reader] : readers_) all.insert(reader.notes().begin(), reader.notes().end());
  return {all.begin(), all.end()};
}

NodePtr Predictor::device_of(const MeasuredRun& run, bool given) {
  NodePtr& node = device_nodes_[run.device];
  if (node) return node;
  const std::string name = known_device(run.device);
  if (name.empty() && !given) {
    throw InputError(run.origin,
                     run.device.empty()
                         ? "say which GPU this ran on, in a 'device' column or with --device"
                         : fmt::format("'{:.60}' is no preset or device file; give one with --device", run.device));
  }
  const Device* preset = find_preset(name);
  if (given && (name.empty() || (preset != nullptr && preset->preset == device_.preset))) return node = device_node_;
  // Two spellings of one device share a node.
  const std::string spelling = preset != nullptr ? preset->name : name;
  NodePtr& shared = device_nodes_[spelling];
  if (!shared) shared = scalar_node(spelling, run.origin);
  return node = shared;
}

NodePtr Predictor::scenario_of(const MeasuredRun& run, const NodePtr& device, const ConstantValues& values) const {
  std::vector<Node::Entry> calibration;
  for (const auto& [place, value] : values) {
    const Constant& constant = constants()[place];
    if (constant.scope == Constant::Scope::one_device && device != device_node_) continue;
    calibration.push_back({std::string(constant.name), scalar_node(constant_text(constant, value), {})});
  }
  std::vector<Node::Entry> keys{{"base", device}, {"calibration", mapping_node(std::move(calibration), {})}};
  if (run.clock) keys.push_back({"clock", quantity_node(run.clock->value, Dimension::rate, run.origin)});

  Node tenants{.kind = Node::Kind::sequence, .origin = run.origin};
  for (std::size_t place = 0; place < run.tenants.size(); ++place)
    tenants.entries.push_back({"", tenant_node(run, place)});
  return mapping_node({{"device", mapping_node(std::move(keys), run.origin)},
                       {"model", scalar_node("calibrated", run.origin)},
                       {"policy", scalar_node(run.policy, run.origin)},
                       {"tenants", std::make_shared<const Node>(std::move(tenants))}},
                      run.origin);
}

const Scenario& Predictor::read(const MeasuredRun& run, const NodePtr& device, const ConstantValues& values) {
  const NodePtr root = scenario_of(run, device, values);
  return readers_.try_emplace(device, ScenarioDocument{root, root, {}}).first->second.read(root);
}

const Result& Predictor::simulate(const MeasuredRun& run, const NodePtr& device, const ConstantValues& values) {
  return simulator_.run(read(run, device, values));
}

const Predictor::Alone& Predictor::alone(const MeasuredTenant& tenant, std::size_t run, const ConstantValues& values) {
  if (std::exchange(alone_values_, values) != values) alone_.clear();
  const std::tuple key(tenant.work, devices_[run], tenant.relative_to);
  if (const auto found = alone_.find(key); found != alone_.end()) return found->second;
  const MeasuredRun solo{.origin = runs_[run].origin,
                         .policy = tenant.relative_to.empty() ? "streams" : "mig",
                         .tenants = {{.work = tenant.work, .grant = {.slice = tenant.relative_to}}}};
  const Result& result = simulate(solo, devices_[run], values);
  return alone_[key] = {result.makespan, result.utilization.busy, result.tenants.front().sms_granted};
}

void Predictor::add_points(std::size_t run, const ConstantValues& values, std::vector<Prediction>& points) {
  const MeasuredRun& measured = runs_[run];
  std::vector<Alone> solo;
  solo.reserve(measured.tenants.size());
  for (const MeasuredTenant& tenant : measured.tenants) solo.push_back(alone(tenant, run, values));
  const Result& result = simulate(measured, devices_[run], values);
  const double clock = measured.clock ? *measured.clock / read_device({*devices_[run], "device"}).clock : 1;

  for (std::size_t i = 0; i < solo.size(); ++i) {
    const MeasuredTenant& tenant = measured.tenants[i];
    if (!tenant.is_measured()) continue;
    const TenantResult& outcome = result.tenants[i];
    if (outcome.starved)
      throw InputError(measured.origin,
                       fmt::format("the model has '{}' starve in this run; empty its measured cell to score the others",
                                   tenant.name));
    // Those with all the SMs share them, and so do those in one instance.
    const auto shares_sms = [&](std::size_t other) {
      const std::string& instance = tenant.grant.instance;
      return other == i || (!instance.empty() && instance == measured.tenants[other].grant.instance) ||
             (outcome.sms_granted >= solo[i].sms && result.tenants[other].sms_granted >= solo[other].sms);
    };
    double sharers = 0;
    double busy = 0;
    for (std::size_t other = 0; other < solo.size(); ++other) {
      sharers += shares_sms(other) ? 1 : 0;
      busy += shares_sms(other) ? solo[other].busy : 0;
    }
    const double part = clock * outcome.sms_granted / solo[i].sms;
    points.push_back({run, i, outcome.sms_granted,
                      tenant.slowdown ? *tenant.slowdown : *tenant.latency / solo[i].latency,
                      outcome.latency[Statistic::mean] / solo[i].latency, sharers / part, std::max(1.0, busy / part)});
  }
}

std::vector<std::vector<Prediction>> Predictor::predict(std::span<const std::size_t> chosen,
                                                        std::span<const ConstantValues> trials) {
  const std::size_t pieces = (chosen.size() + runs_in_a_piece - 1) / runs_in_a_piece;
  const auto make = [&](std::size_t index, std::string& piece) {
    const auto rest = chosen.subspan(index % pieces * runs_in_a_piece);
    std::vector<Prediction> points;
    for (const std::size_t run : rest.first(std::min(runs_in_a_piece, rest.size()))) {
      try {
        add_points(run, trials[index / pieces], points);
      } catch (const InputError& error) {
        if (error.cause() != error.what()) throw;
        throw InputError(runs_[run].origin, error.what());
      }
    }
    piece.append(reinterpret_cast<const char*>(points.data()), points.size() * sizeof(Prediction));
  };

  std::vector<std::vector<Prediction>> all(trials.size());
  std::size_t taken = 0;
  make_in_order(pieces * trials.size(), jobs_, make, [&](std::string_view piece) {
    std::vector<Prediction>& points = all[taken++ / pieces];
    for (; !piece.empty(); piece.remove_prefix(sizeof(Prediction))) {
      std::memcpy(&points.emplace_back(), piece.data(), sizeof(Prediction));
    }
  });
  return all;
}

}  // namespace roofshare
