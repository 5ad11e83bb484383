// The format is that of `process_cache` and `store_cache` in Kernel Tuner's util.py.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include "models/words.hpp"
#include "traces/shapes/shape_table.hpp"

namespace roofshare {
namespace {

using JsonValue = rapidjson::Value;

constexpr std::array<std::string_view, 3> side_names{"block_size_x", "block_size_y", "block_size_z"};
/// What old versions wrote as the time of a failure.
constexpr double failed_time = 1e20;

/// Null if there is none.
const JsonValue& member(const JsonValue& object, const std::string& key) {
  static const JsonValue none;
  return object.IsObject() && object.HasMember(key.c_str()) ? object[key.c_str()] : none;
}

std::string text_of(const JsonValue& value) {
  if (value.IsString()) return value.GetString();
  if (value.IsBool()) return value.GetBool() ? "true" : "false";
  return value.IsNumber() ? fmt::format("{}", value.GetDouble()) : "";
}

void parse(Input& input, rapidjson::Document& document) {
  std::string text = input.rest();
  // Kernel Tuner leaves the file open, after a comma, until it has finished.
  if (trimmed(text).ends_with(',')) text.replace(text.rfind(','), 1, "}}");
  document.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag | rapidjson::kParseFullPrecisionFlag>(
      text.c_str());
  if (!document.HasParseError()) return;
  const auto offset = static_cast<std::ptrdiff_t>(document.GetErrorOffset());
  throw InputError({input.origin().source, 1 + static_cast<int>(std::count(text.begin(), text.begin() + offset, '\n'))},
                   offset == std::ssize(text) ? "the JSON ends too soon; is the file cut short?"
                                              : fmt::format("this is not valid JSON: {}",
                                                            rapidjson::GetParseError_En(document.GetParseError())));
}

ShapeRecord read_entry(const JsonValue& entry, const std::array<std::string, 3>& side_keys) {
  ShapeRecord record;
  for (int axis = 0; axis < 3; ++axis) {
    if (side_keys[axis].empty()) continue;
    const JsonValue& side = member(entry, side_keys[axis]);
    const double threads = side.IsNumber() ? side.GetDouble() : 0;
    if (threads < 1 || threads > max_side || threads != std::floor(threads)) {
      throw InputError(fmt::format("'{}' is not a whole number of at least 1", side_keys[axis]));
    }
    record.candidate.block[axis] = static_cast<std::int64_t>(threads);
  }
  const JsonValue& time = member(entry, "time");
  record.failure = text_of(member(entry, "__error__"));
  if (time.IsString()) record.failure = time.GetString();
  if (record.failure.empty() && time.IsNumber() && time.GetDouble() < failed_time) {
    record.time = Seconds{time.GetDouble() / 1e3};
  }
  if (!record.time && record.failure.empty()) record.failure = "no time is recorded";
  return record;
}

}  // namespace

ShapeTable read_kernel_tuner_cache(Input& input) {
  rapidjson::Document document;
  parse(input, document);
  const JsonValue& keys = member(document, "tune_params_keys");
  const JsonValue& cache = member(document, "cache");
  if (!keys.IsArray() || !cache.IsObject()) {
    throw InputError(input.origin(), "this JSON is no cache of Kernel Tuner: it lacks 'tune_params_keys' or 'cache'");
  }
  ShapeTable table{
      .file = input.origin(), .device_name = text_of(member(document, "device_name")), .holds_variants = true};
  std::array<std::string, 3> side_keys;
  for (const JsonValue& key : keys.GetArray()) {
    const auto side = std::ranges::find(side_names, lower(text_of(key)));
    (side == side_names.end() ? table.label_titles.emplace_back() : side_keys[side - side_names.begin()]) =
        text_of(key);
  }
  if (side_keys[0].empty()) {
    throw InputError(table.file, fmt::format("the cache has no parameter 'block_size_x', only: {:.200}",
                                             fmt::format("{}", fmt::join(table.label_titles, ", "))));
  }
  for (const auto& [name, entry] : cache.GetObject()) {
    try {
      const ShapeRecord record = read_entry(entry, side_keys);
      // It breaks the user's restrictions, so it was never a candidate.
      if (record.failure == "InvalidConfig" || (!record.time && volume(record.candidate.block) > max_block_threads))
        continue;
      check_record(record);
      ShapeTable::Row& row = table.rows.emplace_back(ShapeTable::Row{record});
      for (const std::string& title : table.label_titles) row.labels.push_back(text_of(member(entry, title)));
    } catch (const InputError& error) {
      throw InputError(table.file, fmt::format("entry '{:.60}': {}", name.GetString(), error.what()));
    }
  }
  return table;
}

}  // namespace roofshare
