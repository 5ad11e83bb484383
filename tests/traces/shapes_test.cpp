// Files of block shapes: our CSV, and Kernel Tuner's cache.
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "traces/shapes/shape_table.hpp"

namespace roofshare::testing {
namespace {

ShapeTable table_of(const std::string& text) {
  Scratch scratch;
  return read_shape_table(scratch.write("shapes", text), Times::required);
}

std::string rows_of(const ShapeTable& table) {
  std::string rows;
  for (const ShapeRecord& record : table.sweep()) rows += shape_csv_row(record);
  return rows;
}

/// As Kernel Tuner leaves it while it runs.
const std::string open_cache = R"({"device_name": "NVIDIA A100-PCIE-40GB",
"tune_params_keys": ["block_size_x", "block_size_y", "tile"],
"cache": {
"32,4,1": {"block_size_x": 32, "block_size_y": 4, "tile": 1, "time": 2.5, "times": [2.4, 2.6]},
"32,4,2": {"block_size_x": 32, "block_size_y": 4, "tile": 2, "time": 2, "GFLOP/s": Infinity},
"64,4,1": {"block_size_x": 64, "block_size_y": 4, "tile": 1, "time": "CompilationFailedConfig"},
"64,4,2": {"block_size_x": 64, "block_size_y": 4, "tile": 2, "time": 1.5},
"64,8,2": {"block_size_x": 64, "block_size_y": 8, "tile": 2, "__error__": "RuntimeFailedConfig"},
"64,9,2": {"block_size_x": 64, "block_size_y": 9, "tile": 2, "time": 1e20},
"64,32,2": {"block_size_x": 64, "block_size_y": 32, "tile": 2, "time": "InvalidConfig"},)";

}  // namespace

TEST_CASE("A saved sweep opens whole") {
  const ShapeTable table = read_shape_table(source_path("tests/formats/shapes.csv"), Times::required);
  const std::vector<ShapeRecord> records = table.sweep();
  REQUIRE(records.size() == 3);
  CHECK(records[0].candidate == Candidate{{32, 8, 1}, 40, 4096, Extent{128, 512, 1}});
  CHECK(ms(*records[0].time) == exactly(1.25));
  CHECK(records[1].candidate == Candidate{{64, 2, 2}});
  CHECK(records[2].failure == "exit status 1: too many, by far");
  CHECK(rows_of(table_of(std::string(shape_csv_header) + rows_of(table))) == rows_of(table));
  CHECK_THAT(shape_csv_row({.failure = "=1+1"}), contains("'=1+1"));
}

TEST_CASE("A sweep reads the same however it is typed") {
  const std::string text = GENERATE(as<std::string>(), "block_x,block_y,block_z,time_ms\n32,4,1,1.5\n1024,1,1,2\n",
                                    "My sweep\r\n\r\nBlock X;Block Y;Time (us)\r\n32;4;1500,0\r\n;;\r\n1024;1;2000\r\n",
                                    ",block_size_x,block_size_y,time_s\n0,32.0,4,1.5e-3\n1,\"1,024\",,0.002\n",
                                    "run,block_x,block_y,time_ms\na,32,4,1.5\na,1024,1,2\nTotal,1056,5,3.5\n",
                                    "block_x\tblock_y\ttime\n32\t4\t1.5 ms\n1024\t1\t2 ms\n",
                                    "block_x,block_y,time_ms\n32,4,9\n32,4,1.5\n1024,1,1\n32,4,1\n1024,1,3\n");
  CHECK(rows_of(table_of(text)) == "32,4,1,,,,,,1.5,ok\n1024,1,1,,,,,,2,ok\n");
}

TEST_CASE("A bad sweep is refused with its line and the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>(
      {{"threads,time_ms\n32,1\n", "no header with a column 'block_x'"},
       {"block_x,time_ms\n", "holds no shapes"},
       {"block_x,speed\n32,1\n", "no column 'time_ms'"},
       {"block_x,time\n32,1\n", ":2: column 'time' has no unit"},
       {"block_x,time_ms\n32,1\n0,1\n", ":3: column 'block_x'"},
       {"block_x,time_ms\n32,1\n,1\n", ":3: column 'block_x'"},
       {"block_x,time_ms\n32,0\n", ":2: no kernel takes 0 ms"},
       {"block_x,block_y,time_ms\n1024,1024,1\n", ":2: a block of 1024x1024 is past the limit"},
       {"gpu,block_x,time_ms\nt4,32,1\nl4,32,2\n", ":3: shape 32 comes a second time, with another 'gpu'"},
       {open_cache.substr(0, open_cache.size() - 9), ":10: the JSON ends too soon"},
       {R"({"tune_params_keys": ["MDIMC"], "cache": {}})", "no parameter 'block_size_x', only: MDIMC"},
       {R"({"tune_params_keys": ["block_size_x"], "cache": {"a": 1}})", "entry 'a'"},
       {"{\"a\":" + std::string(100'000, '['), "ends too soon"}}));
  CHECK_THROWS_WITH(table_of(text).sweep(), contains(cause));
}

TEST_CASE("Of a cache, open or closed, one variant of the kernel is taken") {
  ShapeTable table = table_of(open_cache.substr(0, open_cache.size() - 1) + GENERATE(as<std::string>(), ",", "}\n}"));
  CHECK(table.device_name == "NVIDIA A100-PCIE-40GB");
  ShapeTable chosen = table;
  chosen.keep("tile", "1");
  CHECK(rows_of(chosen) == "32,4,1,,,,,,2.5,ok\n64,4,1,,,,,,,CompilationFailedConfig\n");
  CHECK_THROWS_WITH(table.keep("tile", "3"), contains("there are '1', '2'"));

  Notes notes;
  table.keep_fastest_variant(notes);
  CHECK_THAT(notes.all().at(0), contains("tile=2"));
  CHECK(rows_of(table) ==
        "32,4,1,,,,,,2,ok\n64,4,1,,,,,,1.5,ok\n64,8,1,,,,,,,RuntimeFailedConfig\n64,9,1,,,,,,,no time is recorded\n");
}

}  // namespace roofshare::testing
