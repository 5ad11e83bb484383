#pragma once

#include <filesystem>

namespace roofshare {

/// The path of a part of Roofshare that is built and installed in the library's folder.
std::filesystem::path beside_library(const char* name);

/// Loads a module from there. Throws if it cannot, and names the Debian `package` that the module needs.
void* module_symbol(const char* module, const char* symbol, const char* package);

template <class Function>
Function* module_function(const char* module, const char* symbol, const char* package) {
  return reinterpret_cast<Function*>(module_symbol(module, symbol, package));
}

}  // namespace roofshare
