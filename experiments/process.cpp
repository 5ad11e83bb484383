#include "experiments/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <optional>
#include <utility>

#include "models/input_error.hpp"
#include "models/interruption.hpp"
#include "models/words.hpp"
#include "traces/text/numbers.hpp"
#include "traces/text/quantity.hpp"

namespace roofshare {
namespace {

constexpr std::size_t kept_bytes = 64 << 10;

/// The end of what is written to a pipe.
class Capture {
 public:
  Capture() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    fcntl(ends_[0], F_SETFL, O_NONBLOCK);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    for (const int end : ends_) close(end);
  }

  [[nodiscard]] int source() const { return ends_[0]; }
  [[nodiscard]] int sink() const { return ends_[1]; }

  /// Takes as much as the pipe can hold.
  void read_on() {
    const ssize_t count = read(source(), block_.data(), block_.size());
    if (count > 0) text.append(block_.data(), count);
    if (text.size() > 2 * kept_bytes) text.erase(0, text.size() - kept_bytes);
  }

  std::string text;

 private:
  std::array<int, 2> ends_{};
  std::vector<char> block_ = std::vector<char>(1 << 20);
};

/// The child has a session of its own, which a terminal's Ctrl-C does not reach.
class SignalRelay {
 public:
  SignalRelay() {
    for (std::size_t i = 0; i < signals.size(); ++i) {
      struct sigaction note {};
      note.sa_handler = [](int signal) { caught = signal; };
      sigaction(signals[i], nullptr, &before_[i]);
      if (before_[i].sa_handler != SIG_IGN) sigaction(signals[i], &note, nullptr);
    }
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &before_[i], nullptr);
    if (const int signal = caught.exchange(0); signal != 0) raise(signal);
  }

  static inline std::atomic<int> caught = 0;

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  std::array<struct sigaction, signals.size()> before_{};
};

pid_t start(std::vector<std::string> arguments, const Capture& output, const Capture& errors) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output.sink(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors.sink(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers.front(), &files, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    const std::string& program = arguments.front();
    const std::string_view hint = error != ENOENT       ? ""
                                  : holds(program, "=") ? "; to set a variable, start with env"
                                  : holds(program, "/") && access(program.c_str(), F_OK) == 0
                                      ? "; check its #! line, and its line ends"
                                      : "";
    throw InputError(fmt::format("cannot run '{:.200}': {}{}", program, std::strerror(error), hint));
  }
  return child;
}

/// It stays a zombie, so that its number cannot go to another before its group is killed.
bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/// Some programs, such as `timeout`, leave the process group, but only a daemon leaves the session.
void kill_all_of(pid_t leader) {
  kill(-leader, SIGKILL);
  std::error_code no_list;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", no_list)) {
    const auto process = static_cast<pid_t>(plain_count(entry.path().filename().string()).value_or(0));
    if (process > 0 && getsid(process) == leader) kill(process, SIGKILL);
  }
}

}  // namespace

std::string_view last_line(std::string_view text) {
  text = trimmed(text);
  return trimmed(text.substr(text.find_last_of("\r\n") + 1));
}

ProcessResult run_process(const std::vector<std::string>& arguments, Seconds timeout) {
  const auto began = std::chrono::steady_clock::now();
  const auto elapsed = [began] {
    return Seconds{std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count()};
  };
  Capture output;
  Capture errors;
  std::optional<SignalRelay> relay(std::in_place);
  const pid_t child = start(arguments, output, errors);
  bool ended = false;
  while (!ended && elapsed() < timeout && SignalRelay::caught == 0) {
    // Its end is seen within a hundredth of its time, and a long trial is hardly disturbed.
    const int wait_ms = static_cast<int>(std::clamp(elapsed().value * 10, 1.0, 100.0));
    std::array pipes{pollfd{output.source(), POLLIN}, pollfd{errors.source(), POLLIN}};
    poll(pipes.data(), pipes.size(), wait_ms);
    ended = has_ended(child);
    output.read_on();
    errors.read_on();
  }
  kill_all_of(child);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  relay.reset();
  checkpoint();

  ProcessResult result{{}, std::move(output.text), std::move(errors.text), elapsed()};
  if (WIFEXITED(status)) result.exit_status = WEXITSTATUS(status);
  if (!ended) {
    result.failure = fmt::format("timed out after {}", format_time(timeout));
  } else if (status != 0) {
    const std::string_view words = last_line(trimmed(result.errors).empty() ? result.output : result.errors);
    result.failure = fmt::format("{}{}{:.160}",
                                 result.exit_status > 0 ? fmt::format("exit status {}", result.exit_status)
                                                        : fmt::format("crashed ({})", strsignal(WTERMSIG(status))),
                                 words.empty() ? "" : ": ", words);
  }
  return result;
}

}  // namespace roofshare
