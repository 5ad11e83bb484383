// Only the page at the address that is printed gets an answer. The secret in that address keeps out other users of the
// machine, and other sites in the same browser; the checks of Host and Origin would stop those sites even if it leaked.
#include <fmt/format.h>
#include <httplib.h>

#include <random>

#include "experiments/playground/site.hpp"
#include "models/input_error.hpp"

namespace roofshare {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t most_request_bytes = 1 << 20;

std::string new_secret() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

/// Any port will do, so that a tunnel may forward another.
bool is_from_own_page(const httplib::Request& request, const std::string& root) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));
  const bool same_origin =
      request.has_header("Origin") ? request.get_header_value("Origin") == "http://" + host : request.method == "GET";
  return (name == loopback || name == "localhost") && same_origin && request.path.starts_with(root);
}

/// Given its length beforehand, the library does not compress it, which would take longer than the run.
void reply(httplib::Response& response, std::string body, const char* type) {
  const std::size_t size = body.size();
  response.set_content_provider(
      size, type, [body = std::move(body)](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset + length <= body.size() && sink.write(body.data() + offset, length);
      });
}

}  // namespace

void roofshare_serve(const Site& site) {
  const std::string root = fmt::format("/{}/", new_secret());
  httplib::Server server;
  server.set_payload_max_length(most_request_bytes);
  server.set_tcp_nodelay(true);
  // The library's own options would let another process listen on the same port.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"X-Frame-Options", "DENY"},
                              {"Referrer-Policy", "same-origin"}});
  server.set_pre_routing_handler([&root](const httplib::Request& request, httplib::Response& response) {
    // A body in chunks, or compressed, would pass the limit on its length.
    if (is_from_own_page(request, root) && !request.has_header("Transfer-Encoding") &&
        !request.has_header("Content-Encoding"))
      return httplib::Server::HandlerResponse::Unhandled;
    response.status = 403;
    response.set_content("Open the whole address that 'roofshare serve' has printed.\n", "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Get(root, [&site](const httplib::Request& /*request*/, httplib::Response& response) {
    reply(response, site.page, "text/html; charset=utf-8");
  });
  server.Post(root + "run", [&site](const httplib::Request& request, httplib::Response& response) {
    reply(response, site.answer(request.body), "application/json");
  });

  const int port = site.port == 0                             ? server.bind_to_any_port(loopback)
                   : server.bind_to_port(loopback, site.port) ? site.port
                                                              : -1;
  if (port < 0) throw InputError(fmt::format("cannot listen on port {}; give another --port, or none", site.port));
  site.on_listening(fmt::format("http://{}:{}{}", loopback, port, root));
  server.listen_after_bind();
}

}  // namespace roofshare
