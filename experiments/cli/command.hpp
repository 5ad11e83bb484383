#pragma once

#include <boost/program_options/option.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <iosfwd>

#include "traces/results/json.hpp"
#include "traces/scenario/settings.hpp"

namespace roofshare::cli {

namespace options = boost::program_options;

struct Host;
struct Command;

/// One use of a command: its arguments, and where its output goes.
struct Call {
  const Command& command;
  std::ostream& out;
  std::ostream& err;
  options::variables_map values{};
  std::vector<std::string> operands{};
  std::vector<options::option> as_given{};
  std::vector<std::string> program{};  ///< What starts Roofshare again. Empty for this executable.
  Host* host = nullptr;                ///< Null on the command line.

  [[nodiscard]] bool has(const char* option) const { return values.count(option) > 0; }
  [[nodiscard]] std::string text(const char* option) const {
    return has(option) ? values[option].as<std::string>() : "";
  }
  [[nodiscard]] std::vector<std::string> texts(const char* option) const {
    return has(option) ? values[option].as<std::vector<std::string>>() : std::vector<std::string>{};
  }
  /// The option's value, to be read as a scenario's would be.
  [[nodiscard]] NodePtr node(const char* option) const {
    return parse_value(text(option), origin_in(std::string("--") + option));
  }

  /// Prints whichever of the two was asked for.
  void answer(const Json& json, const std::string& table) const;
  void note(const std::vector<std::string>& notes) const;
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view usage;  ///< What follows the name.
  std::string_view details;
  std::size_t least_operands;
  std::size_t most_operands;
  void (*declare)(options::options_description&);
  void (*run)(const Call&);
};

extern const Command run_command, compare_command, sweep_command, merge_command, search_command, advise_command,
    occupancy_command, inspect_command, import_command, tune_command, validate_command, calibrate_command,
    reproduce_command, conform_command, list_command, schema_command, serve_command, lesson_command, grade_command;

/// `arguments` start with the command's name. Null if they ask for its help, which is then printed.
std::optional<Call> read_call(std::span<const std::string> arguments, std::ostream& out, std::ostream& err);

inline options::typed_value<std::string>* one(const char* name) {
  return options::value<std::string>()->value_name(name);
}
inline options::typed_value<std::vector<std::string>>* many(const char* name) {
  return options::value<std::vector<std::string>>()->composing()->value_name(name);
}

/// --jobs: one for each core, unless it is given.
void declare_workers(options::options_description& description);
int workers(const Call& call);

/// --device, --policy and --set.
void declare_scenario_options(options::options_description& description);
ScenarioDocument with_scenario_options(ScenarioDocument document, const Call& call);
/// The operands as a scenario, with those options applied.
ScenarioDocument scenario_document(const Call& call);

/// The option for a key of a study, which has dashes for underscores.
std::string option_for(std::string_view key);
/// The scenario's section of that name, with the options of the same `keys` on top.
NodePtr study_plan(const Call& call, const ScenarioDocument& document, std::string_view section,
                   std::span<const std::string_view> keys);

}  // namespace roofshare::cli
