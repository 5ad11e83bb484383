#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "traces/text/input.hpp"

namespace roofshare {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// A YAML value that never changes. An edited document shares all that is untouched with the original, so a reader
/// can tell by address what it has read before.
struct Node {
  enum class Kind { scalar, sequence, mapping };
  struct Entry {
    std::string key;  ///< In lower case. Empty in a sequence.
    NodePtr value;
  };

  Kind kind = Kind::scalar;
  std::string text{};  ///< Empty for YAML's null.
  std::vector<Entry> entries{};
  Origin origin{};
  bool in_file = false;  ///< Its paths are relative to that file, and not to the working directory.

  /// Null if this is no mapping, or lacks the key.
  [[nodiscard]] const NodePtr& find(std::string_view key) const;
  void set(std::string_view key, NodePtr value);
};

NodePtr scalar_node(std::string text, const Origin& origin);
NodePtr mapping_node(std::vector<Node::Entry> entries, const Origin& origin);

inline constexpr std::size_t max_document_bytes = std::size_t{16} << 20;

NodePtr load_document(const std::filesystem::path& path, const Origin& named_at = {});
/// As if it had been read from that file.
NodePtr parse_document(std::string text, const Origin& file);

using ItemReader = std::function<void(std::string_view list, const Node& item)>;
/// For a mapping with long lists. Their items go to `read_item` as they are parsed, and the lists come back empty.
NodePtr parse_lists_by_item(std::string text, const Origin& source, const ItemReader& read_item);

/// A value from the command line: a scalar, or YAML in braces or brackets.
NodePtr parse_value(std::string_view text, const Origin& origin);

}  // namespace roofshare
