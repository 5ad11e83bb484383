#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "traces/text/fields.hpp"

namespace roofshare::cli {
namespace {

/// The command line's axes come before the file's.
NodePtr axes_of(const Call& call, const NodePtr& in_file) {
  std::vector<Node::Entry> axes;
  for (const std::string& assignment : call.texts("vary")) {
    const Origin origin = origin_in(fmt::format("--vary {:.80}", assignment));
    const auto [key, values] = split_assignment(assignment, origin);
    axes.push_back({std::string(key), scalar_node(std::string(values), origin)});
  }
  if (in_file && in_file->kind != Node::Kind::mapping) return in_file;
  if (in_file) axes.insert(axes.end(), in_file->entries.begin(), in_file->entries.end());
  return mapping_node(std::move(axes), {});
}

}  // namespace

std::string option_for(std::string_view key) {
  std::string option(key);
  std::ranges::replace(option, '_', '-');
  return option;
}

NodePtr study_plan(const Call& call, const ScenarioDocument& document, std::string_view section,
                   std::span<const std::string_view> keys) {
  NodePtr plan = document.root->find(section) ? document.root->find(section) : mapping_node({}, {});
  const Fields checked({*plan, section}, keys);
  // Each of these is one choice, so the command line's replaces the file's.
  for (const auto& [one, other] : {std::pair{"random", "latin"}, {"minimize", "maximize"}}) {
    if (call.has(one) || call.has(other)) plan = with_keys(plan, {{one, nullptr}, {other, nullptr}});
  }
  for (const std::string_view key : keys) {
    const std::string option = option_for(key);
    if (!call.has(option.c_str())) continue;
    const Origin origin = origin_in("--" + option);
    Node value{.kind = Node::Kind::sequence, .origin = origin};
    if (const auto* text = boost::any_cast<std::string>(&call.values[option].value())) {
      value = *scalar_node(*text, origin);
    } else {
      for (const std::string& item : call.texts(option.c_str()))
        value.entries.push_back({"", scalar_node(item, origin)});
    }
    plan = with_keys(plan, {{std::string(key),
                             key == "vary" ? axes_of(call, plan->find(key)) : std::make_shared<const Node>(value)}});
  }
  return plan;
}

}  // namespace roofshare::cli
