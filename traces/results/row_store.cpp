#include "traces/results/row_store.hpp"

#include <csv.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <fstream>
#include <set>

#include "models/words.hpp"
#include "traces/text/database.hpp"
#include "traces/text/files.hpp"
#include "traces/text/table.hpp"

namespace roofshare {
namespace {

using Titles = std::vector<std::string>;

class CsvStore : public RowStore {
 public:
  CsvStore(std::filesystem::path path, Titles titles)
      : path_(std::move(path)), titles_(std::move(titles)), file_(path_, true, WholeFile::Partial::kept) {}

  Kept start(bool resume) override {
    const std::string header = csv_line(titles_);
    const auto status = std::ranges::find(titles_, "status") - titles_.begin();
    std::ifstream old(partial_path(path_), std::ios::binary);
    std::string line(header.size(), '\0');
    std::uintmax_t bytes = resume && old.read(line.data(), std::ssize(line)) && line == header ? header.size() : 0;
    Kept kept;
    RowSplitter split;
    // A crash may leave half a line, or a stretch of zeros.
    while (bytes > 0 && std::getline(old, line) && !old.eof() && !holds(line, {"\0", 1})) {
      const std::span<const std::string> cells = split(line);
      if (cells.size() != titles_.size()) break;
      bytes += line.size() + 1;
      kept = {kept.rows + 1, kept.illegal + (cells[status] == "ok" ? 0 : 1)};
    }
    file_.cut_to(bytes);
    if (bytes == 0) file_.write(header);
    return kept;
  }

  void append(std::string_view row) override {
    constexpr std::size_t buffer_bytes = 1 << 18;
    if ((buffer_ += row).size() > buffer_bytes) flush();
  }
  void flush() override {
    file_.write(buffer_);
    buffer_.clear();
  }
  void commit() override {
    flush();
    file_.commit();
  }

 private:
  std::filesystem::path path_;
  Titles titles_;
  WholeFile file_;
  std::string buffer_;
};

class DatabaseStore : public RowStore {
 public:
  DatabaseStore(const std::filesystem::path& path, Titles titles, std::string record)
      : path_(absolute(path)), titles_(std::move(titles)), record_(std::move(record)) {}

  Kept start(bool resume) override {
    const std::string partial = partial_path(path_);
    if (!resume) {
      for (const std::string& old : {partial, partial + "-journal"}) std::filesystem::remove(old);
    }
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(partial.c_str(), &opened);
    database_.reset(opened);
    check(status);
    // The journal guards against a crash of the process. Only the finished file is worth waiting on the disk for.
    run("PRAGMA synchronous = OFF");
    run("BEGIN");
    run(fmt::format("CREATE TABLE IF NOT EXISTS points (point INTEGER PRIMARY KEY, {})",
                    fmt::join(column_names(), ", ")));
    run("CREATE TABLE IF NOT EXISTS sweep (id INTEGER PRIMARY KEY, record TEXT)");
    run("REPLACE INTO sweep VALUES (1, ?)", record_);
    insert_ =
        prepare(fmt::format("INSERT INTO points VALUES (?, {})", fmt::join(std::vector(titles_.size(), '?'), ", ")));
    const Statement counts = run("SELECT count(*), total(status != 'ok') FROM points");
    rows_ = sqlite3_column_int64(counts.get(), 0);
    return {static_cast<std::size_t>(rows_), static_cast<std::size_t>(sqlite3_column_int64(counts.get(), 1))};
  }

  void append(std::string_view row) override {
    sqlite3_reset(insert_.get());
    sqlite3_bind_int64(insert_.get(), 1, rows_++);
    bool is_figure = false;
    for (std::size_t i = 0; const std::string& cell : split_(row)) {
      bind(static_cast<int>(i) + 2, cell, is_figure, titles_[i].ends_with(".name"));
      is_figure |= titles_[i++] == "status";
    }
    check(sqlite3_step(insert_.get()));
  }

  void flush() override {
    run("COMMIT");
    run("BEGIN");
  }

  /// A fresh copy has no trace of how it was written, so its bytes are always the same.
  void commit() override {
    run("COMMIT");
    insert_.reset();
    const std::filesystem::path copy = partial_path(partial_path(path_));
    std::filesystem::remove(copy);
    run("VACUUM INTO ?", copy);
    database_.reset();
    std::filesystem::rename(copy, partial_path(path_));
    WholeFile(path_, true, WholeFile::Partial::kept).commit();
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype([](sqlite3_stmt* it) { sqlite3_finalize(it); })>;

  /// A varied key may also be a figure's path, and SQL does not tell capitals from small letters.
  [[nodiscard]] Titles column_names() const {
    Titles names = titles_;
    std::set<std::string> taken;
    for (std::size_t i = names.size(); i-- > 0;) {
      while (!taken.insert(lower(names[i])).second) names[i] += " (set)";
      names[i] = fmt::format("\"{}\"", boost::replace_all_copy(names[i], "\"", "\"\""));
    }
    return names;
  }

  void bind(int place, const std::string& cell, bool is_figure, bool is_name) {
    const auto reads_as = [&](auto& number) {
      const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
      return !is_name && error == std::errc() && *end == 0;
    };
    if (std::int64_t whole = 0; reads_as(whole)) {
      sqlite3_bind_int64(insert_.get(), place, whole);
    } else if (double real = 0; reads_as(real) && std::isfinite(real)) {
      sqlite3_bind_double(insert_.get(), place, real);
    } else if (!is_figure) {
      sqlite3_bind_text(insert_.get(), place, cell.data(), static_cast<int>(cell.size()), nullptr);
    } else if (cell.empty()) {
      sqlite3_bind_null(insert_.get(), place);
    } else {
      sqlite3_bind_int(insert_.get(), place, cell == "true" ? 1 : 0);
    }
  }

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
    const std::string_view cause = sqlite3_errmsg(database_.get());
    throw std::runtime_error(fmt::format("cannot write {}: {}{}", partial_path(path_).string(), cause,
                                         holds(cause, "too many") ? "; choose some with --fields" : ""));
  }

