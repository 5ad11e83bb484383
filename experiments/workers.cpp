#include "experiments/workers.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <deque>
#include <system_error>
#include <thread>
#include <utility>

#include "models/interruption.hpp"
#include "traces/text/files.hpp"

#ifdef __linux__
#include <sched.h>
#include <sys/prctl.h>
#endif

namespace roofshare {
namespace {

using Make = std::function<void(std::size_t, std::string&)>;

pid_t (*fork_process)() = fork;

constexpr int pipe_bytes = 1 << 20;
constexpr int beat_ms = 20;

/// Quick pieces travel together, and a slow one travels at once.
class Beat {
 public:
  bool is_due() {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_ < std::chrono::milliseconds(beat_ms)) return false;
    last_ = now;
    return true;
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Goes before each piece in a worker's pipe.
struct Envelope {
  enum Kind : std::size_t { piece, input_error, other_error };

  std::size_t size;
  Kind kind;
};

class WorkerFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A process that makes the pieces of one hand. Its pipe holds it back when it is far ahead.
class Worker {
 public:
  Worker(const Deal& deal, const Make& make, const std::deque<Worker>& others) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0 || (process_ = fork_process()) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start a worker");
    }
    pipe_ = ends[0];
    if (process_ > 0) {
      close(ends[1]);
      return;
    }
    set_checkpoint(nullptr);
    // With no reader left but the parent, a worker whose parent dies gets SIGPIPE and ends too.
    close(pipe_);
    for (const Worker& other : others) close(other.pipe_);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    fcntl(ends[1], F_SETPIPE_SZ, pipe_bytes);
#endif
    try {
      work(ends[1], deal, others.size(), make);
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
    close(pipe_);
  }

  /// Valid until the next call.
  std::string_view receive(const std::function<void()>& settle) {
    Envelope envelope{};
    std::memcpy(&envelope, next_bytes(sizeof envelope, settle).data(), sizeof envelope);
    const std::string_view piece = next_bytes(envelope.size, settle);
    if (envelope.kind == Envelope::input_error) throw InputError(std::string(piece));
    if (envelope.kind == Envelope::other_error) throw WorkerFailure(std::string(piece));
    return piece;
  }

 private:
  static void work(int pipe, const Deal& deal, std::size_t hand, const Make& make) {
    std::string messages;
    std::string piece;
    Beat beat;
    for (std::size_t round = 0, rounds = deal.size_of(hand); round < rounds; ++round) {
      Envelope envelope{};
      try {
        piece.clear();
        make(deal.item(hand, round), piece);
      } catch (const std::exception& error) {
        piece = error.what();
        envelope.kind =
            dynamic_cast<const InputError*>(&error) != nullptr ? Envelope::input_error : Envelope::other_error;
        rounds = 0;
      }
      envelope.size = piece.size();
      messages.append(reinterpret_cast<const char*>(&envelope), sizeof envelope).append(piece);
      if (!beat.is_due() && messages.size() < pipe_bytes / 4 && round + 1 < rounds) continue;
      write_all(pipe, messages, "to the parent process");
      messages.clear();
    }
  }

  std::string_view next_bytes(std::size_t count, const std::function<void()>& settle) {
    while (end_ - begin_ < count) {
      std::copy(received_.data() + begin_, received_.data() + end_, received_.data());
      end_ -= std::exchange(begin_, 0);
      received_.resize(std::max<std::size_t>({received_.size(), count, pipe_bytes / 4}));
      bool settled = !settle;
      for (pollfd ready{pipe_, POLLIN}; checkpoint(), poll(&ready, 1, 2 * beat_ms) <= 0;) {
        if (!std::exchange(settled, true)) settle();
      }
      const ssize_t got = read(pipe_, received_.data() + end_, received_.size() - end_);
      if (got == 0 || (got < 0 && errno != EINTR)) {
        if (settle) settle();
        checkpoint();
        throw std::runtime_error("a worker process died");
      }
      end_ += std::max<ssize_t>(got, 0);
    }
    return {received_.data() + std::exchange(begin_, begin_ + count), count};
  }

  pid_t process_ = 0;
  int pipe_ = -1;
  std::string received_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace

int usable_cores() {
#ifdef __linux__
  if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

std::optional<std::string> make_within_limits(const std::function<std::string()>& make, Seconds time, Bytes memory) {
  const auto limited = [&](std::size_t /*index*/, std::string& piece) {
    const rlimit most{static_cast<rlim_t>(memory.value), static_cast<rlim_t>(memory.value)};
    setrlimit(RLIMIT_DATA, &most);
    std::signal(SIGALRM, SIG_DFL);
    alarm(static_cast<unsigned>(std::ceil(time.value)));
    piece = make();
  };
  Worker worker({1, 1}, limited, {});
  try {
    return std::string(worker.receive({}));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void set_fork(pid_t (*fork)()) { fork_process = fork; }

void make_in_order(std::size_t count, std::size_t jobs, const Make& make,
                   const std::function<void(std::string_view)>& take, const std::function<void()>& settle) {
  const Deal deal{count, std::min(jobs, count)};
  std::deque<Worker> workers;
  while (deal.hands > 1 && workers.size() < deal.hands) workers.emplace_back(deal, make, workers);

  std::string piece;
  Beat beat;
  for (std::size_t index = 0; index < count; ++index) {
    piece.clear();
    if (workers.empty()) make(index, piece);
    try {
      take(workers.empty() ? piece : workers[deal.hand_of(index)].receive(settle));
    } catch (const WorkerFailure&) {
      // Only its text can cross a pipe, so the same piece is made here for the exception itself.
      workers.clear();
      make(index, piece);
      throw;
    }
    checkpoint();
    if (settle && beat.is_due()) settle();
  }
}

}  // namespace roofshare
