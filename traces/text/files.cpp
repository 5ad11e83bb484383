#include "traces/text/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <system_error>
#include <utility>

namespace roofshare {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

thread_local FilesRead* listening = nullptr;
thread_local const StandIns::Paths* stand_ins = nullptr;
std::optional<std::filesystem::path> confined_to;

}  // namespace

WholeFile::WholeFile(std::filesystem::path path, bool overwrite, Partial partial)
    : path_(std::move(path)), partial_(partial_path(path_)) {
  check_overwrite(path_, overwrite);
  descriptor_ = open(partial_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw InputError(fmt::format("cannot write '{}': {}", partial_.string(), last_error()));
  if (lockf(descriptor_, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES)) {
    close(descriptor_);
    throw InputError(fmt::format("another process is writing '{}'", partial_.string()));
  }
  if (partial == Partial::emptied) cut_to(0);
  used_ = file_size(partial_) > 0;
}

void WholeFile::cut_to(std::uintmax_t bytes) { std::filesystem::resize_file(partial_, bytes); }

WholeFile::~WholeFile() {
  // Rows that were written may be of use; an empty file is only litter.
  if (!used_) unlink(partial_.c_str());
  close(descriptor_);
}

void WholeFile::write(std::string_view text) {
  used_ = true;
  write_all(descriptor_, text, partial_.string());
#ifdef __linux__
  // The disk then works while the rest is computed, and `commit` has little to wait for.
  constexpr std::size_t batch_bytes = 32 << 20;
  if ((unsent_bytes_ += text.size()) < batch_bytes) return;
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
  unsent_bytes_ = 0;
#endif
}

void WholeFile::commit() {
  used_ = true;
  if (fsync(descriptor_) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + partial_.string());
  }
  std::filesystem::rename(partial_, path_);
}

void check_overwrite(const std::filesystem::path& path, bool overwrite) {
  std::error_code unreadable;
  if (const auto status = std::filesystem::status(path, unreadable); exists(status)) {
    if (!is_regular_file(status)) throw InputError(fmt::format("'{}' is not a regular file", path.string()));
    if (!overwrite) throw InputError(fmt::format("'{}' exists; give --force to overwrite it", path.string()));
  }
}

void refuse_unfinished(const std::filesystem::path& path, bool overwrite, std::string_view what_it_holds) {
  std::error_code absent;
  if (overwrite || file_size(partial_path(path), absent) == 0 || absent) return;
  throw InputError(
      fmt::format("'{}' {}; move it, or give --force to start again", partial_path(path).string(), what_it_holds));
}

FilesRead::FilesRead() : outer_(std::exchange(listening, this)) {}
FilesRead::~FilesRead() { listening = outer_; }

void FilesRead::add(const std::filesystem::path& path) {
  for (FilesRead* list = listening; list != nullptr; list = list->outer_) {
    if (std::ranges::count(list->paths, path) == 0) list->paths.push_back(path);
  }
}

StandIns::StandIns(const Paths& paths) : outer_(std::exchange(stand_ins, &paths)) {}
StandIns::~StandIns() { stand_ins = outer_; }

void confine_inputs(const std::filesystem::path& folder) { confined_to = folder.empty() ? folder : canonical(folder); }

std::filesystem::path located(const std::filesystem::path& path) {
  if (confined_to) {
    std::error_code unreadable;
    // What does not exist may hide a link behind a "..", so it is resolved again.
    std::filesystem::path real = weakly_canonical(weakly_canonical(absolute(path), unreadable), unreadable);
    if (confined_to->empty() || std::ranges::mismatch(*confined_to, real).in1 != confined_to->end())
      throw InputError(fmt::format("'{}' is outside the scenario's folder, so it is not read here", path.string()));
    return real;
  }
  if (stand_ins == nullptr) return path;
  const auto found = stand_ins->find(path.native());
  return found == stand_ins->end() ? path : std::filesystem::path(found->second);
}

void write_all(int descriptor, std::string_view bytes, const std::string& what) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot write " + what);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

}  // namespace roofshare
