#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "models/random.hpp"
#include "models/units.hpp"

namespace roofshare {

using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// Those that this process may run on, which on a cluster are not all of the machine's.
int usable_cores();

/// Deals items to hands, one each in every round. Each round starts at a hand that is as good as random, so that no
/// hand gets all the costly items of a pattern that repeats. Stored shards are merged by this rule: it must not change.
struct Deal {
  std::size_t items;
  std::size_t hands;

  [[nodiscard]] std::size_t hand_of(std::size_t item) const { return (item + start_of(item / hands)) % hands; }
  [[nodiscard]] std::size_t item(std::size_t hand, std::size_t round) const {
    return round * hands + (hand + hands - start_of(round)) % hands;
  }
  [[nodiscard]] std::size_t size_of(std::size_t hand) const {
    return items / hands + (item(hand, items / hands) < items ? 1 : 0);
  }

 private:
  [[nodiscard]] std::size_t start_of(std::size_t round) const { return round == 0 ? 0 : RandomBits(round)() % hands; }
};

/// Makes pieces 0 to `count` - 1 in `jobs` processes, forked once, and hands them to `take` in order. SimGrid allows
/// one engine in a process, so threads would not help. With one job, nothing is forked.
///
/// `make` appends a piece to its second argument. If it throws or a worker dies, so does this, with no worker left.
/// The exception keeps its type. `settle` is called every few hundredths of a second while pieces come, and before a
/// wait.
void make_in_order(std::size_t count, std::size_t jobs, const std::function<void(std::size_t, std::string&)>& make,
                   const std::function<void(std::string_view)>& take, const std::function<void()>& settle = {});

/// Makes one piece in a process of its own. Null if that takes more time or memory, or fails in any way.
std::optional<std::string> make_within_limits(const std::function<std::string()>& make, Seconds time, Bytes memory);

/// For a program that must do something around each fork, as Python must. Call it before all else.
void set_fork(pid_t (*fork)());

}  // namespace roofshare
