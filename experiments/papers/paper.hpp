#pragma once

#include "traces/results/chart_page.hpp"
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

extern const Paper dual_kernel_paper;

}  // namespace roofshare
