#include "experiments/beside_library.hpp"

#include <dlfcn.h>

namespace roofshare {

std::filesystem::path beside_library(const char* name) {
  static const char marker = 0;
  Dl_info library{};
  dladdr(&marker, &library);
  return std::filesystem::absolute(library.dli_fname).parent_path() / name;
}

}  // namespace roofshare
