#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace roofshare {

/// The `roofshare` command, given its arguments. Returns 0 when done, 2 for bad input or usage, 1 for anything else.
/// `program` is what starts the command again, if that is not this executable.
int run_cli(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err,
            const std::vector<std::string>& program = {});

}  // namespace roofshare
