#include "experiments/sweep/record.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <fstream>

#include "models/words.hpp"
#include "sim/policy.hpp"
#include "traces/scenario/writer.hpp"
#include "traces/text/files.hpp"

namespace roofshare {
namespace {

constexpr int format_version = 1;
constexpr std::size_t max_record_bytes = std::size_t{256} << 20;

uLong checksum(std::string_view bytes, uLong so_far = 0) {
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_word = [text](std::size_t place) {
    return place < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[place])) != 0 || holds("-_", text.substr(place, 1)));
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + word.size())) return true;
  }
  return false;
}

/// Null for a pipe, which cannot be read again.
Json checksum_of_file(const std::filesystem::path& path) {
  if (!is_regular_file(path)) return {};
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 16, '\0');
  uLong sum = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    sum = checksum(std::string_view(block).substr(0, file.gcount()), sum);
  return sum;
}

}  // namespace

Json make_record(const ScenarioDocument& document, const Node& plan, std::span<const std::filesystem::path> inputs,
                 const std::vector<std::string>& titles, std::size_t points) {
  const NodePtr root = without_studies(document.root);
  // The device as written is the one that measurements belong to, and a setting outlasts the axis that it is within.
  Node portable = *root;
  const NodePtr& home = document.written->find("device");
  if (home) portable.set("home", mapping_node({{"device", home}}, {}));
  std::string text = value_text(*with_paths(std::make_shared<const Node>(portable), &std::filesystem::path::filename));
  for (const Setting& setting : document.settings) text += setting.key.text() + ' ';

  const NodePtr& seed = root->find("seed");
  Json record{{"roofshare_sweep", format_version},
              {"version", ROOFSHARE_VERSION},
              {"seed", seed ? Value{*seed, "seed"}.integer(0, std::numeric_limits<std::int64_t>::max() / 2) : 1},
              {"points", points},
              {"sweep", json_of(plan)},
              {"scenario", json_of(*with_paths(root, whole_path))},
              {"device_as_written", home ? json_of(*home) : Json()},
              {"scenario_crc32", checksum(text)},
              {"inputs", Json::array()},
              {"columns", titles}};
  const std::string words = lower(text + value_text(plan));
  for (const PolicyInfo& policy : policies()) {
    if (!policy.revision.empty() && has_word(words, policy.name))
      record["policy_revisions"][std::string(policy.name)] = policy.revision;
  }
  for (const std::filesystem::path& path : inputs) {
    record["inputs"].push_back({{"path", whole_path(path).string()}, {"crc32", checksum_of_file(located(path))}});
  }
  // As it will be read back, with any bytes that are not UTF-8 replaced.
  return Json::parse(json_text(record));
}

std::optional<Json> read_record(const std::filesystem::path& path) {
  constexpr int max_depth = 64;
  std::error_code absent;
  if (file_size(path, absent) > max_record_bytes) return std::nullopt;
  const Json record = Json::parse(
      std::ifstream(path), [](int depth, auto, const auto&) { return depth < max_depth; }, false);
  if (!record.is_object() || !record.contains("roofshare_sweep")) return std::nullopt;
  if (record["roofshare_sweep"] != format_version)
    throw InputError(origin_in(path), "it is of a later release of Roofshare");
  const auto has = [&record](const char* key, bool (Json::*is_right)() const noexcept) {
    return record.contains(key) && (record[key].*is_right)();
  };
  const auto is_input = [](const Json& input) {
    return input.contains("path") && input["path"].is_string() && input.contains("crc32");
  };
  const bool whole = has("points", &Json::is_number_unsigned) && has("columns", &Json::is_array) &&
                     has("inputs", &Json::is_array) &&
                     std::all_of(record["columns"].begin(), record["columns"].end(), std::mem_fn(&Json::is_string)) &&
                     std::all_of(record["inputs"].begin(), record["inputs"].end(), is_input);
  return whole ? std::optional(record) : std::nullopt;
}

std::string difference(const Json& one, const Json& other) {
  const auto differs = [&](const char* key) { return one.value(key, Json()) != other.value(key, Json()); };
  if (differs("version")) return "the version of Roofshare";
  if (differs("sweep")) return "the axes or the options";
  if (differs("policy_revisions")) return "the code of the policy";
  if (differs("scenario_crc32") || differs("columns") || one["inputs"].size() != other["inputs"].size())
    return "the scenario";
  for (std::size_t i = 0; i < one["inputs"].size(); ++i) {
    const Json& input = one["inputs"][i];
    if (input["crc32"].is_null())
      return fmt::format("{}, which is a pipe, and cannot be checked", input["path"].dump());
    if (input["crc32"] != other["inputs"][i]["crc32"]) return "the contents of " + input["path"].dump();
  }
  return "";
}

}  // namespace roofshare
