#pragma once

#include <string_view>

namespace roofshare {

/// A file that the build has compiled into the library, so that it is there in any directory.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace roofshare
