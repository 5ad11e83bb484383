#include "traces/workloads/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "traces/profiles/workload_file.hpp"
#include "traces/text/table.hpp"

namespace roofshare {
namespace {

template <class Entries>
const auto* find_named(const Entries& entries, std::string_view name) {
  const std::string plain = column_name(name);
  const auto found = std::ranges::find(entries, plain, [](const auto& entry) { return column_name(entry.name); });
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace

const BundledProgram* find_program(std::string_view name) { return find_named(bundled_programs(), name); }
const Generator* find_generator(std::string_view name) { return find_named(generators(), name); }

std::string unknown_workload(std::string_view name) {
  for (const BundledProgram& program : bundled_programs()) {
    const std::string_view short_name = program.name.substr(program.name.find('/') + 1);
    if (column_name(short_name) == column_name(name.substr(name.find('/') + 1))) {
      return fmt::format("unknown workload '{:.60}'; did you mean '{}'?", name, program.name);
    }
  }
  std::vector<std::string_view> names;
  for (const Generator& generator : generators()) names.push_back(generator.name);
  for (const BundledProgram& program : bundled_programs()) names.push_back(program.name);
  return unknown_word("workload", name, names);
}

Profile profile_of(const BundledProgram& program) {
  Profile profile = read_workload_file(std::string(program.text), origin_in(std::string(program.name)));
  // Its lines are those of no file that the user has.
  for (ProfileEvent& event : profile.events) event.line = 0;
  return profile;
}

Generated generate(const Generator& generator, const Node& mapping) {
  Node complete = mapping;
  std::vector<std::string_view> keys{"name"};
  for (const auto& [name, usual, summary] : generator.parameters) {
    keys.push_back(name);
    if (!usual.empty() && !complete.find(name)) complete.set(name, parse_value(usual, mapping.origin));
  }
  try {
    Generated made = generator.generate(Fields({complete, "workload"}, keys));
    for (Step& step : made.steps) step.origin = mapping.origin;
    return made;
  } catch (const InputError& error) {
    if (error.cause() != error.what()) throw;
    throw OutOfRange(mapping.origin, error.what());
  }
}

}  // namespace roofshare
