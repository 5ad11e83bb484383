#pragma once

#include "sim/policy.hpp"

// The parameters of every policy that can preempt.
namespace roofshare::preemptive {

/// The one that Chimera's authors report on.
inline constexpr Seconds usual_bound = 15.0_us;

inline constexpr Parameter technique{
    .name = "preemption",
    .summary = "none, drain (the default), switch, flush, chimera, dual-kernel or ideal",
    .words = technique_names,
    .default_word = static_cast<std::size_t>(Technique::drain)};
inline constexpr Parameter latency_bound{
    "latency_bound", "what chimera and dual-kernel aim at, by default 15us; any technique counts its misses",
    [](const Calibration&) { return never; }};
inline constexpr Parameter allocator{.name = "allocator",
                                     .summary = "for dual-kernel: opposite-ends (the default) or first-fit",
                                     .words = allocator_names};

inline std::vector<Parameter> parameters() { return {technique, latency_bound, allocator}; }

inline Preemption chosen_in(const Scenario& scenario) {
  Preemption chosen{static_cast<Technique>(technique.word_in(scenario)), latency_bound.value_in(scenario),
                    static_cast<Allocator>(allocator.word_in(scenario))};
  if (chosen.aims_at_bound() && chosen.latency_bound == never) chosen.latency_bound = usual_bound;
  return chosen;
}

inline bool uses(const Scenario& scenario, std::string_view parameter) {
  return parameter != allocator.name || chosen_in(scenario).shares_sms();
}

}  // namespace roofshare::preemptive
