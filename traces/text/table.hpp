#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "traces/text/input.hpp"
#include "traces/text/numbers.hpp"
#include "traces/text/quantity.hpp"

struct csv_parser;

namespace roofshare {

inline constexpr std::size_t max_table_bytes = std::size_t{8} << 30;

/// The two parts of a title such as "Start (ns)" or "Duration [us]".
std::string_view without_unit(std::string_view title);
std::string_view unit_of(std::string_view title);

/// The letters and digits before any bracket, in lower case: "Reg/Trd" is "regtrd".
std::string column_name(std::string_view title);

struct CellQuantity {
  long double number = 0;  ///< A double cannot hold a timestamp in nanoseconds.
  Scale unit;

  [[nodiscard]] double in_base_units() const { return unit.of(static_cast<double>(number)); }
};

struct Column {
  std::size_t index = 0;
  std::string title;  ///< As written.
  std::string name;   ///< Its `column_name`.
  std::string unit;   ///< What is in brackets, or in a row of units.
  // What the table remembers while that unit holds.
  mutable std::optional<Scale> scale;
  mutable std::string last_cell;
  mutable CellQuantity last_quantity;
};

/// From "time (ms)" or "time_ms".
std::string time_unit_of(const Column& column);
/// Whether the column has that name, with or without such a unit.
bool names_time(const Column& column, std::string_view name);

/// A CSV file, read a row at a time. Cells may be separated by commas, semicolons, tabs or bars. Lines above the
/// header, empty rows, `# ` comments, profilers' `==` lines and repeats of the header are passed over.
///
/// Each reader of a cell takes a null column for an empty one, and throws an InputError with the line and the column.
class Table {
 public:
  /// The header is the first line of which `is_header` approves. If there is none, every line is a row.
  Table(Input& input, const std::function<bool(const Table&)>& is_header);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table();

  /// Empty if there is no header.
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] bool has(std::string_view name) const;
  /// Null if there is no such column. Throws an InputError if there are two.
  [[nodiscard]] const Column* find(std::string_view name) const;
  /// The first of these that there is.
  [[nodiscard]] const Column* find_any(std::initializer_list<std::string_view> names) const;

  /// Says that every row of data fills `key`. The others are then passed over: a row of units, which go to the columns
  /// whose titles have none; a spreadsheet's total; and a line of words, such as a profiled program's own output.
  void set_key(const Column* key) { key_ = key; }
  /// KB is then 1,024 bytes.
  void use_binary_prefixes() { binary_prefixes_ = true; }

  bool next_row();
  [[nodiscard]] std::size_t cells() const { return cells_.size(); }
  /// As a spreadsheet adds below a table.
  [[nodiscard]] bool is_total_row() const;
  /// Throws an InputError if the row ends before this column.
  void require_cells_to(const Column& column) const;

  [[nodiscard]] std::string_view cell(const Column* column) const {
    return column == nullptr || column->index >= cells_.size() ? std::string_view() : cells_[column->index];
  }
  /// As `cell`, but empty if it says "None" or the like.
  [[nodiscard]] std::string_view text(const Column* column) const;
  /// A number from 0 to `most`. `whole` says that a fraction is unlikely, which settles what "1,234" means.
  std::optional<double> number(const Column* column, bool whole, double most = 1e300);
  /// The same, from a part of the column's cell.
  double number_in(std::string_view digits, const Column& column, bool whole, double most = 1e300);
  /// A whole number, which must be there.
  std::int64_t count(const Column& column, double least, double most);

  /// In the cell's own unit, or else its column's, or else `usual_unit`.
  std::optional<CellQuantity> quantity(const Column* column, Dimension dimension, std::string_view usual_unit = {});
  /// Whether a spreadsheet has dropped the last digits of the cell, which holds `number`.
  [[nodiscard]] bool is_shortened(const Column& column, long double number) const;
  /// Null if `unit` does not measure that dimension.
  [[nodiscard]] std::optional<Scale> scale(std::string_view unit, Dimension dimension) const;

  [[nodiscard]] const Origin& file() const { return input_.origin(); }
  [[nodiscard]] int line() const { return row_line_; }
  /// Of the current row.
  [[nodiscard]] Origin origin() const { return {input_.origin().source, row_line_}; }
  [[noreturn]] void fail(const Column& column, std::string_view cause) const;

 private:
  void use_separator(char separator);
  bool feed(std::string_view line, bool last);
  bool parse_row();
  bool try_header(std::string_view line, const std::function<bool(const Table&)>& is_header);
  bool holds_no_data();

  Input& input_;
  std::unique_ptr<csv_parser> parser_;
  NumberReader numbers_;
  int line_ = 0;
  int row_line_ = 0;
  std::vector<Column> columns_;
  const Column* key_ = nullptr;
  bool binary_prefixes_ = false;

  std::vector<char> row_text_;  ///< The cells, end to end.
  std::vector<std::size_t> cell_ends_;
  std::vector<std::string_view> cells_;
  bool row_ended_ = false;
};

/// Appends `text` as one CSV cell, in a form that a spreadsheet will not run as a formula.
void append_cell(std::string& row, std::string_view text);

}  // namespace roofshare
