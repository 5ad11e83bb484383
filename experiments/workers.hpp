#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace roofshare {

/// Makes pieces 0 to `count` - 1 in `jobs` processes, forked once, and hands them to `take` in order. SimGrid allows
/// one engine in a process, so threads would not help. With one job, nothing is forked.
///
/// `make` appends a piece to its second argument. If it throws or a worker dies, so does this, with no worker left.
/// An InputError stays one.
void make_in_order(std::size_t count, std::size_t jobs, const std::function<void(std::size_t, std::string&)>& make,
                   const std::function<void(std::string_view)>& take);

}  // namespace roofshare
