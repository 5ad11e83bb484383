#include "experiments/cli/cli.hpp"

#include <fmt/format.h>

#include <boost/program_options/parsers.hpp>
#include <ostream>

#include "experiments/cli/host.hpp"
#include "experiments/lessons/lessons.hpp"
#include "traces/results/text_table.hpp"
#include "traces/text/fields.hpp"

namespace roofshare {
namespace cli {
namespace {

constexpr unsigned help_width = 110;
const std::array commands{&run_command,       &compare_command, &sweep_command,    &merge_command,
                          &search_command,    &advise_command,  &inspect_command,  &import_command,
                          &occupancy_command, &tune_command,    &validate_command, &calibrate_command,
                          &reproduce_command, &serve_command,   &lesson_command,   &grade_command,
                          &conform_command,   &list_command,    &schema_command};

std::string overview() {
  std::string text = "Roofshare simulates jobs that share a GPU.\n\nUsage: roofshare COMMAND [OPTIONS]\n\n";
  for (const Command* command : commands) text += fmt::format("  {:<11}{}\n", command->name, command->summary);
  return text + "\n'roofshare COMMAND --help' describes a command; 'roofshare --version' gives the version.\n";
}

const Command& find_command(const std::string& name) {
  std::vector<std::string_view> names;
  for (const Command* command : commands) {
    if (names.emplace_back(command->name) == name) return *command;
  }
  throw InputError(unknown_word("command", name, names));
}

}  // namespace

std::optional<Call> read_call(std::span<const std::string> arguments, std::ostream& out, std::ostream& err) {
  const Command& command = find_command(arguments.front());
  options::options_description description("Options", help_width);
  command.declare(description);
  description.add_options()("json", "print one JSON object, and no table")("help,h", "print this help");
  const std::string usage = fmt::format("roofshare {} {}", command.name, command.usage);

  Call call{command, out, err};
  try {
    // Abbreviations would stop working as options are added.
    const auto style = options::command_line_style::default_style & ~options::command_line_style::allow_guessing;
    const options::parsed_options parsed =
        options::command_line_parser({arguments.begin() + 1, arguments.end()}).options(description).style(style).run();
    options::store(parsed, call.values);
    if (call.has("help")) {
      out << "Usage: " << usage << "\n\n" << command.summary << ".\n" << command.details << "\n" << description;
      return std::nullopt;
    }
    options::notify(call.values);
    call.operands = options::collect_unrecognized(parsed.options, options::include_positional);
    call.as_given = parsed.options;
  } catch (const options::error& error) {
    throw InputError(fmt::format("{}; see 'roofshare {} --help'", error.what(), command.name));
  }
  if (call.operands.size() < command.least_operands || call.operands.size() > command.most_operands) {
    throw InputError("usage: " + usage);
  }
  return call;
}

void Call::answer(const Json& json, const std::string& table) const {
  if (host != nullptr) {
    host->json = json_text(json);
    host->table = table;
  } else {
    out << (has("json") ? json_text(json) : printable(table));
  }
}

void Call::note(const std::vector<std::string>& notes) const {
  for (const std::string& text : notes) {
    if (host != nullptr) {
      host->notes.push_back(text);
    } else {
      err << "note: " << printable(text) << "\n";
    }
  }
}

void declare_workers(options::options_description& description) {
  description.add_options()("jobs", one("N"), "worker processes; default: one for each core");
}

int workers(const Call& call) {
  constexpr int most = 512;
  const int cores = std::clamp(usable_cores(), 1, most);
  return call.has("jobs") ? Value{*call.node("jobs"), "jobs"}.count(1, most) : cores;
}

void declare_scenario_options(options::options_description& description) {
  description.add_options()                                                               //
      ("device", one("DEVICE"), "a preset or a device file, in place of the scenario's")  //
      ("policy", one("POLICY"), "a policy, with any parameters: timeslice:quantum=1ms")   //
      ("set", many("KEY=VALUE"), "change a key, as in tenants.chat.share=50% or device.sms=54; may be repeated");
}

ScenarioDocument scenario_document(const Call& call) {
  const bool given = call.host != nullptr && call.host->document != nullptr;
  return with_scenario_options(given ? *call.host->document : load_lesson_or_scenario(call.operands), call);
}

ScenarioDocument with_scenario_options(ScenarioDocument document, const Call& call) {
  const auto given = [&call](const char* option) {
    return call.has(option) ? std::optional(call.text(option)) : std::nullopt;
  };
  document.apply_options(given("device"), given("policy"), call.texts("set"));
  return document;
}

}  // namespace cli

int run_cli(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err,
            const std::vector<std::string>& program) {
  constexpr int bad_input = 2;
  try {
    if (arguments.empty()) {
      err << cli::overview();
      return bad_input;
    }
    const std::string& first = arguments.front();
    if (first == "help" && arguments.size() > 1) {
      cli::read_call(std::array<std::string, 2>{arguments[1], "--help"}, out, err);
    } else if (first == "--help" || first == "-h" || first == "help") {
      out << cli::overview();
    } else if (first == "--version") {
      out << "roofshare " ROOFSHARE_VERSION "\n";
    } else if (std::optional<cli::Call> call = cli::read_call(arguments, out, err)) {
      call->program = program;
      call->command.run(*call);
    }
    if (!out.flush()) throw std::runtime_error("cannot write the output");
    return 0;
  } catch (const std::exception& error) {
    err << "roofshare: " << printable(error.what()) << "\n";
    return dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : 1;
  }
}

}  // namespace roofshare
