#pragma once

#include "traces/report/charts.hpp"
#include "traces/results/json.hpp"
#include "traces/scenario/settings.hpp"

namespace roofshare {

struct Reproduction {
  Json json;
  std::string text;
  ChartSection charts;
  std::vector<std::string> notes;
};

/// The experiment of a published system.
struct Paper {
  std::string_view name;
  std::string_view scenario;  ///< In YAML. The user's settings apply to it, and the experiment then varies some keys.
  Reproduction (*reproduce)(const ScenarioDocument& document, std::size_t jobs);
};

/// Throws an InputError if the user has set one of these keys.
void refuse_settings_of(const ScenarioDocument& document, std::initializer_list<KeyPath> varied);

extern const Paper fine_grained_paper, dual_kernel_paper, gpusched_paper, roofline_paper, league_paper;

}  // namespace roofshare
