// Does a fit find the constants behind its measurements, and does it keep away from what it is checked on?
#include <fmt/format.h>

#include <sstream>

#include "models/least_squares.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/profiles.hpp"

namespace roofshare::testing {
namespace {

const std::string header = "device,family,blocks,threads,flops,bytes,latency (s)\n";

/// Kernels that fill an A100 which reaches these parts of its peaks. Each takes a second or more.
std::string rows_of(const std::string& family, double compute, double dram) {
  std::string rows;
  for (int size = 1; size <= 20; ++size) {
    rows += fmt::format("a100,{},864000,256,{},,{}\n", family, size * 19.5e12, size / compute);
    rows += fmt::format("a100,{},864000,256,,{},{}\n", family, size * 1555e9, size / dram);
  }
  return rows;
}

}  // namespace

TEST_CASE("The search finds known factors, past an outlier and within its limits") {
  // y = 3 x^0.5, but for one point that is ten times too high.
  const Eigen::ArrayXd x = Eigen::ArrayXd::LinSpaced(20, 1, 20);
  Eigen::ArrayXd y = 3 * x.sqrt();
  y[7] *= 10;
  FactorFit fit{
      {}, Eigen::VectorXd::Ones(20), Eigen::Vector3d::Constant(0.01), Eigen::Vector3d::Constant(100), 1e-4, 0.15, 0.01};
  fit.errors = [&](const Eigen::MatrixXd& factors) {
    Eigen::MatrixXd errors(20, factors.cols());
    for (int i = 0; i < factors.cols(); ++i) errors.col(i) = factors(0, i) * x.pow(factors(1, i)) / y - 1;
    return errors;
  };
  const Eigen::VectorXd found = fit_factors(fit);
  CHECK(found[0] == exactly(3, 0.02));
  CHECK(found[1] == exactly(0.5, 0.02));
  CHECK(found[2] == exactly(1));
  fit.most[0] = 2;
  CHECK(fit_factors(fit)[0] == exactly(2, 0.02));
}

TEST_CASE("calibrate finds a GPU's efficiencies, and writes a device that has them") {
  Scratch scratch;
  const std::string measured = scratch.write("m.csv", header + rows_of("f", 0.6, 0.75));
  const std::string device = scratch.path("gpu.yaml");
  const Json fitted = json_of({"calibrate", measured, "-o", device})["constants"];
  CHECK(fitted["compute_efficiency"].get<double>() == exactly(0.6, 0.01));
  CHECK(fitted["dram_efficiency"].get<double>() == exactly(0.75, 0.01));
  CHECK_FALSE(fitted.contains("job_waves"));
  CHECK_FALSE(fitted.contains("switch_cost_s"));
  CHECK(run("{device: " + device + ", tenants: [{kernels: [{blocks: 864000, threads: 256, bytes: 1555GB}]}]}")
            .makespan.value == exactly(1 / 0.75, 0.01));
  CHECK(json_of({"validate", measured, "--device", device})["tasks"][0]["roofshare"]["p90"] < 0.01);

  // Another fit builds on that file, from another folder, and never replaces it.
  const std::string first = scratch.read("gpu.yaml");
  CHECK_THROWS_WITH(json_of({"calibrate", measured, "-o", device}), contains("--force"));
  CHECK_THROWS_WITH(json_of({"calibrate", measured, "--device", device, "-o", device, "--force"}),
                    contains("one of the inputs"));
  CHECK(scratch.read("gpu.yaml") == first);
  Scratch other;
  json_of({"calibrate", other.write("m.csv", header + rows_of("f", 0.4, 0.5)), "--device", device, "--fit",
           "dram_efficiency", "-o", other.path("next.yaml")});
  for (const std::string& input : {device, measured}) {
    CHECK_THROWS_WITH(json_of({"calibrate", measured, "--device", other.path("next.yaml"), "-o", input, "--force"}),
                      contains("one of the inputs"));
  }
  const Calibration next =
      scenario_of("{device: " + other.path("next.yaml") + ", tenants: [{workload: gemm}]}").device.calibration;
  CHECK(next.compute_efficiency == exactly(0.6, 0.01));
  CHECK(next.dram_efficiency == exactly(0.5, 0.01));
}

TEST_CASE("A family that is left out has no say in its own prediction") {
  Scratch scratch;
  const std::string measured = scratch.write("m.csv", header + rows_of("fast", 0.8, 0.8) + rows_of("slow", 0.4, 0.4));
  // Each is predicted to be like the other: twice as slow, and half as slow.
  const Json score = json_of(
      {"validate", measured, "--leave-out", "--fit", "compute_efficiency,dram_efficiency"})["tasks"][0]["roofshare"];
  CHECK(score["median"].get<double>() == exactly(0.5, 0.03));
  CHECK(score["p90"].get<double>() == exactly(1, 0.03));
  CHECK_THROWS_WITH(json_of({"validate", scratch.write("one.csv", header + rows_of("f", 1, 1)), "--leave-out"}),
                    contains("none is left"));
}

TEST_CASE("A device's constants hold for what was measured on that GPU") {
  Scratch scratch;
  const std::string trace = scratch.write("t.json", pytorch_trace(pytorch_kernel(0, 102, 1)));
  const std::string scenario =
      "{device: {base: a100, name: mine, calibration: {compute_efficiency: 40%, crowding: 10%, "
      "kernel_overhead: 52us, dram_latency: 0}}, tenants: [{profile: " +
      trace + "}]}";
  CHECK(us(run(scenario).makespan) == exactly(102));
  CHECK(us(run(scenario, {"device.clock=705MHz"}).makespan) == exactly(52 + 2 * 50));

  // Each point of a sweep reads the work again.
  json_of({"sweep", scratch.write("s.yaml", scenario), "--set", "device.clock=705MHz", "--vary",
           "device.calibration.kernel_overhead=2us,52us,2us", "--jobs", "1", "-o", scratch.path("s.csv")});
  std::istringstream rows(scratch.read("s.csv"));
  std::string row;
  std::getline(rows, row);
  for (const double expected : {202e-6, 152e-6, 202e-6}) {
    std::getline(rows, row);
    CHECK(std::stod(row.substr(row.find(",ok,") + 4)) == exactly(expected));
  }
  CHECK_THROWS_WITH(run(scenario, {"device.calibration.crowding=95%"}), contains("from 0% to 90%"));
  CHECK_THROWS_WITH(run(scenario, {"device.calibration.crowdng=5%"}), contains("'crowding'"));
}

TEST_CASE("A stored device file gives every constant") {
  const Calibration read = scenario_of("{device: " + source_path("tests/formats/calibrated_device.yaml").string() +
                                       ", tenants: [{workload: gemm}]}")
                               .device.calibration;
  const std::map<std::string_view, double> written{
      {"compute_efficiency", 0.8},    {"dram_efficiency", 0.85},  {"launch_latency", 1.5e-6},
      {"kernel_overhead", 2.5e-6},    {"warps_to_saturate", 20},  {"l2_latency_cycles", 250},
      {"dram_latency", 3e-7},         {"crowding", 0.4},          {"switch_cost", 150e-6},
      {"idle_timeout", 25e-6},        {"job_launches", 200},      {"job_training_factor", 4},
      {"job_time_per_launch", 90e-6}, {"job_length_spread", 0.7}, {"job_waves", 3},
      {"job_width_spread", 0.9},      {"job_compute", 0.35},      {"job_launch_interval", 40e-6},
      {"job_serial_part", 0.6}};
  for (const Constant& constant : constants()) CHECK(constant.of(read) == exactly(written.at(constant.name)));
}

}  // namespace roofshare::testing
