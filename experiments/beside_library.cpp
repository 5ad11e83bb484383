#include "experiments/beside_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace roofshare {

std::filesystem::path beside_library(const char* name) {
  static const char marker = 0;
  Dl_info library{};
  dladdr(&marker, &library);
  return std::filesystem::absolute(library.dli_fname).parent_path() / name;
}

void* module_symbol(const char* module, const char* symbol, const char* package) {
  void* const loaded = dlopen(beside_library(module).c_str(), RTLD_LAZY);
  void* const found = loaded == nullptr ? nullptr : dlsym(loaded, symbol);
  if (found != nullptr) return found;
  throw std::runtime_error(fmt::format("cannot load {}, which needs the package {}: {}", module, package, dlerror()));
}

}  // namespace roofshare
