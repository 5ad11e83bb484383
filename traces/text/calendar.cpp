#include "traces/text/calendar.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <regex>

#include "models/words.hpp"
#include "traces/text/numbers.hpp"

namespace roofshare {
namespace {

constexpr std::array<std::string_view, 12> months{"jan", "feb", "mar", "apr", "may", "jun",
                                                  "jul", "aug", "sep", "oct", "nov", "dec"};

/// Of a number, or of a month's name. Zero for anything else.
int value_of(const std::csub_match& part) {
  int value = 0;
  if (!part.matched || std::from_chars(part.first, part.second, value).ec == std::errc{}) return value;
  const auto* const month = std::ranges::find(months, lower(part.str().substr(0, 3)));
  return month == months.end() ? 0 : static_cast<int>(month - months.begin()) + 1;
}

std::optional<long double> since_1970(int year, int month, int day, long double time_of_day) {
  const auto date = std::chrono::year(year) / month / day;
  if (month > 12 || day > 31 || !date.ok()) return std::nullopt;
  return static_cast<long double>(std::chrono::sys_days(date).time_since_epoch().count()) * 86'400 + time_of_day;
}

}  // namespace

bool CalendarTimes::add(std::string_view text, const Origin& origin) {
  static const std::regex pattern(
      R"((\w{1,9})([-/. ])(\w{1,9})(?:[-/. ]|, )(\d{1,4})(?:T|,? +)(\d\d?):(\d\d):(\d\d)(?:[.,](\d{1,18}))? ?(?:([AaPp])[Mm])? ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?)");
  constexpr std::size_t longest = 80;
  std::cmatch match;
  if (text.size() > longest || !holds(text, ":") || !std::regex_match(text.begin(), text.end(), match, pattern)) {
    return false;
  }
  const auto part = [&match](int group) { return value_of(match[group]); };
  const int hour = match[9].matched ? part(5) % 12 + (lower(*match[9].first) == 'p' ? 12 : 0) : part(5);
  if (part(5) > 23 || part(6) > 59 || part(7) > 60) return false;
  const int zone_minutes = (match[10] == "-" ? -1 : 1) * (part(11) * 60 + part(12));
  const long double time =
      (hour * 60 + part(6) - zone_minutes) * 60 + part(7) + precise_number("." + match[8].str()).value_or(0);

  const bool year_first = match.length(1) == 4 && is_digit(*match[1].first);
  if (!year_first && match.length(4) != 4) return false;
  auto day_first =
      year_first ? since_1970(part(1), part(3), part(4), time) : since_1970(part(4), part(3), part(1), time);
  auto month_first = year_first ? day_first : since_1970(part(4), part(1), part(3), time);
  if (!is_digit(*match[1].first)) day_first = month_first;
  if (!is_digit(*match[3].first) || match[2] == ".") month_first = day_first;
  if (!day_first && !month_first) return false;

  const auto extend = [](std::optional<std::vector<long double>>& times, std::optional<long double> next) {
    if (times && next) times->push_back(*next);
    if (!next) times.reset();
  };
  extend(day_first_, day_first);
  extend(month_first_, month_first);
  if (!day_first_ && !month_first_) {
    throw InputError(origin, "this date has its day and month in another order than those above");
  }
  if (day_first_ && month_first_ && !first_doubt_.source &&
      std::abs(day_first_->back() - day_first_->front() - month_first_->back() + month_first_->front()) > 1) {
    first_doubt_ = origin;
  }
  return true;
}

std::vector<long double> CalendarTimes::seconds() const {
  if (day_first_ && month_first_ && first_doubt_.source) {
    throw InputError(first_doubt_, "the day and the month could be either way round; write dates as 2024-01-31");
  }
  return day_first_ ? *day_first_ : month_first_.value_or(std::vector<long double>{});
}

}  // namespace roofshare
