#pragma once

#include "experiments/cli/command.hpp"
#include "traces/profiles/selection.hpp"

// What `inspect` and `import` share.
namespace roofshare::cli {

/// --metrics, --gpu, --range and --iteration.
void declare_profile_options(options::options_description& description);

/// The operand, a file or a bundled program, with any metrics joined.
Profile named_profile(const Call& call, Notes& notes);

/// With neither --range nor --iteration, it takes every event.
Selection named_selection(const Call& call);

}  // namespace roofshare::cli
