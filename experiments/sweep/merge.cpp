#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <map>

#include "experiments/sweep/output_files.hpp"
#include "experiments/sweep/record.hpp"

namespace roofshare {
namespace {

struct Shard {
  std::string path;
  std::ifstream file;
  int line = 0;

  /// Empty at the end.
  std::string next_line() {
    std::string text;
    ++line;
    std::getline(file, text);
    if (text.ends_with('\r')) text.pop_back();
    return text;
  }
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(origin_in(path, line), fmt::format("{}; has the file been edited, or cut short?", cause));
  }
};

Json record_of_shard(const std::string& path) {
  const std::optional<Json> record = read_record(record_path(path));
  if (path.ends_with(".partial") || (!std::filesystem::exists(path) && exists(partial_path(path)))) {
    throw InputError(origin_in(path), "this shard is unfinished; run it again with --resume");
  }
  if (!std::ifstream(path)) throw InputError(fmt::format("cannot read '{}'", path));
  if (!record)
    throw InputError(origin_in(path),
                     fmt::format("its record, '{}', is missing or damaged", record_path(path).string()));
  const Json shard = record->value("shard", Json::object());
  const auto is_within = [&shard](const char* key, std::size_t most) {
    return shard.contains(key) && shard[key].is_number_unsigned() && shard[key] >= 1 && shard[key] <= most;
  };
  if (!is_within("of", max_shards) || !is_within("index", shard["of"]) || (*record)["columns"].empty()) {
    throw InputError(origin_in(path), "it is a whole sweep, and no shard");
  }
  return *record;
}

/// By their numbers. `record` becomes that of the first.
std::map<std::size_t, Shard> open_shards(std::span<const std::string> paths, Json& record) {
  std::map<std::size_t, Shard> shards;
  const Json any = record_of_shard(paths.front());
  const std::size_t count = any["shard"]["of"];
  for (const std::string& path : paths) {
    const Json own = record_of_shard(path);
    const std::string differing = own["shard"]["of"] != count ? "the number of shards"
                                  : path == paths.front()     ? ""
                                                              : difference(own, any);
    if (!differing.empty()) {
      throw InputError(origin_in(path),
                       fmt::format("its sweep and that of '{}' differ in {}", paths.front(), differing));
    }
    const std::size_t index = own["shard"]["index"];
    if (shards.contains(index)) {
      throw InputError(origin_in(path), fmt::format("shard {}/{} is also in '{}'", index, count, shards[index].path));
    }
    shards[index] = {path, std::ifstream(path, std::ios::binary)};
    if (index == 1) record = own;
  }
  std::vector<std::string> missing;
  for (std::size_t index = 1; index <= count; ++index) {
    if (!shards.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  if (!missing.empty()) throw InputError(fmt::format("missing: shard {}", fmt::join(missing, ", ")));
  return shards;
}

}  // namespace

SweepTally merge_shards(std::span<const std::string> paths, const SweepOutput& output) {
  // A wildcard also takes in the records.
  std::vector<std::string> files(paths.begin(), paths.end());
  std::erase_if(files,
                [](const std::string& path) { return path.ends_with(".json") || path.ends_with(".json.partial"); });
  if (files.empty()) throw InputError("give the shards' CSV files");
  Json record;
  std::map<std::size_t, Shard> shards = open_shards(files, record);
  const auto titles = record["columns"].get<std::vector<std::string>>();
  const auto status = static_cast<std::size_t>(std::ranges::find(titles, "status") - titles.begin());
  for (auto& [index, shard] : shards) {
    if (shard.next_line() + '\n' != csv_line(titles) || status == titles.size())
      shard.fail("the header is not that of its record");
  }
  record.erase("shard");
  record["columns"].erase(0);

  const Deal deal{record["points"], shards.size()};
  for (const std::string& path : files) refuse_to_replace(path, output.path);
  OutputFiles merged(output, record, deal.items);
  std::size_t illegal = 0;
  RowSplitter split;
  try {
    for (std::size_t point = 0; point < deal.items; ++point) {
      Shard& shard = shards[deal.hand_of(point) + 1];
      const std::string line = shard.next_line();
      const std::span<const std::string> cells = split(line);
      if (shard.file.eof() || cells.size() != titles.size() || cells.front() != std::to_string(point)) {
        shard.fail(fmt::format("point {} is missing", point));
      }
      illegal += cells[status] == "ok" ? 0 : 1;
      if (point >= merged.kept().rows) merged.rows().append(line.substr(line.find(',') + 1) + '\n');
    }
    for (auto& [index, shard] : shards) {
      if (!shard.next_line().empty()) shard.fail("there are more rows than points");
    }
  } catch (const InputError&) {
    if (merged.kept().rows == 0) merged.discard();
    throw;
  }
  merged.commit();
  return {deal.items, illegal};
}

}  // namespace roofshare
