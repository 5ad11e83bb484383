#pragma once

#include <span>

#include "traces/measurements/measurement.hpp"
#include "traces/text/table.hpp"

// The layouts that `read_measurements` chooses among, and what they share.
namespace roofshare {

/// Returns false if the file has no header of that layout.
bool read_own_measurements(const std::filesystem::path& file, Measurements& into);

/// Returns false if the folder holds none of the public data sets.
bool read_public_measurements(const std::filesystem::path& folder, Measurements& into);

/// A number with its unit, as a scenario would write it.
NodePtr quantity_node(double value, Dimension dimension, const Origin& origin);

inline NodePtr list_node(NodePtr item, const Origin& origin) {
  return std::make_shared<const Node>(
      Node{.kind = Node::Kind::sequence, .entries = {{"", std::move(item)}}, .origin = origin});
}

/// A cell that is empty or above zero. A count may have a fraction.
std::optional<double> positive_cell(Table& table, const Column* column, Dimension dimension);

}  // namespace roofshare
