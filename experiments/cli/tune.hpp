#pragma once

#include "experiments/cli/command.hpp"
#include "experiments/tuning/tuner.hpp"
#include "traces/shapes/shape_table.hpp"

// The parts of `tune`.
namespace roofshare::cli {

/// Shapes that cannot run, each with the reason.
using Skipped = std::vector<std::pair<std::string, std::string>>;

/// What is said of a kernel tuned by itself.
struct TuneReport {
  std::vector<Candidate> candidates{};
  KernelTraits traits{};
  Skipped skipped{};
  Tuning tuning{};
  std::string timed_on{};               ///< The OpenCL device.
  std::vector<ShapeRecord> recorded{};  ///< The whole sweep, if one was replayed.
};
Json as_json(const TuneReport& report);
std::string as_table(const TuneReport& report, std::size_t rows);

/// A line for each reason, for the first few reasons.
std::string skipped_lines(const Skipped& skipped);

/// The file of that option, less the rows that --where leaves out.
ShapeTable chosen_rows(const Call& call, const char* option, Times times);

/// --top.
std::size_t rows_shown(const Call& call);

void tune_alone(const Call& call);
void tune_in_company(const Call& call);

}  // namespace roofshare::cli
