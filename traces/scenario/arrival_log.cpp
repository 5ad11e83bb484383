#include <fmt/format.h>

#include <chrono>
#include <regex>

#include "models/words.hpp"
#include "traces/scenario/sections.hpp"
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

/// An ISO 8601 date and time, in seconds since 1970. A double would round those to a quarter of a microsecond.
std::optional<long double> timestamp(std::string_view text) {
  static const std::regex iso(
      R"((\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d?):(\d\d):(\d\d)(?:[.,](\d{1,18}))? ?(?:Z|UTC|([+-])(\d\d):?(\d\d))?)");
  std::cmatch match;
  if (text.find(':') == std::string::npos || !std::regex_match(text.begin(), text.end(), match, iso)) {
    return std::nullopt;
  }
  const auto part = [&match](int group) { return match[group].matched ? std::stoi(match[group]) : 0; };
  const auto date = std::chrono::year(part(1)) / part(2) / part(3);
  if (!date.ok() || part(4) > 23 || part(5) > 59 || part(6) > 60) return std::nullopt;
  const int zone_minutes = (match[8] == "-" ? -1 : 1) * (part(9) * 60 + part(10));
  const long double days = std::chrono::sys_days(date).time_since_epoch().count();
  return ((days * 24 + part(4)) * 60 + part(5) - zone_minutes) * 60 + part(6) +
         std::stold(fmt::format("0{}e-{}", match[7].str(), match[7].length()));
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
  const std::optional<Scale> unit = scale_of(unit_in_title(column), Dimension::time);

  std::vector<long double> times;
  std::size_t timestamps = 0;
  while (table.next_row()) {
    const std::string_view cell = table.text(&column);
    if (cell.empty()) throw InputError(table.origin(), fmt::format("column '{}' is empty", column.title));
    if (const auto date = timestamp(cell)) {
      times.push_back(*date);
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

  std::ranges::sort(times);
  constexpr long double least_epoch_time = 1e8;  // 1973: no run waits that long for its first request.
  const long double zero = timestamps > 0 || times.front() > least_epoch_time ? times.front() : 0;
  std::vector<Seconds> offsets;
  offsets.reserve(times.size());
  for (const long double time : times) offsets.emplace_back(static_cast<double>(time - zero));
  return offsets;
}

}  // namespace roofshare
