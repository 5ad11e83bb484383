#include "experiments/sweep/run.hpp"

#include <fmt/format.h>

#include "experiments/sweep/output_files.hpp"

namespace roofshare {
namespace {

Deal deal_of(const Sweep& sweep, const SweepOutput& output) {
  return {sweep.points(), std::max<std::size_t>(output.shards, 1)};
}

OutputFiles open_files(const Sweep& sweep, const SweepOutput& output) {
  Json record = sweep.record();
  if (output.shards > 0) {
    if (is_database(output.path)) throw InputError("a shard is a CSV file; 'merge' can make a database of them");
    record["shard"] = {{"index", output.shard + 1}, {"of", output.shards}};
    record["columns"].insert(record["columns"].begin(), "point");
  }
  return {output, record, deal_of(sweep, output).size_of(output.shard)};
}

}  // namespace

void append_marked_row(Sweep& sweep, std::size_t point, std::string& rows) {
  const bool legal = sweep.append_row(point, rows);
  rows += legal ? '+' : '-';
}

bool claim_output(const Sweep& sweep, const SweepOutput& output) { return !open_files(sweep, output).was_finished(); }

SweepTally run_sweep(Sweep& sweep, const SweepOutput& output, std::size_t jobs, const Progress& progress,
                     const RowSource& elsewhere) {
  const Deal deal = deal_of(sweep, output);
  const std::size_t count = deal.size_of(output.shard);
  OutputFiles files = open_files(sweep, output);
  if (files.was_finished()) return {count, {}, count};

  const std::size_t first = std::min(files.kept().rows, count);
  std::size_t done = first;
  std::size_t illegal = files.kept().illegal;
  const auto make = [&](std::size_t index, std::string& row) {
    const std::size_t point = deal.item(output.shard, first + index);
    if (output.shards > 0) row += fmt::format("{},", point);
    append_marked_row(sweep, point, row);
  };
  const auto take = [&](std::string_view rows) {
    for (std::size_t length = 0; !rows.empty(); rows.remove_prefix(length + 1), ++done) {
      length = rows.find('\n') + 1;
      illegal += rows.at(length) == '-' ? 1 : 0;
      files.rows().append(rows.substr(0, length));
    }
  };
  const auto settle = [&] {
    files.rows().flush();
    if (progress) progress(done, count);
  };
  try {
    if (elsewhere) {
      elsewhere(sweep, first, [&](std::string_view rows) {
        take(rows);
        settle();
      });
      if (done != count) throw std::runtime_error("some points have not come back");
    } else {
      make_in_order(count - first, jobs, make, take, settle);
    }
    files.commit();
  } catch (const PolicyError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{}. The finished points are kept, and --resume goes on from them", error.what()));
  }
  return {count, illegal, first};
}

}  // namespace roofshare
