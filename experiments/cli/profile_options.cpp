#include "experiments/cli/profile_options.hpp"

#include <fmt/format.h>

#include "traces/profiles/metrics.hpp"
#include "traces/profiles/read_profile.hpp"
#include "traces/workloads/catalog.hpp"

namespace roofshare::cli {

void declare_profile_options(options::options_description& description) {
  description.add_options()                                                                      //
      ("metrics", one("FILE"), "counters from ncu or nvprof, to join to the profile by kernel")  //
      ("gpu", one("NUMBER"), "only this GPU of the file")                                        //
      ("range", one("FROM,TO|all"), "only the events that start then, counted from the first")   //
      ("iteration", one("N|first|last"), "only this marked iteration");
}

Profile named_profile(const Call& call, Notes& notes) {
  const std::string& operand = call.operands.front();
  const bool built_in = names_workload(operand);
  const BundledProgram* program = built_in ? find_program(operand) : nullptr;
  if (built_in && program == nullptr) {
    throw InputError(
        fmt::format("'{}' is made from its parameters, and has no profile; 'roofshare run' takes it", operand));
  }
  Profile profile = program != nullptr ? profile_of(*program) : read_profile(operand);
  if (call.has("metrics")) join_metrics(profile, read_metrics(call.text("metrics")), notes);
  return profile;
}

Selection named_selection(const Call& call) {
  constexpr std::array<std::string_view, 3> keys{"gpu", "range", "iteration"};
  Node given{.kind = Node::Kind::mapping};
  for (const std::string_view key : keys) {
    const std::string option(key);
    if (!call.has(option.c_str())) continue;
    const std::string text = call.text(option.c_str());
    const bool is_pair = text.find(',') != std::string::npos && !text.starts_with('[');
    given.set(key, parse_value(is_pair ? "[" + text + "]" : text, origin_in("--" + option)));
  }
  Selection selection = read_selection(Fields({given, "options"}, keys), {});
  if (!selection.range && !selection.iteration) selection.range = Selection::whole;
  return selection;
}

}  // namespace roofshare::cli
