#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "models/input_error.hpp"

namespace roofshare {

/// An output file that appears whole or not at all: it is `NAME.partial` until `commit`.
class WholeFile {
 public:
  /// Throws an InputError if the file exists and `overwrite` is off, or if it cannot be made.
  WholeFile(std::filesystem::path path, bool overwrite);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  void write(std::string_view text);
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path partial_;
  int descriptor_ = -1;
  bool used_ = false;
};

/// Writes all of `bytes` to a file descriptor, or throws a std::system_error that names `what`.
void write_all(int descriptor, std::string_view bytes, const std::string& what);

}  // namespace roofshare
