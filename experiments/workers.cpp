#include "experiments/workers.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <list>
#include <span>
#include <system_error>

#include "traces/text/files.hpp"

namespace roofshare {
namespace {

using Make = std::function<void(std::size_t, std::string&)>;

/// Goes before each piece in a worker's pipe.
struct Envelope {
  enum Kind : std::size_t { piece, input_error, other_error };

  std::size_t size;
  Kind kind;
};

/// A process that makes every `stride`th piece. Its pipe holds it back when it is far ahead.
class Worker {
 public:
  Worker(std::size_t first, std::size_t stride, std::size_t count, const Make& make, const std::list<Worker>& others) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0 || (process_ = fork()) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot start a worker");
    }
    pipe_ = ends[0];
    if (process_ > 0) {
      close(ends[1]);
      return;
    }
    // With no reader left but the parent, a worker whose parent dies gets SIGPIPE and ends too.
    close(pipe_);
    for (const Worker& other : others) close(other.pipe_);
#ifdef F_SETPIPE_SZ
    fcntl(ends[1], F_SETPIPE_SZ, 1 << 20);
#endif
    try {
      for (std::size_t index = first; index < count; index += stride) send(ends[1], index, make);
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

  void receive(std::string& piece) const {
    Envelope envelope{};
    read_all(std::as_writable_bytes(std::span(&envelope, 1)));
    piece.resize(envelope.size);
    read_all(std::as_writable_bytes(std::span(piece)));
    if (envelope.kind == Envelope::input_error) throw InputError(piece);
    if (envelope.kind == Envelope::other_error) throw std::runtime_error(piece);
  }

 private:
  static void send(int pipe, std::size_t index, const Make& make) {
    std::string message(sizeof(Envelope), '\0');
    Envelope envelope{};
    try {
      make(index, message);
    } catch (const std::exception& error) {
      message.replace(sizeof(Envelope), std::string::npos, error.what());
      envelope.kind =
          dynamic_cast<const InputError*>(&error) != nullptr ? Envelope::input_error : Envelope::other_error;
    }
    envelope.size = message.size() - sizeof(Envelope);
    std::memcpy(message.data(), &envelope, sizeof(Envelope));
    write_all(pipe, message, "to the parent process");
  }

  void read_all(std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t got = read(pipe_, bytes.data(), bytes.size());
      if (got == 0 || (got < 0 && errno != EINTR)) throw std::runtime_error("a worker process died");
      bytes = bytes.subspan(std::max<ssize_t>(got, 0));
    }
  }

  pid_t process_ = 0;
  int pipe_ = -1;
};

}  // namespace

void make_in_order(std::size_t count, std::size_t jobs, const Make& make,
                   const std::function<void(std::string_view)>& take) {
  jobs = std::min(jobs, count);
  std::list<Worker> workers;
  for (std::size_t first = 0; jobs > 1 && first < jobs; ++first) {
    workers.emplace_back(first, jobs, count, make, workers);
  }

  std::string piece;
  for (std::size_t index = 0; index < count; ++index) {
    piece.clear();
    if (workers.empty()) {
      make(index, piece);
    } else {
      workers.front().receive(piece);
      workers.splice(workers.end(), workers, workers.begin());
    }
    take(piece);
  }
}

}  // namespace roofshare
