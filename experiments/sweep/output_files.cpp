#include "experiments/sweep/output_files.hpp"

#include <fmt/format.h>

#include "experiments/sweep/record.hpp"

namespace roofshare {
namespace {

/// Why the rows that go with `old` are not those of this sweep. Empty if they are.
std::string mismatch(const std::optional<Json>& old, const Json& record) {
  if (!old) return "has no record of its sweep beside it";
  std::string differing = difference(*old, record);
  if (differing.empty() && old->value("shard", Json()) != record.value("shard", Json())) differing = "the shard";
  return differing.empty() ? "" : "is of another sweep, which differs in " + differing;
}

}  // namespace

void refuse_to_replace(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code absent;
  if (equivalent(input, output, absent))
    throw InputError(fmt::format("'{}' is an input, and cannot be the output too", output.string()));
}

OutputFiles::OutputFiles(const SweepOutput& output, const Json& record, std::size_t rows) : path_(output.path) {
  check_store_name(path_);
  for (const Json& input : record["inputs"]) refuse_to_replace(input["path"].get<std::string>(), path_);
  const std::filesystem::path beside = record_path(path_);
  std::error_code absent;
  const bool unfinished = file_size(partial_path(path_), absent) > 0 && !absent;
  const std::optional<Json> finished_record = read_record(beside);
  const std::optional<Json> unfinished_record = read_record(partial_path(beside));

  if (output.resume && !unfinished && exists(path_, absent)) {
    std::string why = mismatch(finished_record, record);
    if (why.empty() && rows_in(path_) != rows) why = fmt::format("no longer has its {} rows", rows);
    if (why.empty()) return;
    if (!output.force) throw InputError(fmt::format("'{}' {}; give --force to overwrite it", path_.string(), why));
  }
  // The record is committed first, so a crash may have come between the two.
  const std::string why = mismatch(unfinished_record ? unfinished_record : finished_record, record);
  const bool resumes = unfinished && why.empty() && (output.resume || !output.force);
  if (!resumes) refuse_unfinished(path_, output.force, why);
  // An interrupted run has had leave to overwrite.
  check_overwrite(path_, output.force || (resumes && output.resume));

  if (!is_directory(absolute(path_).parent_path(), absent)) {
    throw InputError(fmt::format("cannot write '{}': there is no such folder", path_.string()));
  }
  record_file_.emplace(beside, output.force || finished_record, WholeFile::Partial::kept);
  const std::string text = json_text(record);
  rows_ = open_row_store(path_, record["columns"].get<std::vector<std::string>>(), text);
  // Old rows must go before the new record comes.
  kept_ = rows_->start(resumes);
  if (resumes && unfinished_record) return;
  record_file_->cut_to(0);
  record_file_->write(text);
}

void OutputFiles::commit() {
  rows_->flush();
  record_file_->commit();
  rows_->commit();
}

void OutputFiles::discard() {
  rows_.reset();
  std::filesystem::remove(partial_path(path_));
  record_file_->discard();
}

}  // namespace roofshare
