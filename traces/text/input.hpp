#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "models/input_error.hpp"

struct gzFile_s;

namespace roofshare {

/// A UTF-8 file or pipe, plain or gzip, read once and a block at a time. Every view lasts until the next call. Every
/// call throws an InputError if the file cannot be read, is over its limit, or is not text.
class Input {
 public:
  /// `max_bytes` counts after decompression. A file that cannot be opened is reported at `named_at`.
  Input(const std::filesystem::path& path, std::size_t max_bytes, const Origin& named_at = {});

  /// The first block, which may be binary, less any byte-order mark. Call it before anything is read.
  [[nodiscard]] std::string_view head() const { return std::string_view(buffer_).substr(position_); }

  /// Empty at the end.
  std::string_view next_block();
  /// With its line end: LF, CRLF or CR. Empty at the end.
  std::string_view next_line();
  /// `max_bytes` lowers the limit, for a file that must be held whole.
  std::string rest(std::size_t max_bytes = SIZE_MAX);

  /// Keeps all that is read from here on, until `forget` or `rewind`.
  void remember() { kept_from_ = position_; }
  void forget() { kept_from_.reset(); }
  void rewind();

  [[nodiscard]] const Origin& origin() const { return origin_; }

 private:
  bool fill();
  void check_text();

  Origin origin_;
  Origin named_at_;
  std::size_t max_bytes_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::optional<std::size_t> kept_from_;
  std::size_t bytes_read_ = 0;
  bool binary_ = false;
};

}  // namespace roofshare
