#include "experiments/sweep/run.hpp"

#include <fmt/format.h>

#include "experiments/sweep/output_files.hpp"

namespace roofshare {

SweepTally run_sweep(Sweep& sweep, const SweepOutput& output, std::size_t jobs, const Progress& progress) {
  const bool is_shard = output.shards > 0;
  const Deal deal{sweep.points(), is_shard ? output.shards : 1};
  const std::size_t count = deal.size_of(output.shard);
  Json record = sweep.record();
  if (is_shard) {
    if (is_database(output.path)) throw InputError("a shard is a CSV file; 'merge' can make a database of them");
    record["shard"] = {{"index", output.shard + 1}, {"of", output.shards}};
    record["columns"].insert(record["columns"].begin(), "point");
  }
  OutputFiles files(output, record, count);
  if (files.was_finished()) return {count, {}, count};

  const std::size_t first = std::min(files.kept().rows, count);
  std::size_t done = first;
  std::size_t illegal = files.kept().illegal;
  const auto make = [&](std::size_t index, std::string& row) {
    const std::size_t point = deal.item(output.shard, first + index);
    if (is_shard) row += fmt::format("{},", point);
    const bool legal = sweep.append_row(point, row);
    row += legal ? '+' : '-';
  };
  const auto take = [&](std::string_view row) {
    ++done;
    illegal += row.back() == '-' ? 1 : 0;
    files.rows().append(row.substr(0, row.size() - 1));
  };
  try {
    make_in_order(count - first, jobs, make, take, [&] {
      files.rows().flush();
      if (progress) progress(done, count);
    });
    files.commit();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{}. The finished points are kept, and --resume goes on from them", error.what()));
  }
  return {count, illegal, first};
}

}  // namespace roofshare
