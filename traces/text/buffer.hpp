#pragma once

#include <fmt/format.h>

#include <functional>
#include <string_view>

namespace roofshare {

/// Gathers text, and hands it on in large pieces, so that a long output is never held whole.
class OutputBuffer {
 public:
  explicit OutputBuffer(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(fmt::appender(text_), format, std::forward<Arguments>(arguments)...);
    flush_if_full();
  }
  void append(std::initializer_list<std::string_view> pieces) {
    for (const std::string_view piece : pieces) {
      const std::size_t size = text_.size();
      text_.resize(size + piece.size());
      std::copy(piece.begin(), piece.end(), text_.data() + size);
    }
    flush_if_full();
  }

  /// Call it at the end.
  void flush() {
    write_({text_.data(), text_.size()});
    text_.clear();
  }

 private:
  void flush_if_full() {
    constexpr std::size_t piece_bytes = 1 << 18;
    if (text_.size() >= piece_bytes) flush();
  }

  std::function<void(std::string_view)> write_;
  fmt::memory_buffer text_;
};

}  // namespace roofshare
