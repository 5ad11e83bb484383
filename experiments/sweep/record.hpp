#pragma once

#include <filesystem>

#include "traces/results/json.hpp"
#include "traces/scenario/settings.hpp"

// The record of a sweep: a JSON file beside its rows, with all that decides them.
namespace roofshare {

Json make_record(const ScenarioDocument& document, const Node& plan, std::span<const std::filesystem::path> inputs,
                 const std::vector<std::string>& titles, std::size_t points);

inline std::filesystem::path record_path(const std::filesystem::path& output) { return output.string() + ".json"; }

/// Null if there is no such file, or it is no record. Throws an InputError if it is of a later format.
std::optional<Json> read_record(const std::filesystem::path& path);

/// In what the sweeps of two records differ, such as "the scenario". Empty if they give the same rows. Where their
/// files lie is of no account, nor is the shard.
std::string difference(const Json& one, const Json& other);

}  // namespace roofshare
