// Do real files of every tool give their independent counts, and replay as they ran?
#include <boost/algorithm/string/replace.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/profiles.hpp"
#include "traces/scenario/sections.hpp"
#include "traces/text/table.hpp"
#include "traces/workloads/catalog.hpp"

namespace roofshare::testing {
namespace {

/// The time with at least one of these kernels running.
double covered_time(const Json& kernels) {
  double covered = 0;
  double end = 0;
  for (const Json& kernel : kernels) {
    const double start = kernel["start_s"];
    const double its_end = start + kernel["duration_s"].get<double>();
    covered += std::max(0.0, its_end - std::max(start, end));
    end = std::max(end, its_end);
  }
  return covered;
}

void check_replay(const std::string& file) {
  // Every kernel there fits a B200, for the files that name no preset.
  const Json request = json_of({"inspect", file, "--range", "all"});
  const std::string device = request["device"].is_null() ? "b200" : request["device"];
  const Result alone = run("{device: " + device + ", tenants: [{profile: '" + file + "', range: all}]}");
  CHECK(alone.launches == request["launches"]);
  CHECK(alone.utilization.busy * alone.makespan.value ==
        Approx(covered_time(request["kernels"])).epsilon(0.02).scale(0));
  CHECK(alone.makespan.value == Approx(request["span_s"]).epsilon(0.001).scale(0));

  Scratch scratch;
  const std::string imported = scratch.path("imported.yaml");
  json_of({"import", file, "-o", imported});
  const Json compared = json_of({"compare", file, imported, "--device", device, "--policies", "timeslice,serial"});
  REQUIRE(compared["results"].size() == 2);
  const Json& tenants = compared["results"][0]["tenants"];
  CHECK(tenants[0]["solo_s"] == tenants[1]["solo_s"]);
}

}  // namespace

TEST_CASE("Real profiles match their published counts, and alone take the time that they did") {
  const auto folder = public_data("profiles");
  if (!folder) return;
  Input input(*folder / "expected.tsv", max_table_bytes);
  Table table(input, [](const Table& header) { return header.has("launches"); });
  int files = 0;
  while (table.next_row()) {
    const std::string file = *folder / table.text(table.find("file"));
    CAPTURE(file);
    ++files;
    const auto expected = [&table](std::string_view column) { return or_null(table.number(table.find(column), true)); };
    if (expected("totalkernelns").is_null()) {
      CHECK_THROWS_WITH(json_of({"inspect", file}), contains("no durations"));
      continue;
    }
    const Json found = json_of({"inspect", file});
    CHECK(found["launches"] == expected("launches"));
    CHECK(std::abs(found["kernel_time_s"].get<double>() * 1e9 - expected("totalkernelns").get<double>()) <=
          expected("launches"));
    CHECK(found["kernels"][0]["blocks"] == expected("firstgridblocks"));
    CHECK(found["kernels"][0]["threads"] == expected("firstblockthreads"));
    CHECK(found["kernels"][0]["registers"] == expected("firstregisters"));
    if (expected("firstgridblocks").is_null()) {
      CHECK_THROWS_WITH(json_of({"run", file, "--device", "a100"}), contains("no grid"));
    } else {
      check_replay(file);
    }
  }
  CHECK(files >= 44);
}

TEST_CASE("The bundled programs are their sources' kernels and counters") {
  const auto folder = public_data("profiles/suite");
  if (!folder) return;
  for (const BundledProgram& program : bundled_programs()) {
    const std::string name(program.name);
    const std::string file = boost::replace_all_copy(name, "/", "_") + ".csv";
    Json source = json_of({"inspect", *folder / file, "--metrics", *folder / "metrics" / file})["kernels"];
    Json bundled = json_of({"inspect", name})["kernels"];
    for (Json* kernels : {&source, &bundled}) {
      for (Json& kernel : *kernels) kernel["start_s"] = kernel["stream"] = nullptr;
    }
    CAPTURE(name);
    CHECK(source == bundled);
  }
}

TEST_CASE("A production log of arrivals is read whole") {
  const auto file = public_data("arrivals/azure_llm_2023_conv.csv");
  if (!file) return;
  const std::vector<Seconds> offsets = read_arrival_log(*file);
  REQUIRE(offsets.size() == 15'000);
  CHECK(offsets[1].value == exactly(50.995169 - 46.68059, 1e-7));
}

}  // namespace roofshare::testing
