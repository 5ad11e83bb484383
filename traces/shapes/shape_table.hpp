#pragma once

#include <filesystem>

#include "models/tuning/effects.hpp"
#include "traces/notes.hpp"
#include "traces/text/input.hpp"

// Files that list block shapes, with or without their times. Each reader throws an InputError with the cause.
namespace roofshare {

inline constexpr std::size_t max_shape_file_bytes = std::size_t{1} << 30;

/// A shape with its time, or else with why it has none.
struct ShapeRecord {
  Candidate candidate;
  std::optional<Seconds> time{};
  std::string failure{};
};

std::vector<Candidate> candidates_of(std::span<const ShapeRecord> records);

/// The rows of a file, which may hold several sweeps.
struct ShapeTable {
  struct Row {
    ShapeRecord record;
    std::vector<std::string> labels{};
    int line = 0;
  };

  Origin file;
  std::vector<std::string> label_titles{};  ///< The other columns, or a cache's other parameters.
  std::vector<Row> rows{};
  std::string device_name{};
  bool holds_variants = false;  ///< The labels tell versions of one kernel apart, and not kernels or GPUs.

  /// The place of that label in each row.
  [[nodiscard]] std::size_t label(std::string_view title) const;
  /// Drops the rows whose label has another value.
  void keep(std::string_view title, std::string_view value);
  /// Drops all variants but the one with the best time, and says which it is.
  void keep_fastest_variant(Notes& notes);
  /// Each shape once, in the file's order. Repeats give their median time, and must differ in nothing else.
  [[nodiscard]] std::vector<ShapeRecord> sweep() const;
};

enum class Times { ignored, required };

/// Our CSV, or a cache of Kernel Tuner.
ShapeTable read_shape_table(const std::filesystem::path& path, Times times);
ShapeTable read_shape_csv(Input& input, Times times);
ShapeTable read_kernel_tuner_cache(Input& input);

/// What `read_shape_csv` reads.
inline constexpr std::string_view shape_csv_header =
    "block_x,block_y,block_z,registers,shared_bytes,grid_x,grid_y,grid_z,time_ms,status\n";
std::string shape_csv_row(const ShapeRecord& record);

/// Throws an InputError, without an origin, for a block or a time that no GPU has.
void check_record(const ShapeRecord& record);

}  // namespace roofshare
