#pragma once

#include "experiments/sweep/sweep.hpp"
#include "experiments/workers.hpp"

// From a sweep to its file.
namespace roofshare {

/// `merge` holds all of them open.
inline constexpr std::size_t max_shards = 1000;

struct SweepOutput {
  std::filesystem::path path;
  bool force = false;   ///< It may replace a finished file, or the unfinished one of another sweep.
  bool resume = false;  ///< A finished file of the same sweep is no error, and `force` discards no rows of it.
  std::size_t shard = 0;
  std::size_t shards = 0;  ///< Zero for the whole sweep.
};

struct SweepTally {
  std::size_t points = 0;
  std::optional<std::size_t> illegal{};  ///< Null if the file was finished before.
  std::size_t resumed = 0;               ///< Points that an earlier run had finished.
};

/// A point's row, and then a letter that says whether it is legal.
void append_marked_row(Sweep& sweep, std::size_t point, std::string& rows);

/// Has the points from `first` on made somewhere else, and gives `take` their marked rows in order, any number at a
/// time.
using RowSource =
    std::function<void(const Sweep& sweep, std::size_t first, const std::function<void(std::string_view)>& take)>;

/// Starts the unfinished files, for a later run to go on from. Returns false if `resume` finds the sweep finished.
bool claim_output(const Sweep& sweep, const SweepOutput& output);

/// Goes on from an unfinished file of the same sweep. The bytes are the same for any number of `jobs` and
/// interruptions. Throws an InputError, before it has changed anything, if it would destroy other results.
/// `elsewhere` does not go with shards.
SweepTally run_sweep(Sweep& sweep, const SweepOutput& output, std::size_t jobs, const Progress& progress = {},
                     const RowSource& elsewhere = {});

/// Gives the file that the sweep would have given in one piece. Throws an InputError that names what is missing.
SweepTally merge_shards(std::span<const std::string> paths, const SweepOutput& output);

}  // namespace roofshare
