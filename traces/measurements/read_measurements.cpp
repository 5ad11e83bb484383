#include <fmt/format.h>

#include "models/words.hpp"
#include "traces/measurements/readers.hpp"

namespace roofshare {
namespace {

std::vector<std::filesystem::path> sorted_contents(const std::filesystem::path& folder) {
  std::error_code error;
  const std::filesystem::directory_iterator first(folder, error);
  if (error) throw InputError(fmt::format("cannot read '{}': {}", folder.string(), error.message()));
  std::vector<std::filesystem::path> paths(first, {});
  std::erase_if(paths, [](const std::filesystem::path& path) { return path.filename().string().starts_with('.'); });
  std::ranges::sort(paths);
  return paths;
}

void read_folder(const std::filesystem::path& folder, bool descend, Measurements& into, Notes& notes) {
  if (read_public_measurements(folder, into)) return;
  for (const std::filesystem::path& path : sorted_contents(folder)) {
    if (is_directory(path)) {
      if (descend) read_folder(path, false, into, notes);
    } else if (same_word(path.extension().string(), ".csv") && !read_own_measurements(path, into)) {
      notes.add(
          fmt::format("{} has no 'slowdown' or 'latency' column, and is not read as measurements", path.string()));
    }
  }
}

}  // namespace

NodePtr quantity_node(double value, Dimension dimension, const Origin& origin) {
  if (dimension == Dimension::share) return scalar_node(fmt::format("{:.15g}%", 100 * value), origin);
  return scalar_node(fmt::format("{}{}", value,
                                 dimension == Dimension::time   ? "s"
                                 : dimension == Dimension::rate ? "Hz"
                                                                : ""),
                     origin);
}

std::optional<double> positive_cell(Table& table, const Column* column, Dimension dimension) {
  std::optional<double> value;
  if (dimension == Dimension::count) {
    value = table.number(column, false);
  } else if (const auto cell = table.quantity(column, dimension)) {
    value = cell->in_base_units();
  }
  constexpr double least = 1e-12;
  if (value && (*value < least || *value > 1 / least)) table.fail(*column, "it must be above zero, and below 1e12");
  return value;
}

void read_measurements(const std::filesystem::path& path, Measurements& into, Notes& notes) {
  std::error_code unreadable;
  if (is_directory(path, unreadable)) {
    read_folder(path, true, into, notes);
  } else if (!read_own_measurements(path, into)) {
    throw InputError(origin_in(path), "no line is a header with a 'slowdown' or 'latency' column");
  }
  if (into.runs.empty() && into.kernel_pairs.empty()) throw InputError(origin_in(path), "it holds no measurements");
}

}  // namespace roofshare
