#pragma once

#include "traces/results/json.hpp"
#include "traces/scenario/reader.hpp"

// A scenario document, written out.
namespace roofshare {

/// With `change` applied to each path that it holds, as seen from the working directory.
NodePtr with_paths(const NodePtr& root,
                   const std::function<std::filesystem::path(const std::filesystem::path&)>& change);

/// Every scalar is a string, as it was written.
Json json_of(const Node& node);

/// On one line, as --set takes it.
std::string value_text(const Node& node);

/// An edit of the reader's document, as a file in `folder` that gives the same scenario by itself.
std::string scenario_file_text(ScenarioReader& reader, const NodePtr& root, const std::filesystem::path& folder);

}  // namespace roofshare
