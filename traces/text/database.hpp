#pragma once

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>

#include "models/input_error.hpp"
#include "models/interruption.hpp"
#include "traces/text/files.hpp"

namespace roofshare {

struct Row {
  sqlite3_stmt* statement;

  [[nodiscard]] std::string_view title(int column) const { return sqlite3_column_name(statement, column); }
  [[nodiscard]] bool has(int column) const { return sqlite3_column_type(statement, column) != SQLITE_NULL; }
  [[nodiscard]] std::int64_t operator[](int column) const { return sqlite3_column_int64(statement, column); }
  [[nodiscard]] std::string_view text(int column) const {
    const auto* letters = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
    return letters == nullptr ? "" : letters;
  }
};

/// An SQLite file, opened only to read. Every call throws an InputError if it is damaged.
class Database {
 public:
  explicit Database(const std::filesystem::path& path) : origin_(origin_in(path.string())) {
    sqlite3* opened = nullptr;
    // An absolute path is never taken for a URI.
    const int status =
        sqlite3_open_v2(absolute(located(path)).c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    if (status != SQLITE_OK) fail();
    each("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'",
         [this](const Row& row) { columns_[std::string(row.text(0))].emplace_back(row.text(1)); });
  }

  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] bool has(const std::string& table) const { return columns_.contains(table); }

  /// Visits these columns of each row, if there is such a table. A column that it lacks is null.
  void each(const std::string& table, std::initializer_list<std::string_view> columns,
            const std::function<void(const Row&)>& visit) const {
    if (!has(table)) return;
    std::vector<std::string> selected;
    for (const std::string_view column : columns) {
      selected.push_back(std::ranges::count(columns_.at(table), column) > 0 ? fmt::format("\"{}\"", column) : "NULL");
    }
    each(fmt::format("SELECT {} FROM {}", fmt::join(selected, ", "), table), visit);
  }

  void each(const std::string& query, const std::function<void(const Row&)>& visit) const {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), query.c_str(), -1, &prepared, nullptr) != SQLITE_OK) fail();
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
    for (int status = 0; (status = sqlite3_step(prepared)) != SQLITE_DONE;) {
      if (status != SQLITE_ROW) fail();
      checkpoint();
      visit({prepared});
    }
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError(origin_, fmt::format("cannot read the database: {}. It must be whole, and not compressed",
                                          sqlite3_errmsg(handle_.get())));
  }

  Origin origin_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
  std::map<std::string, std::vector<std::string>> columns_;
};

}  // namespace roofshare
