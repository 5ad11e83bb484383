// Policies written in Python. They get copies of the view and of the orders, which are the classes of policy.py, so
// that whatever they keep or do, they cannot reach into the engine.
#include <fmt/format.h>
#include <unistd.h>

#include <deque>
#include <unordered_map>

#include "experiments/python/binding.hpp"
#include "experiments/workers.hpp"
#include "sim/policies/parts/preemptive.hpp"
#include "traces/text/fields.hpp"

namespace roofshare::python {
namespace {

constexpr std::array<std::string_view, 6> placement_names{"spread",          "pack",     "next_in_turn",
                                                          "same_until_full", "emptiest", "fullest"};
constexpr std::array<std::string_view, 3> unit_cap_names{"none", "coarse", "fine"};

/// How many calls into policies are in progress.
int policy_calls = 0;

/// With the GIL.
struct PolicyCall {
  PolicyCall() { ++policy_calls; }
  PolicyCall(const PolicyCall&) = delete;
  PolicyCall& operator=(const PolicyCall&) = delete;
  ~PolicyCall() { --policy_calls; }

  nb::gil_scoped_acquire gil;
};

nb::object policy_module() { return nb::module_::import_("roofshare.policy"); }

/// A NamedTuple, made without its constructor, which is slow.
template <class... Values>
nb::object named_tuple(nb::handle type, const Values&... values) {
  const nb::tuple arguments = nb::make_tuple(nb::make_tuple(values...));
  return nb::steal(PyTuple_Type.tp_new(reinterpret_cast<PyTypeObject*>(type.ptr()), arguments.ptr(), nullptr));
}

template <class Items, class Convert>
nb::tuple tuple_of(const Items& items, const Convert& convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return nb::tuple(list);
}

class ViewWriter {
 public:
  nb::object operator()(const View& view) {
    heads_.resize(view.kernels.size());
    const auto tenant = [this](const TenantView& it) {
      return named_tuple(tenant_, it.arrival.value, it.started, it.wants_gpu, it.finished, it.launches,
                         it.kernel_time_left.value, amounts(it.work_done));
    };
    const auto kernel = [&](const KernelView& it) {
      const std::ptrdiff_t stream = &it - view.kernels.data();
      return named_tuple(head_, stream, it.tenant, kernel_at(stream, it.kernel), it.unplaced, it.resident, it.started,
                         it.blocks_done, it.sequence);
    };
    nb::list counters;
    for (int stream = 0; view.counters.counting() && stream < std::ssize(view.kernels); ++stream) {
      counters.append(tuple_of(view.counters.of_stream(stream), [this](const Activity& it) {
        return named_tuple(activity_, amounts(it.work), it.blocks, it.block_time.value, it.sm_time.value);
      }));
    }
    return named_tuple(view_, view.now.value, tuple_of(view.tenants, tenant), tuple_of(view.kernels, kernel),
                       nb::tuple(counters));
  }

  [[nodiscard]] nb::object amounts(const ResourceVector& vector) const {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return named_tuple(resources_, vector[Index]...);
    }
    (std::make_index_sequence<Resource::count>());
  }

 private:
  nb::object kernel_at(std::size_t stream, const KernelCost* kernel) {
    if (kernel == nullptr) return nb::none();
    auto& [known, object] = heads_[stream];
    if (std::exchange(known, kernel) == kernel) return object;
    return object = named_tuple(kernel_, kernel->blocks, kernel->blocks_per_sm, kernel->shape.threads,
                                kernel->shape.registers, kernel->shape.shared_memory, kernel->time_alone.value,
                                amounts(kernel->block_work), kernel->code);
  }

