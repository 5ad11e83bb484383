#include "models/words.hpp"
#include "sim/policy.hpp"
#include "traces/scenario/keys.hpp"
#include "traces/scenario/sections.hpp"

namespace roofshare {

PolicyChoice read_policy(const NodePtr& node) {
  const Keys keys = policy_keys();
  const NodePtr mapping = named_mapping(node, "policy");
  const Fields fields({*mapping, "policy"}, keys);
  PolicyChoice choice{.origin = node->origin};
  if (const auto name = fields["name"]) {
    choice.origin = name->node.origin;
    choice.name = find_policy(lower(name->text()), choice.origin).name;
  }
  for (const auto& [key, child] : mapping->entries) {
    if (key == "name") continue;
    const Value value = fields.required(key);
    const Form& form = value.declared->forms.front();
    if (form.kind == Form::Kind::word) {
      choice.words[key] = form.words[value.word()];
    } else if (form.kind == Form::Kind::number) {
      choice.numbers[key] = value.number();
    } else if (form.dimension == Dimension::share) {
      choice.shares[key] = value.amount();
    } else {
      choice.parameters[key] = Seconds{value.amount()};
    }
  }
  return choice;
}

}  // namespace roofshare
