#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "traces/text/table.hpp"

namespace roofshare::testing {

using Cells = std::vector<std::string>;

class SweepFixture {
 public:
  Outcome sweep(Cells options, const Cells& more = {}) {
    options.insert(options.end(), more.begin(), more.end());
    options.insert(options.begin(), {"sweep", scenario, "-o", scratch.path(output)});
    return roofshare(options);
  }

  [[nodiscard]] std::vector<std::string> column(const std::string& title) const {
    Input input(scratch.path(output), max_table_bytes);
    Table table(input, [](const Table& /*first_line*/) { return true; });
    const auto found = std::ranges::find(table.columns(), title, &Column::title);
    REQUIRE(found != table.columns().end());
    std::vector<std::string> cells;
    while (table.next_row()) {
      CHECK(table.cells() == table.columns().size());
      cells.emplace_back(table.text(&*found));
    }
    return cells;
  }

  Scratch scratch;
  std::string output = "out.csv";
  std::string scenario = scratch.write("s.yaml", R"({device: toy, policy: spatial, tenants: [
      {name: a, kernels: [{blocks: 24, threads: 1024, block_time: 1s}]},
      {name: b, sms: 1, arrivals: {poisson: 2/s}, requests: 3, kernels: [{blocks: 50, threads: 256, flops: 1e12, bytes: 1e11}]}]})");
};

}  // namespace roofshare::testing
