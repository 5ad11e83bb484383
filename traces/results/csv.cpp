#include "traces/results/csv.hpp"

#include <fmt/compile.h>
#include <fnmatch.h>

#include <boost/math/distributions/students_t.hpp>

#include "traces/results/figures.hpp"

namespace roofshare {

FigureColumns::FigureColumns(const Result& names, std::span<const std::string> patterns, bool with_intervals,
                             const Origin& origin) {
  std::vector<std::string> paths;
  for_each_figure(names, [&paths](const Figure& figure) { paths.push_back(figure.path()); });
  kept_.assign(paths.size(), patterns.empty() ? 1 : 0);
  for (const std::string& pattern : patterns) {
    bool matches = false;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (paths[i] != pattern && fnmatch(pattern.c_str(), paths[i].c_str(), 0) != 0) continue;
      kept_[i] = 1;
      matches = true;
    }
    if (!matches) throw InputError(origin, unknown_word("field", pattern, {paths.begin(), paths.end()}));
  }
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (kept_[i] != 0) titles_.push_back(paths[i]);
    if (kept_[i] != 0 && with_intervals) titles_.push_back(paths[i] + ".ci95");
  }
}

void FigureColumns::append(std::string& row, const Result& result) const {
  // Formatting is a good part of a small schedule's cost, and neighbours are often equal.
  std::array<char, 32> cell{','};
  char* const digits = cell.data() + 1;
  char* end = digits;
  double in_cell = std::nan("");
  const char* kept = kept_.data();
  for_each_figure(result, [&](const Figure& figure) {
    if (*kept++ == 0) return;
    if (!std::isfinite(figure.value)) {
      row += ',';
    } else if (figure.kind == Figure::Kind::flag) {
      row += figure.value != 0 ? ",true" : ",false";
    } else if (figure.value == 0) {
      row += ",0";
    } else {
      if (std::exchange(in_cell, figure.value) != figure.value) {
        end = fmt::format_to(digits, FMT_COMPILE("{}"), figure.value);
      }
      row.append(cell.data(), end - cell.data());
    }
  });
}

void FigureColumns::tally(const Result& result, Tallies& tallies) const {
  tallies.resize(std::ranges::count(kept_, 1));
  const char* kept = kept_.data();
  auto next = tallies.begin();
  for_each_figure(result, [&](const Figure& figure) {
    if (*kept++ == 0) return;
    // Welford's update, which loses no digits when the runs are nearly equal.
    auto& [count, mean, squares] = *next++;
    const double distance = figure.value - mean;
    mean += distance / ++count;
    squares += distance * (figure.value - mean);
  });
}

void FigureColumns::append(std::string& row, const Tallies& tallies) {
  constexpr double upper_quantile = 0.975;
  const double runs = tallies.front().count;
  const double width = quantile(boost::math::students_t(runs - 1), upper_quantile);
  for (const Tally& tally : tallies) {
    row += std::isfinite(tally.mean)
               ? fmt::format(",{},{}", tally.mean, width * std::sqrt(tally.squares / (runs - 1) / runs))
               : ",,";
  }
}

}  // namespace roofshare
