#pragma once

// A program that embeds the library, such as Python, can stop a long call by throwing from a function of its own.
namespace roofshare {

/// Set it before any other call. It is called often, so it must be quick.
void set_checkpoint(void (*check)());

/// Every loop that can last passes through here. It may throw anything.
void checkpoint();

}  // namespace roofshare
