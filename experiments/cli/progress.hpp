#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <optional>

#include "experiments/workers.hpp"

namespace roofshare::cli {

/// "[#####     ] 25%  250/1000  1:30 left", where `rate` is in items a second.
inline std::string progress_line(std::size_t done, std::size_t total, double rate) {
  constexpr std::size_t width = 30;
  const auto left = rate > 0 ? std::llround(static_cast<double>(total - done) / rate) : 0;
  const std::string minutes =
      left < 3600 ? fmt::to_string(left / 60) : fmt::format("{}:{:02}", left / 3600, left / 60 % 60);
  return fmt::format("[{:<{}}] {:3}%  {}/{}{}", std::string(width * done / total, '#'), width, 100 * done / total, done,
                     total, rate > 0 ? fmt::format("  {}:{:02} left", minutes, left % 60) : "");
}

/// Draws on a terminal only, and leaves nothing behind.
class ProgressBar {
 public:
  explicit ProgressBar(std::ostream& err) : on_terminal_(&err == &std::cerr && isatty(STDERR_FILENO) != 0) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (first_done_) std::cerr << "\r\033[K";
  }

  void operator()(std::size_t done, std::size_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (!on_terminal_ || total == 0 || now - drawn_ < std::chrono::milliseconds(200)) return;
    // The rate counts from here, as a resumed sweep starts part of the way along.
    if (!first_done_) std::tie(first_done_, start_) = std::pair(done, now);
    const double rate = static_cast<double>(done - *first_done_) / std::chrono::duration<double>(now - start_).count();
    std::cerr << '\r' + progress_line(done, total, rate) + "\033[K" << std::flush;
    drawn_ = now;
  }

 private:
  bool on_terminal_;
  std::optional<std::size_t> first_done_;
  std::chrono::steady_clock::time_point drawn_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point start_;
};

}  // namespace roofshare::cli
