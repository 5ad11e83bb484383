#include "traces/scenario/schema.hpp"

#include "experiments/cli/command.hpp"
#include "experiments/search/search.hpp"
#include "experiments/sweep/sweep.hpp"
#include "traces/scenario/keys.hpp"

namespace roofshare::cli {
namespace {

/// A study's keys are its command's options.
void declare_study(const Command& command, std::span<const std::string_view> names,
                   options::options_description& description, Keys& scenario) {
  command.declare(description);
  const std::vector<Form> words{form::text(), form::list({form::text(), form::list({form::text()})})};
  Keys keys;
  for (const std::string_view name : names) {
    const options::option_description& option = description.find(option_for(name), false);
    const bool repeats = option.semantic()->is_composing();
    keys.push_back({name,
                    name == "vary" ? std::vector{form::mapping()}
                    : repeats      ? words
                                   : std::vector{form::text()},
                    option.description()});
  }
  std::ranges::find(scenario, command.name, &Key::name)->forms = {form::mapping(keys)};
}

void do_schema(const Call& call) {
  Keys keys = scenario_keys();
  options::options_description sweep;
  options::options_description search;
  declare_study(sweep_command, sweep_keys, sweep, keys);
  declare_study(search_command, search_keys, search, keys);
  const Json schema = json_schema(keys, "Roofshare scenario");
  call.answer(schema, json_text(schema));
}

}  // namespace

const Command schema_command{"schema", "Print the JSON Schema of scenarios, for completion in an editor",
                             "",
                             R"(
  roofshare schema > scenario.schema.json

With the YAML language server, then start a scenario with:  # yaml-language-server: $schema=scenario.schema.json
)",      0,
                             0,        [](options::options_description& /*description*/) {},
                             do_schema};

}  // namespace roofshare::cli