  Statement prepare(const std::string& query) const {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(database_.get(), query.c_str(), -1, &prepared, nullptr));
    return Statement(prepared);
  }

  Statement run(const std::string& query, const std::string& parameter = {}) const {
    Statement statement = prepare(query);
    if (!parameter.empty()) sqlite3_bind_text(statement.get(), 1, parameter.c_str(), -1, nullptr);
    check(sqlite3_step(statement.get()));
    return statement;
  }

  std::filesystem::path path_;
  Titles titles_;
  std::string record_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  Statement insert_;
  RowSplitter split_;
  std::int64_t rows_ = 0;
};

}  // namespace

bool is_database(const std::filesystem::path& path) {
  const std::string extension = lower(path.extension().string());
  return extension == ".sqlite" || extension == ".sqlite3" || extension == ".db";
}

void check_store_name(const std::filesystem::path& path) {
  const std::string extension = lower(path.extension().string());
  for (const char* other :
       {".json", ".parquet", ".feather", ".gz", ".zip", ".xlsx", ".xls", ".html", ".yaml", ".pkl", ".h5", ".tsv"}) {
    if (extension == other)
      throw InputError(fmt::format("a sweep is written as .csv or .sqlite, and not as {}", other));
  }
}

std::unique_ptr<RowStore> open_row_store(const std::filesystem::path& path, const Titles& titles,
                                         const std::string& record) {
  if (is_database(path)) return std::make_unique<DatabaseStore>(path, titles, record);
  return std::make_unique<CsvStore>(path, titles);
}

std::size_t rows_in(const std::filesystem::path& path) {
  std::size_t rows = 0;
  if (is_database(path)) {
    Database(path).each("points", {"point"}, [&rows](const Row& /*row*/) { ++rows; });
    return rows;
  }
  std::ifstream file(path, std::ios::binary);
  for (std::string line; std::getline(file, line) && !file.eof();) ++rows;
  return std::max<std::size_t>(rows, 1) - 1;
}

void for_each_row(const std::filesystem::path& path, std::size_t columns,
                  const std::function<void(std::span<const std::string>)>& visit) {
  auto next = [&, line = 1](std::span<const std::string> cells) mutable {
    if (++line; cells.size() != columns) throw InputError(origin_in(path, line), "the row has been edited");
    visit(cells);
  };
  if (is_database(path)) {
    std::vector<std::string> cells;
    return Database(path).each("SELECT * FROM points ORDER BY point", [&](const Row& row) {
      cells.resize(sqlite3_column_count(row.statement) - 1);
      for (int column = 1; std::string & cell : cells) {
        // SQLite's own text for a number has too few digits.
        const bool is_real = sqlite3_column_type(row.statement, column) == SQLITE_FLOAT;
        cell = is_real ? fmt::to_string(sqlite3_column_double(row.statement, column)) : row.text(column);
        ++column;
      }
      next(cells);
    });
  }
  std::ifstream file(path, std::ios::binary);
  RowSplitter split;
  std::string line;
  for (std::getline(file, line); std::getline(file, line); checkpoint()) next(split(line));
}

std::string csv_line(std::span<const std::string> cells) {
  std::string line;
  for (const std::string& cell : cells) {
    append_cell(line, cell);
    line += ',';
  }
  line.back() = '\n';
  return line;
}

std::span<const std::string> RowSplitter::operator()(std::string_view line) {
  const auto take = [](void* text, std::size_t size, void* data) {
    auto& self = *static_cast<RowSplitter*>(data);
    const std::string_view cell(static_cast<const char*>(text), size);
    if (self.count_ == self.cells_.size()) self.cells_.emplace_back();
    self.cells_[self.count_++] = cell.substr(cell.starts_with('\'') && cell.find_first_of("=+-@\t") == 1 ? 1 : 0);
  };
  count_ = 0;
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const bool whole = csv_parse(&parser, line.data(), line.size(), take, nullptr, this) == line.size() &&
                     csv_fini(&parser, take, nullptr, this) == 0;
  csv_free(&parser);
  return std::span(cells_).first(whole ? count_ : 0);
}

}  // namespace roofshare
