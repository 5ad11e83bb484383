#pragma once

#include <filesystem>

namespace roofshare {

/// The path of a part of Roofshare that is built and installed in the library's folder.
std::filesystem::path beside_library(const char* name);

}  // namespace roofshare
