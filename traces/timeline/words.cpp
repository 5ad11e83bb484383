#include "traces/timeline/words.hpp"

#include <fmt/format.h>

#include "models/kernel_names.hpp"

namespace roofshare {

TimelineWords::TimelineWords(const Scenario& scenario) : scenario_(scenario), kernels_(scenario.tenants.size()) {
  for (int tenant = 0; tenant < std::ssize(scenario.tenants) && !scenario.table; ++tenant) {
    std::vector<std::string_view> names;
    for (const Step& step : *scenario.tenants[tenant].workload) {
      const auto* kernel = std::get_if<Kernel>(&step.action);
      if (kernel == nullptr && !std::holds_alternative<Copy>(step.action)) continue;
      if (std::ranges::count(names, step.stream) == 0) names.emplace_back(step.stream);
      if (kernel == nullptr) continue;
      constexpr std::size_t longest = 60;
      const std::string name = kernel->name.size() > longest ? function_name(kernel->name) : kernel->name;
      kernels_[tenant].push_back(name.empty() ? fmt::format("kernel {}", kernels_[tenant].size() + 1)
                                              : fmt::format("{:.{}}", name, longest));
    }
    if (names.size() < 2) streams_.push_back({tenant, ""});
    for (std::size_t i = 0; names.size() > 1 && i < names.size(); ++i)
      streams_.push_back({tenant, std::string(names[i].empty() ? "default" : names[i])});
  }
}

std::string TimelineWords::title(const Span& span) const {
  return span.doing == Span::Doing::running ? kernel(span.tenant, span.kernel) : std::string(kind_of(span.doing));
}

std::string TimelineWords::reason(const Span& span) const {
  using enum Span::Doing;
  const std::string other = span.behind == no_tenant     ? ""
                            : span.behind == span.tenant ? "its own other stream"
                                                         : fmt::format("'{}'", scenario_.tenants[span.behind].name);
  const std::string behind = other.empty() ? "" : ", behind " + other;
  const std::string subject = span.kernel < 0 ? "" : kernel(span.tenant, span.kernel);
  if (span.doing == host) return "On the host, or between a launch and the GPU";
  if (span.doing == switched_out) return "Another process has the GPU, or a switch is under way";
  if (span.doing == preempted)
    return fmt::format("{} has lost its SMs{}", subject, other.empty() ? "" : " to " + other);
  if (span.doing == awaits_admission) return "The policy holds its request back" + behind;
  if (span.doing == awaits_copy_engine) return "Its copy waits for the copy engine" + behind;
  if (span.doing == awaits_queue) return "Its kernel waits for a hardware queue" + behind;
  if (span.doing != awaits_room) return "";
  constexpr std::array<std::string_view, 6> lacks{
      "the policy gives it no SM",           "a block would fit, but a kernel ahead of it or the policy keeps it out",
      "its SMs have too few free threads",   "its SMs have no free block slot",
      "its SMs have too few free registers", "its SMs have too little free shared memory"};
  return fmt::format("{} waits for room{}: {}", subject, behind, lacks.at(static_cast<std::size_t>(span.lack)));
}

std::string_view kind_of(Span::Doing doing) {
  constexpr std::array<std::string_view, 7> kinds{
      "", "running", "copying", "host", "switched out", "waiting, evicted", "waiting"};
  return kinds.at(std::min(static_cast<std::size_t>(doing), kinds.size() - 1));
}

std::string_view kind_of(const BlockRun& blocks) {
  constexpr std::array<std::string_view, 4> phases{"running", "being restored", "stopping", "being saved"};
  return blocks.draining && blocks.phase == Phase::running ? "draining"
                                                           : phases.at(static_cast<std::size_t>(blocks.phase));
}

}  // namespace roofshare
