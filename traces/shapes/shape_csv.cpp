#include <fmt/format.h>
#include <fmt/ranges.h>

#include "traces/shapes/shape_table.hpp"
#include "traces/text/table.hpp"

namespace roofshare {
namespace {

/// Keeps the rows of a file within a few hundred megabytes.
constexpr std::size_t max_rows = 1'000'000;

const Column* side_column(const Table& table, char axis) {
  return table.find_any({fmt::format("block{}", axis), fmt::format("blocksize{}", axis)});
}

const Column* time_column(const Table& table) {
  const Column* found = nullptr;
  for (const Column& column : table.columns()) {
    if (!names_time(column, "time") && !names_time(column, "duration")) continue;
    if (found != nullptr) table.fail(column, fmt::format("'{}' could hold the times too; keep one", found->title));
    found = &column;
  }
  return found;
}

struct Layout {
  const Table& table;
  std::array<const Column*, 3> block{side_column(table, 'x'), side_column(table, 'y'), side_column(table, 'z')};
  std::array<const Column*, 3> grid{table.find("gridx"), table.find("gridy"), table.find("gridz")};
  const Column* registers = table.find("registers");
  const Column* shared = table.find_any({"sharedbytes", "sharedmemorybytes", "sharedmemory"});
  const Column* time = time_column(table);
  const Column* status = table.find("status");

  [[nodiscard]] bool reads(const Column& column) const {
    return std::ranges::count(
               std::array{block[0], block[1], block[2], grid[0], grid[1], grid[2], registers, shared, time, status},
               &column) > 0;
  }
};

/// Only x must be there.
Extent read_extent(Table& table, const std::array<const Column*, 3>& columns, double most) {
  Extent extent{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    if (axis == 0 || !table.text(columns[axis]).empty()) extent[axis] = table.count(*columns[axis], 1, most);
  }
  return extent;
}

ShapeRecord read_record(Table& table, const Layout& layout, Times times) {
  constexpr double most = 1e9;
  ShapeRecord record{{read_extent(table, layout.block, max_block_threads)}};
  Candidate& candidate = record.candidate;
  if (!table.text(layout.grid[0]).empty()) candidate.grid = read_extent(table, layout.grid, max_side);
  if (!table.text(layout.registers).empty()) candidate.registers = table.count(*layout.registers, 0, most);
  if (const auto shared = table.quantity(layout.shared, Dimension::bytes, "B")) {
    if (shared->in_base_units() > most) table.fail(*layout.shared, "it is more than 1GB");
    candidate.shared_memory = std::ceil(shared->in_base_units());
  }
  if (times == Times::required) {
    table.require_cells_to(*layout.time);
    const std::string_view status = table.text(layout.status);
    const auto time = table.quantity(layout.time, Dimension::time, time_unit_of(*layout.time));
    if (time) record.time = Seconds{time->in_base_units()};
    if (!time) record.failure = status.empty() ? "no time is recorded" : status;
  }
  try {
    check_record(record);
  } catch (const InputError& error) {
    throw InputError(table.origin(), error.what());
  }
  return record;
}

}  // namespace

ShapeTable read_shape_csv(Input& input, Times times) {
  Table table(input, [](const Table& candidate) { return side_column(candidate, 'x') != nullptr; });
  if (table.columns().empty()) throw InputError(input.origin(), "there is no header with a column 'block_x'");
  const Layout layout{table};
  if (times == Times::required && layout.time == nullptr)
    throw InputError(table.origin(), "there is no column 'time_ms'");
  table.set_key(layout.block[0]);

  ShapeTable shapes{input.origin()};
  std::vector<const Column*> labels;
  for (const Column& column : table.columns()) {
    // One with no title is the row number that pandas and R add.
    if (layout.reads(column) || column.name.empty()) continue;
    labels.push_back(&column);
    shapes.label_titles.push_back(column.title);
  }
  while (table.next_row()) {
    if (table.is_total_row()) continue;
    if (shapes.rows.size() == max_rows) {
      throw InputError(table.origin(), fmt::format("there are more rows than the limit of {}", max_rows));
    }
    ShapeTable::Row& row =
        shapes.rows.emplace_back(ShapeTable::Row{read_record(table, layout, times), {}, table.line()});
    for (const Column* label : labels) row.labels.emplace_back(table.cell(label));
  }
  return shapes;
}

std::string shape_csv_row(const ShapeRecord& record) {
  const auto cell = [](const std::optional<int>& value) { return value ? std::to_string(*value) : ""; };
  const auto& [candidate, time, failure] = record;
  std::string row = fmt::format("{},{},{},{},{},", fmt::join(candidate.block, ","), cell(candidate.registers),
                                cell(candidate.shared_memory),
                                candidate.grid ? fmt::format("{}", fmt::join(*candidate.grid, ",")) : ",,",
                                time ? fmt::format("{:.12g}", time->value * 1e3) : "");
  append_cell(row, time ? "ok" : failure);
  return row + '\n';
}

}  // namespace roofshare
