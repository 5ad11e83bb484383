#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace roofshare {

/// Where rows go: `NAME.partial` until `commit`. Whatever happens to the process, the partial file holds whole rows
/// from the first on, which a later store can go on from. Each call throws if it cannot write.
class RowStore {
 public:
  struct Kept {
    std::size_t rows = 0;
    std::size_t illegal = 0;  ///< Those whose `status` is not `ok`.
  };

  virtual ~RowStore() = default;
  /// Call this first. With `resume`, it goes on after the rows that are there.
  virtual Kept start(bool resume) = 0;
  /// A line of CSV, with its line end.
  virtual void append(std::string_view row) = 0;
  /// The rows so far will outlast the process.
  virtual void flush() = 0;
  virtual void commit() = 0;
};

/// By its name: .sqlite, .sqlite3 or .db.
bool is_database(const std::filesystem::path& path);

/// Throws an InputError if its extension promises another format.
void check_store_name(const std::filesystem::path& path);

/// A CSV file, or a database, which also holds `record`. It replaces any file of that name.
std::unique_ptr<RowStore> open_row_store(const std::filesystem::path& path, const std::vector<std::string>& titles,
                                         const std::string& record);

/// Of a finished file.
std::size_t rows_in(const std::filesystem::path& path);

/// Gives the cells of each row of a finished file with so many columns. Throws an InputError if it has others.
void for_each_row(const std::filesystem::path& path, std::size_t columns,
                  const std::function<void(std::span<const std::string>)>& visit);

/// With its line end.
std::string csv_line(std::span<const std::string> cells);

/// Splits lines that `append_cell` has made, and takes off the guards against formulas.
class RowSplitter {
 public:
  /// Empty if it is not CSV. Valid until the next call.
  std::span<const std::string> operator()(std::string_view line);

 private:
  std::vector<std::string> cells_;
  std::size_t count_ = 0;
};

}  // namespace roofshare
