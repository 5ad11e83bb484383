#include "models/interruption.hpp"

namespace roofshare {
namespace {

void (*host_check)() = nullptr;

}  // namespace

void set_checkpoint(void (*check)()) { host_check = check; }

void checkpoint() {
  if (host_check != nullptr) host_check();
}

}  // namespace roofshare
