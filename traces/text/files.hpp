#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "models/input_error.hpp"

namespace roofshare {

/// An output file that appears whole or not at all: it is `NAME.partial` until `commit`.
class WholeFile {
 public:
  enum class Partial { emptied, kept };

  /// Throws an InputError if the file exists and `overwrite` is off, or if it cannot be made.
  WholeFile(std::filesystem::path path, bool overwrite, Partial partial = Partial::emptied);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  void write(std::string_view text);
  /// Goes on after this many bytes of the partial file.
  void cut_to(std::uintmax_t bytes);
  void commit();
  /// What was written is of no use, so the partial file goes with this object.
  void discard() { used_ = false; }

 private:
  std::filesystem::path path_;
  std::filesystem::path partial_;
  int descriptor_ = -1;
  bool used_ = false;
  std::size_t unsent_bytes_ = 0;
};

inline std::filesystem::path partial_path(const std::filesystem::path& path) { return path.string() + ".partial"; }

/// Throws an InputError if the file exists and `overwrite` is off, or if it is no regular file.
void check_overwrite(const std::filesystem::path& path, bool overwrite);

/// Throws an InputError if an earlier run has left something in the partial file, and `overwrite` is off.
void refuse_unfinished(const std::filesystem::path& path, bool overwrite, std::string_view what_it_holds);

/// Lists the files that this thread opens as input while the object lives, each once.
class FilesRead {
 public:
  FilesRead();
  FilesRead(const FilesRead&) = delete;
  FilesRead& operator=(const FilesRead&) = delete;
  ~FilesRead();

  static void add(const std::filesystem::path& path);

  std::vector<std::filesystem::path> paths;

 private:
  FilesRead* outer_;
};

/// While it lives, this thread reads each of these inputs from another place, and still calls it by its own name. That
/// is how a scenario's files go with it to another folder or machine.
class StandIns {
 public:
  using Paths = std::map<std::string, std::string>;

  explicit StandIns(const Paths& paths);
  StandIns(const StandIns&) = delete;
  StandIns& operator=(const StandIns&) = delete;
  ~StandIns();

 private:
  const Paths* outer_;
};

/// From now on, this process reads only inputs that lie within that folder, once links are followed; if it is empty,
/// none.
void confine_inputs(const std::filesystem::path& folder);

/// Where an input is read from. Throws an InputError if it may not be.
std::filesystem::path located(const std::filesystem::path& path);

/// The same, from the root.
inline std::filesystem::path whole_path(const std::filesystem::path& path) {
  return absolute(located(path)).lexically_normal();
}

/// Writes all of `bytes` to a file descriptor, or throws a std::system_error that names `what`.
void write_all(int descriptor, std::string_view bytes, const std::string& what);

}  // namespace roofshare