  nb::object module_ = policy_module();
  nb::object view_ = module_.attr("View"), tenant_ = module_.attr("TenantView"), head_ = module_.attr("KernelView"),
             kernel_ = module_.attr("Kernel"), activity_ = module_.attr("Activity"),
             resources_ = module_.attr("Resources");
  std::vector<std::pair<const KernelCost*, nb::object>> heads_;
};

/// `name` is a literal. Python finds an attribute several times faster by a name that it has interned.
nb::object field(nb::handle owner, const char* name) {
  static std::unordered_map<const char*, PyObject*> interned;
  PyObject*& key = interned[name];
  if (key == nullptr) key = PyUnicode_InternFromString(name);
  nb::object value = nb::getattr(owner, nb::handle(key), nb::handle());
  if (value.is_valid()) return value;
  throw PolicyError(
      fmt::format("the orders hold {:.60} where an object with '{}' belongs", nb::repr(owner).c_str(), name));
}

/// Takes what a policy has written in its copy of the orders.
class OrdersReader {
 public:
  explicit OrdersReader(const Scenario& scenario) : policy_(scenario.policy.name), seed_(scenario.seed) {}

  [[nodiscard]] std::string context(Seconds now) const {
    return fmt::format("In policy '{}', at {:.6g} s of a run with seed {}.", policy_, now.value, seed_);
  }

  void operator()(nb::handle given, Orders& orders) const {
    orders.partitions.clear();
    for (const nb::handle it : field(given, "partitions")) {
      orders.partitions.push_back({get<int>(it, "sms"), get<double>(it, "memory_share"), flag(it, "switched_in")});
    }
    const nb::object tenants = items(given, "tenants", orders.tenants.size());
    const nb::object kernels = items(given, "kernels", orders.first_stream(orders.tenants.size()));
    for (std::size_t i = 0; i < orders.tenants.size(); ++i) {
      const nb::object it = tenants[i];
      orders.tenants[i] = {get<int>(it, "partition"), flag(it, "admitted"), flag(it, "gains_by_waiting")};
      // The engine refuses a partition that does not exist.
      const auto partition = static_cast<std::size_t>(orders.tenants[i].partition);
      const int sms =
          partition < orders.partitions.size() ? std::min(orders.partitions[partition].sms, max_sms) : max_sms;
      for (int stream = orders.first_stream(i); stream < orders.first_stream(i + 1); ++stream)
        orders.set_kernel(stream, kernel_order(kernels[stream], sms));
    }
    const nb::object wake = field(given, "wake");
    orders.wake = {flag(wake, "requests"), flag(wake, "kernels"), flag(wake, "last_block")};
    orders.timer = Seconds{get<double>(given, "timer")};
    orders.one_process = flag(given, "one_process");
    orders.memory_is_per_request = flag(given, "memory_is_per_request");
    orders.swaps_excess = flag(given, "swaps_excess");
    orders.unit_cap = word<UnitCap>(given, "unit_cap", unit_cap_names);
    orders.preemption.reset();
    if (const nb::object it = field(given, "preemption"); !it.is_none()) {
      orders.preemption = {word<Technique>(it, "technique", technique_names), Seconds{get<double>(it, "latency_bound")},
                           word<Allocator>(it, "allocator", allocator_names)};
    }
    if (const auto sampled = get<std::optional<int>>(given, "_counters")) {
      *sampled < 0 ? orders.stop_counters() : orders.restart_counters(std::min(*sampled, max_sms));
      given.attr("_counters") = nb::none();
    }
  }

  [[noreturn]] void fail(std::string_view fault) const {
    throw PolicyError(fmt::format("policy '{}' {}", policy_, fault));
  }

 private:
  template <class T>
  T as(nb::handle value, const char* name) const {
    if (T converted{}; nb::try_cast(value, converted)) return converted;
    fail(fmt::format("gives {:.60} for '{}', which takes {}", nb::repr(value).c_str(), name,
                     std::is_same_v<T, double>        ? "a number"
                     : std::is_same_v<T, std::string> ? "a word"
                                                      : "whole numbers"));
  }
  template <class T>
  T get(nb::handle owner, const char* name) const {
    return as<T>(field(owner, name), name);
  }
  static bool flag(nb::handle owner, const char* name) { return static_cast<bool>(nb::bool_(field(owner, name))); }

  template <class Enum>
  Enum word(nb::handle owner, const char* name, std::span<const std::string_view> words) const {
    const auto text = get<std::string>(owner, name);
    const auto found = std::ranges::find(words, text);
    if (found == words.end()) fail("gives an " + unknown_word(name, text, {words.begin(), words.end()}));
    return static_cast<Enum>(found - words.begin());
  }

