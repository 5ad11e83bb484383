#pragma once

#include <functional>
#include <string>

namespace roofshare {

/// One page on loopback, and one thing that the page may ask.
struct Site {
  int port = 0;  ///< Zero for any that is free.
  std::string page;
  std::function<std::string(const std::string& body)> answer;
  std::function<void(const std::string& url)> on_listening;
};

/// Serves it until the process is stopped. It lies in a module, since the HTTP library is slow to load.
extern "C" void roofshare_serve(const Site& site);

}  // namespace roofshare
