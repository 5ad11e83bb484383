#include <fmt/format.h>

#include "models/words.hpp"
#include "traces/scenario/sections.hpp"
#include "traces/text/calendar.hpp"
#include "traces/text/table.hpp"

namespace roofshare {
namespace {

/// From "time (ms)" or "time_ms".
std::string unit_in_title(const Column& column) {
  const std::string suffix = column.title.substr(column.title.find_last_of("_ ") + 1);
  return column.unit.empty() && scale_of(suffix, Dimension::time) ? suffix : column.unit;
}

bool holds_arrivals(const Column& column) {
  constexpr std::array names =
      std::to_array<std::string_view>({"arrival", "arrivals", "arrivaltime", "offset", "start", "starttime", "t",
                                       "arrivedat", "datetime", "time", "times", "timestamp", ""});
  const std::string unit = column.unit.empty() ? lower(unit_in_title(column)) : "";
  const auto is_named = [&](std::string_view name) { return column.name == std::string(name) + unit; };
  return !column.name.empty() && std::ranges::any_of(names, is_named);
}

}  // namespace

std::vector<Seconds> read_arrival_log(const std::filesystem::path& path, const Origin& named_at,
                                      std::string_view title) {
  const auto is_wanted = [title](const Column& column) {
    return title.empty() ? holds_arrivals(column) : column.name == column_name(title);
  };
  Input input(path, max_table_bytes, named_at);
  Table table(input, [&](const Table& candidate) { return std::ranges::any_of(candidate.columns(), is_wanted); });
  if (std::ranges::count_if(table.columns(), is_wanted) > 1) {
    throw InputError(table.origin(), "more than one column could hold the arrival times; pick one with 'column'");
  }
  if (table.columns().empty() && !title.empty())
    throw InputError(input.origin(), fmt::format("there is no column '{:.60}'", title));
  const Column first_column{.title = "time"};
  const Column& column = table.columns().empty() ? first_column : *std::ranges::find_if(table.columns(), is_wanted);
  table.set_key(table.columns().size() > 1 ? &column : nullptr);

  std::vector<long double> times;
  CalendarTimes calendar;
  std::size_t timestamps = 0;
  std::optional<Scale> unit;
  while (table.next_row()) {
    if (times.empty()) unit = scale_of(unit_in_title(column), Dimension::time);
    const std::string_view cell = table.text(&column);
    if (cell.empty()) throw InputError(table.origin(), fmt::format("column '{}' is empty", column.title));
    if (calendar.add(cell, table.origin())) {
      times.push_back(0);
      ++timestamps;
    } else if (unit && split_quantity(cell).unit.empty()) {
      times.push_back(unit->of(table.number(&column, false).value_or(0)));
    } else {
      try {
        times.push_back(parse_quantity(cell, Dimension::time));
      } catch (const InputError& error) {
        throw InputError(table.origin(), fmt::format("{}; or head the column time_ms, time_s or the like; or name the "
                                                     "column with 'column'; or write a timestamp "
                                                     "such as 2024-01-31 12:00:00.5",
                                                     error.what()));
      }
    }
    if (times.back() < 0) throw InputError(table.origin(), "the time is negative");
    if (timestamps != 0 && timestamps != times.size()) {
      throw InputError(table.origin(), "timestamps and offsets are mixed");
    }
  }
  if (times.empty()) throw InputError(origin_in(path.string()), "the file holds no arrivals");

  if (timestamps > 0) times = calendar.seconds();
  std::ranges::sort(times);
  constexpr long double least_epoch_time = 1e8;  // 1973: no run waits that long for its first request.
  const long double zero = timestamps > 0 || times.front() > least_epoch_time ? times.front() : 0;
  std::vector<Seconds> offsets;
  offsets.reserve(times.size());
  for (const long double time : times) offsets.emplace_back(static_cast<double>(time - zero));
  return offsets;
}

}  // namespace roofshare