  nb::object items(nb::handle owner, const char* name, std::size_t count) const {
    nb::object all = field(owner, name);
    if (nb::len(all) != count) fail(fmt::format("changes the number of orders for {}", name));
    return all;
  }

  [[nodiscard]] KernelOrder kernel_order(const nb::object& given, int sms) const {
    KernelOrder order{.rank = get<double>(given, "rank"),
                      .limit = get<std::optional<int>>(given, "limit").value_or(unlimited),
                      .placement = word<Placement>(given, "placement", placement_names),
                      .limits_by_sm = get<std::vector<int>>(given, "limits_by_sm")};
    const nb::object allowed = field(given, "sms");
    if (allowed.is_none()) return order;
    if (!nb::hasattr(allowed, "__len__")) {
      fail(fmt::format("gives {:.60} for 'sms', which takes the SMs' numbers, as in range(4)",
                       nb::repr(allowed).c_str()));
    }
    order.sms.reset();
    for (const nb::handle item : allowed) {
      if (nb::isinstance<nb::bool_>(item))
        fail("gives True or False in 'sms', which takes the SMs' numbers, and no mask");
      const int sm = as<int>(item, "sms");
      if (sm < 0 || sm >= sms)
        fail(fmt::format("oversubscribes: it gives out SM {}, and there are SMs 0 to {}", sm, sms - 1));
      order.sms[sm] = true;
    }
    return order;
  }

  std::string policy_;
  std::uint64_t seed_;
};

class PythonPolicy : public Policy {
 public:
  struct State {
    ViewWriter write;
    OrdersReader read;
    nb::object decide{};
    nb::object orders{};
  };

  explicit PythonPolicy(State state) : state_(std::move(state)) {}
  PythonPolicy(const PythonPolicy&) = delete;
  PythonPolicy& operator=(const PythonPolicy&) = delete;
  ~PythonPolicy() override {
    const nb::gil_scoped_acquire gil;
    state_.reset();
  }

  void decide(const View& view, Orders& orders) override {
    const PolicyCall call;
    state_->orders.attr("timer") = orders.timer.value;
    try {
      if (!state_->decide(state_->write(view), state_->orders).is_none())
        state_->read.fail("returns something from decide, which is to change `orders` in place");
    } catch (const nb::python_error& error) {
      if (nb::hasattr(error.value(), "add_note")) error.value().attr("add_note")(state_->read.context(view.now));
      throw;
    }
    state_->read(state_->orders, orders);
  }

 private:
  std::optional<State> state_;
};

/// What a PolicyInfo points to. It is never freed, since a scenario may still name a policy that has been replaced.
struct Declaration {
  std::deque<std::string> texts;
  std::deque<std::vector<std::string_view>> choices;
  std::map<std::string_view, Seconds> default_times;
  bool preemptive = false;

