#pragma once

#include "experiments/compare.hpp"

// The columns that every table of ranked results has.
namespace roofshare::cli {

std::vector<std::string> comparison_titles(const Comparison& comparison);
std::vector<std::string> comparison_cells(const Comparison::Entry& entry);

}  // namespace roofshare::cli
