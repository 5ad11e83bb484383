#include "traces/scenario/reader.hpp"

#include <fmt/format.h>

#include "models/overhead_table.hpp"
#include "models/presets.hpp"
#include "traces/scenario/keys.hpp"
#include "traces/scenario/simtbs_file.hpp"

namespace roofshare {
namespace {

/// With profiles alone, `device.sms=54` starts from the GPU that they record.
bool lacks_base(const Node& device) {
  return device.kind == Node::Kind::mapping && !device.in_file && !device.find("base") && !device.find("flops");
}

std::optional<OwnCalibration> own_calibration(const Device& device) {
  if (device.calibration == find_preset(device.preset)->calibration) return std::nullopt;
  return OwnCalibration{device.preset, device.calibration};
}

}  // namespace

ScenarioReader::ScenarioReader(const ScenarioDocument& document) : first_root_(document.root) {
  if (!document.simtbs_file.empty()) scenario_ = simtbs_file_.emplace(read_simtbs_file(document.simtbs_file));
  home_node_ = document.written->find("device") ? document.written->find("device") : document.root->find("device");
  if (home_node_ && home_node_->find("base")) home_node_ = home_node_->find("base");
  if (home_node_ && lacks_base(*home_node_)) home_node_ = nullptr;
}

void ScenarioReader::change_simtbs_scenario(const NodePtr& root) {
  const auto only = [](const Node& node, std::initializer_list<std::string_view> keys) {
    for (const auto& [key, value] : node.entries) {
      if (std::ranges::count(keys, key) > 0) continue;
      throw InputError(value->origin, "with a file of SimTBS, only 'policy' and 'device.sms' can be set");
    }
  };
  only(*root, {"policy", "device"});
  scenario_ = *simtbs_file_;
  if (const NodePtr& policy = root->find("policy")) scenario_.policy = read_policy(policy);
  const NodePtr& device = root->find("device");
  if (!device) return;
  only(*named_mapping(device, "device"), {"sms"});
  TableScenario resized = *scenario_.table;
  scenario_.device.sms = resized.gpu.sms = Fields({*device, "device"}, device_keys()).required("sms").small_whole();
  scenario_.table = std::make_shared<const TableScenario>(std::move(resized));
}

const Scenario& ScenarioReader::read(const NodePtr& root) {
  if (simtbs_file_) {
    change_simtbs_scenario(root);
    return scenario_;
  }
  static const Keys keys = scenario_keys();
  const Fields fields({*root, "scenario"}, keys);
  read_tenants(fields.required("tenants"));

  if (const NodePtr& device = root->find("device"); !device || device != device_node_) {
    NodePtr complete = device;
    if (device && lacks_base(*device)) {
      const NodePtr recorded = recorded_device_node(default_device(*root));
      const NodePtr& clock = device->find("clock") ? device->find("clock") : recorded->find("clock");
      complete =
          with_keys(device, {{"base", recorded->find("base") ? recorded->find("base") : recorded}, {"clock", clock}});
    }
    scenario_.device = device ? read_device({*complete, "device"}) : default_device(*root);
    device_node_ = device;
    std::optional<OwnCalibration> own = own_calibration(scenario_.device);
    if (own != calibration_) {
      calibration_ = own;
      tenant_sources_.clear();
    }
  }
  if (tenant_sources_.empty()) read_tenants(fields.required("tenants"));
  if (const NodePtr& policy = root->find("policy"); policy != policy_node_) {
    scenario_.policy = policy ? read_policy(policy) : PolicyChoice{};
    policy_node_ = policy;
  }
  const auto model = fields["model"];
  const Model usual_model = scenario_.device.name == "toy" ? Model::ideal : Model::calibrated;
  scenario_.model = model ? static_cast<Model>(model->word()) : usual_model;
  if (scenario_.model == Model::table)
    model->fail("'table' needs the tables of a SimTBS .conf file; run that file itself");
  const auto has_scaling = [](const TenantSource& source) { return source.node->find("scaling") != nullptr; };
  if (scenario_.model == Model::ideal && std::ranges::any_of(tenant_sources_, has_scaling)) {
    notes_.add("only the calibrated model follows a tenant's 'scaling', and this is the ideal one");
  }
  const auto duration = fields["duration"];
  scenario_.duration = duration ? std::optional(Seconds{duration->amount()}) : std::nullopt;
  const auto warmup = fields["warmup"];
  scenario_.warmup = Seconds{warmup ? warmup->amount() : 0};
  const auto seed = fields["seed"];
  scenario_.seed = seed ? seed->whole() : 1;
  return scenario_;
}

void ScenarioReader::read_tenants(const Value& list) {
  const std::vector<Node::Entry>& items = list.items();
  if (items.size() > max_tenants) {
    list.fail(fmt::format("there are {}, and the limit is {}", items.size(), max_tenants));
  }
  scenario_.tenants.resize(items.size());
  tenant_sources_.resize(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    TenantSource& source = tenant_sources_[i];
    if (source.node == items[i].value) continue;
    Tenant tenant = read_tenant(*items[i].value, source);
    if (std::ranges::count(std::span(scenario_.tenants).first(i), tenant.name, &Tenant::name) > 0) {
      throw InputError(tenant.origin, fmt::format("two tenants are named '{}'", tenant.name));
    }
    scenario_.tenants[i] = std::move(tenant);
    source.node = items[i].value;
  }
}

Tenant ScenarioReader::read_tenant(const Node& node, TenantSource& source) {
  const Fields fields({node, "tenant"}, tenant_keys());
  const auto find = [&node](std::string_view key) -> const NodePtr& { return node.find(key); };
  if (!source.work.steps || !std::ranges::equal(source.work_nodes, work_keys, {}, {}, find)) {
    default_device_.reset();
    const auto home = [this] {
      return home_node_ ? read_device({*home_node_, "device"}) : recorded_device(*first_root_);
    };
    source = {.work = work_reader_.read({node, "tenant"}, fields, &source - tenant_sources_.data(),
                                        {home_node_ != nullptr, home, calibration_}, notes_)};
    std::ranges::transform(work_keys, source.work_nodes.begin(), find);
  }
  Tenant tenant{.workload = source.work.steps,
                .measured_on = source.work.measured_on,
                .memory = source.work.memory,
                .origin = node.origin};
  for (const auto& [name, child] : node.entries) {
    const std::string_view key = name;
    const Value value = fields.required(key);
    if (key == "name") {
      tenant.name = value.text();
    } else if (key == "share") {
      tenant.share = value.amount();
    } else if (key == "start") {
      tenant.start = Seconds{value.amount()};
    } else if (key == "arrivals") {
      tenant.arrivals = read_arrivals(value, arrival_logs_);
    } else if (key == "requests") {
      tenant.requests = value.whole();
    } else if (key == "deadline") {
      tenant.deadline = Seconds{value.amount()};
    } else if (key == "memory") {
      tenant.memory = Bytes{value.amount()};
    } else if (key == "priority") {
      tenant.priority = value.small_whole();
    } else if (key == "sms") {
      tenant.sms = value.small_whole();
    } else if (key == "slice") {
      tenant.slice = static_cast<int>(value.word());
    } else if (key == "instance") {
      tenant.instance = value.text();
    } else if (key == "kernel_slice") {
      tenant.kernel_slice = read_kernel_slice(value);
    } else if (key == "target") {
      const Fields targets(value);
      for (std::size_t i = 0; i < latency_statistics.size(); ++i) {
        if (const auto target = targets[latency_statistics.at(i)]) tenant.target.at(i) = Seconds{target->amount()};
      }
    }
  }
  return tenant;
}

std::optional<Device> ScenarioReader::recorded_device(const Node& root) {
  for (const Node::Entry& tenant : root.find("tenants")->entries) {
    if (auto device = work_reader_.recorded_device(Fields({*tenant.value, "tenant"}, tenant_keys()), notes_)) {
      return device;
    }
  }
  return std::nullopt;
}

const Device& ScenarioReader::default_device(const Node& root) {
  if (!default_device_) default_device_ = recorded_device(root);
  if (!default_device_) default_device_ = recorded_device(*first_root_);
  if (default_device_) return *default_device_;
  throw InputError(root.origin,
                   "'device' is missing; name one in the file or with --device ('roofshare list devices' shows them)");
}

Scenario read_scenario(const std::vector<std::string>& inputs) {
  const ScenarioDocument document = load_scenario(inputs);
  return ScenarioReader(document).read(document.root);
}

}  // namespace roofshare