  std::string_view keep(nb::handle text) { return texts.emplace_back(nb::cast<std::string>(text)); }
};
std::deque<Declaration> declarations;
std::map<std::string_view, const Declaration*> declared;

nb::dict parameter_values(const Scenario& scenario, const Declaration& declaration) {
  nb::dict values;
  for (const Parameter& parameter : find_policy(scenario.policy.name).parameters) {
    auto value = values[nb::cast(std::string(parameter.name))];
    if (parameter.default_share) {
      value = parameter.share_in(scenario);
    } else if (parameter.default_number) {
      value = parameter.number_in(scenario);
    } else if (!parameter.words.empty()) {
      value = std::string(parameter.words[parameter.word_in(scenario)]);
    } else if (scenario.policy.parameters.contains(parameter.name) || parameter.default_value != nullptr) {
      value = parameter.value_in(scenario).value;
    } else {
      value = declaration.default_times.at(parameter.name).value;
    }
  }
  return values;
}

std::unique_ptr<Policy> start_python_policy(const Scenario& scenario, Orders& orders) {
  const PolicyCall call;
  const Declaration& declaration = *declared.at(scenario.policy.name);
  const nb::object module = policy_module();
  PythonPolicy::State state{{}, OrdersReader(scenario)};
  const Device& device = scenario.device;
  const auto tenant = [&](const Tenant& it) {
    const std::size_t place = &it - scenario.tenants.data();
    return named_tuple(module.attr("Tenant"), it.name, it.priority, deadline_of(it).value, it.share, it.sms,
                       is_closed(it), it.memory.value,
                       nb::handle(reinterpret_cast<PyObject*>(&PyRange_Type))(orders.first_stream(place),
                                                                              orders.first_stream(place + 1)));
  };
  const nb::object setup = named_tuple(
      module.attr("Setup"),
      named_tuple(module.attr("Device"), device.name, device.sms, state.write.amounts(device.peak), device.memory.value,
                  device.sm.threads, device.sm.blocks, device.sm.registers, device.sm.shared_memory),
      tuple_of(scenario.tenants, tenant), scenario.seed, parameter_values(scenario, declaration));
  nb::object preemption = nb::none();
  if (declaration.preemptive) {
    const auto [technique, bound, allocator] = preemptive::chosen_in(scenario);
    preemption =
        module.attr("Preemption")(std::string(technique_names.at(static_cast<std::size_t>(technique))), bound.value,
                                  std::string(allocator_names.at(static_cast<std::size_t>(allocator))));
  }
  try {
    const nb::object started = module.attr("_start")(scenario.policy.name, setup, preemption);
    state.decide = started[0];
    state.orders = started[1];
  } catch (const nb::python_error& error) {
    if (!error.matches(module.attr("InputError"))) throw;
    throw InputError(nb::cast<std::string>(nb::str(error.value())));
  }
  state.read(state.orders, orders);
  return state.decide.is_none() ? nullptr : std::make_unique<PythonPolicy>(std::move(state));
}

Parameter read_parameter(nb::handle name, nb::handle usual, Declaration& declaration) {
  Parameter parameter{declaration.keep(name), declaration.keep(nb::str("default: {}").format(usual))};
  if (nb::isinstance<nb::tuple>(usual)) {
    std::vector<std::string_view>& words = declaration.choices.emplace_back();
    for (const nb::handle word : usual) words.push_back(declaration.keep(word));
    parameter.words = words;
    return parameter;
  }
  const NodePtr node = scalar_node(nb::cast<std::string>(nb::str(usual)), {});
  const Value value{*node, parameter.name};
  if (!nb::isinstance<nb::str>(usual)) {
    parameter.default_number = value.number();
  } else if (node->text.ends_with('%')) {
    parameter.default_share = value.quantity(Dimension::share, Zero::allowed);
  } else {
    declaration.default_times[parameter.name] = value.time(Zero::allowed);
  }
  return parameter;
}

/// A worker process goes on to run Python.
pid_t fork_python() {
  const PyGILState_STATE gil = PyGILState_Ensure();
  PyOS_BeforeFork();
  const pid_t child = fork();
  if (child == 0) {
    // It keeps the GIL: letting go could delete its only thread's state.
    PyOS_AfterFork_Child();
  } else {
    PyOS_AfterFork_Parent();
    PyGILState_Release(gil);
  }
  return child;
}

void register_policy(nb::handle name, nb::handle summary, const nb::dict& parameters, nb::handle tenant_keys,
                     bool preempts, nb::handle revision) {
  if (policy_calls > 0) throw std::runtime_error("a policy cannot be defined during a run");
  Declaration& declaration = declarations.emplace_back();
  declaration.preemptive = preempts;
  PolicyInfo info{.name = declaration.keep(name),
                  .summary = declaration.keep(summary),
                  .start = start_python_policy,
                  .revision = declaration.keep(revision)};
  if (!declared.contains(info.name) && std::ranges::count(policy_names(), info.name) > 0) {
    throw InputError(fmt::format("'{}' is built in; give the policy another name", info.name));
  }
  for (const auto [key, usual] : parameters) info.parameters.push_back(read_parameter(key, usual, declaration));
  for (const nb::handle key : tenant_keys) info.tenant_keys.push_back(declaration.keep(key));
  const PolicyRegistration registration(preempts ? preemptive::policy(info) : info);
  declared[info.name] = &declaration;
  set_fork(fork_python);
}

}  // namespace

void bind_policies(nb::module_& module) { module.def("register_policy", register_policy); }

}  // namespace roofshare::python
