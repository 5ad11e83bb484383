#pragma once

#include "experiments/sweep/run.hpp"
#include "traces/results/row_store.hpp"
#include "traces/text/files.hpp"

namespace roofshare {

/// Throws an InputError if they are one file.
void refuse_to_replace(const std::filesystem::path& input, const std::filesystem::path& output);

/// A sweep's rows and its record. The record's partial file is locked while this lives.
class OutputFiles {
 public:
  OutputFiles(const SweepOutput& output, const Json& record, std::size_t rows);

  /// Whether --resume has found it finished. If so, there is nothing more to call.
  [[nodiscard]] bool was_finished() const { return !rows_; }
  [[nodiscard]] const RowStore::Kept& kept() const { return kept_; }
  RowStore& rows() { return *rows_; }
  void commit();
  /// For when the rows so far are of no use.
  void discard();

 private:
  std::filesystem::path path_;
  std::optional<WholeFile> record_file_;
  std::unique_ptr<RowStore> rows_;
  RowStore::Kept kept_;
};

}  // namespace roofshare
