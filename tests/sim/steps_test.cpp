// In what order do a tenant's steps run, and what does the host add?
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace roofshare::testing {
namespace {

/// A kernel of one small block, which leaves room for any other.
std::string tiny(int milliseconds, const std::string& more = "") {
  return "{blocks: 1, threads: 32, block_time: " + std::to_string(milliseconds) + "ms, " + more + "},";
}

double makespan(const std::string& steps, const std::vector<std::string>& settings = {}) {
  return ms(run("{device: toy, tenants: [{kernels: [" + steps + "]}]}", settings).makespan);
}

}  // namespace

TEST_CASE("Named streams overlap, and the default stream is a barrier") {
  CHECK(makespan(tiny(1) + tiny(2, "repeat: 3")) == exactly(7));
  CHECK(makespan(tiny(1, "stream: a") + tiny(2, "stream: b") + tiny(4, "stream: a")) == exactly(5));
  CHECK(makespan(tiny(1, "stream: a") + tiny(2, "stream: b") + tiny(4) + tiny(8, "stream: a")) == exactly(14));
}

TEST_CASE("A step waits for the steps that it names, on any stream") {
  const std::string first = tiny(2, "name: x, stream: a, repeat: 2") + tiny(8, "stream: a");
  CHECK(makespan(first + tiny(16, "stream: b")) == exactly(16));
  CHECK(makespan(first + tiny(16, "stream: b, after: x")) == exactly(4 + 16));
  CHECK(makespan(first + tiny(5, "name: y, stream: c") + tiny(16, "stream: b, after: [x, y]")) == exactly(5 + 16));
  // One hardware queue: the stream that waits must not keep it from the stream that it waits for.
  CHECK(makespan(tiny(1, "stream: b") + tiny(2, "name: x, stream: a") + tiny(4, "stream: b, after: x"),
                 {"device.hardware_queues=1"}) == exactly(2 + 4));
  CHECK_THROWS_WITH(makespan(tiny(1, "after: x") + first), contains("no earlier kernel or copy is named 'x'"));
}

TEST_CASE("A host step waits for the GPU, and a launch gap does not") {
  CHECK(makespan(tiny(3) + "{host: 2ms}," + tiny(1)) == exactly(6));
  CHECK(makespan(tiny(3) + "{launch_gap: 2ms}," + tiny(1)) == exactly(4));
  CHECK(makespan(tiny(1) + "{launch_gap: 2ms}," + tiny(1)) == exactly(3));
  CHECK(makespan(tiny(1) + "{launch_gap: 5ms}") == exactly(5));
  CHECK(makespan("{launch_gap: 5ms}, {host: 1ms}," + tiny(1)) == exactly(7));
}

TEST_CASE("Each launch pays the launch latency that the scenario sets") {
  CHECK(makespan(tiny(1, "repeat: 3"), {"device.launch_latency=5us"}) == exactly(3.015));
}

TEST_CASE("Copies hold their stream, and queue at their engine") {
  // At 10 GB/s, 10 MB take 1 ms.
  const std::string in = "{copy: 10MB, direction: to_device, stream: ";
  const std::string out = "{copy: 10MB, direction: to_host, stream: ";
  CHECK(makespan(in + "a}," + tiny(2, "stream: a") + out + "a}") == exactly(4));
  CHECK(makespan(in + "a}," + tiny(2, "stream: b")) == exactly(2));
  CHECK(makespan(in + "a}," + in + "b}") == exactly(2));
  CHECK(makespan(in + "a}," + out + "b}") == exactly(1));
  CHECK(makespan(in + "a}," + out + "b}", {"device.copy_engines=1"}) == exactly(2));
  CHECK(makespan("{copy: 200MB, direction: on_device}") == exactly(1));
}

TEST_CASE("With one hardware queue, a stream waits until another's work is all dispatched") {
  // b starts beside a's last kernel, at 2 ms.
  const std::string steps = tiny(1, "stream: a, repeat: 3") + tiny(4, "stream: b");
  CHECK(makespan(steps) == exactly(4));
  CHECK(makespan(steps, {"device.hardware_queues=1"}) == exactly(6));
}

TEST_CASE("A kernel that a completion releases queues before one that arrives at that instant") {
  const Result result = run(R"({device: toy, tenants: [
      {name: late, start: 1ms, kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]},
      {name: early, kernels: [{blocks: 8, threads: 1024, block_time: 1ms, repeat: 2}]}]})");
  CHECK(ms(result.tenants[0].start) == exactly(2));
}

TEST_CASE("A kernel over the limit of resident kernels does not hold up the one that it waits for") {
  const Result result = run(R"({device: {base: toy, max_kernels: 1}, tenants: [
      {name: low, kernels: [{blocks: 24, threads: 1024, block_time: 1ms}]},
      {name: high, start: 500us, priority: 1, kernels: [{blocks: 1, threads: 32, block_time: 1ms}]}]})");
  CHECK(ms(result.tenants[1].start) == exactly(3));
}

TEST_CASE("A kernel lets go of its SMs the moment that the limit of resident kernels shuts it out") {
  // 'wide' waits for SMs 0 and 1. Once 'last' starts on the others, 'wide' cannot, so 'last' has all six free places.
  const Result result = run(R"({device: {base: toy, max_kernels: 2}, policy: mps, tenants: [
      {name: wide, share: 50%, start: 1ms, kernels: [{blocks: 1, threads: 32, shared_memory: 64KiB, block_time: 1ms}]},
      {name: first, kernels: [{blocks: 2, threads: 1024, shared_memory: 1KiB, block_time: 100ms}]},
      {name: last, start: 2ms, kernels: [{blocks: 60, threads: 1024, block_time: 1ms}]}]})");
  CHECK(ms(result.tenants[2].finish) == exactly(12));
}

TEST_CASE("A jump over a trillion blocks lands on the wave at which another kernel arrives") {
  const Result result = run(R"({device: toy, tenants: [
      {name: long, kernels: [{blocks: 1e12, threads: 1024, block_time: 1ms}]},
      {name: urgent, start: 1000.0005s, priority: 1, kernels: [{blocks: 8, threads: 1024, block_time: 2ms}]}]})");
  CHECK(result.tenants[1].start.value == exactly(1000.001, 1e-12));
  CHECK(result.makespan.value == exactly(1e12 / 8 * 1e-3 + 2e-3, 1e-14));
}

}  // namespace roofshare::testing
