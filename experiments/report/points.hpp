#pragma once

#include <unordered_map>

#include "experiments/search/search.hpp"
#include "experiments/sweep/sweep.hpp"

// The points of a sweep or a search, as web/points.js takes them.
namespace roofshare {

/// Keeps a column for each key and figure, within the size that a page can have.
class PointTable {
 public:
  /// Of each column together. As floats in Base64 they take 7 MB.
  static constexpr std::size_t most_cells = 1'300'000;

  PointTable(std::vector<std::string> keys, std::vector<std::string> figures);

  /// Figures that have no value are NaN.
  void add(std::span<const std::string> labels, std::span<const double> figures);
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] Json json() const;

 private:
  struct Column {
    std::string name;
    std::vector<double> values{};  ///< For a key, places in `labels`.
    std::vector<std::string> labels{};
    std::unordered_map<std::string, std::size_t> places{};
  };

  std::vector<Column> keys_;
  std::vector<Column> figures_;
  std::size_t rows_ = 0;
};

/// The finished sweep in that file. `run` is the command that its points add their keys to.
Json sweep_data(const Sweep& sweep, const std::filesystem::path& file, const std::string& run);

/// Of those that a search tries.
inline constexpr std::size_t points_in_report = 100'000;

/// The points that it tried.
Json search_data(Search& search, const Search::Outcome& outcome, const std::string& run);

}  // namespace roofshare
