// Do built-in workloads have the work that their shapes give?
#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/random_scenarios.hpp"

namespace roofshare::testing {
namespace {

Tenant tenant_of(const std::string& workload, const std::vector<std::string>& settings = {}) {
  return scenario_of("{device: a100, tenants: [{name: t, workload: " + workload + "}]}", settings).tenants.at(0);
}

ResourceVector work_of(const std::string& workload, const std::vector<std::string>& settings = {}) {
  ResourceVector total = resources();
  const Tenant tenant = tenant_of(workload, settings);
  for (const Step& step : *tenant.workload) {
    total += std::get<RooflineWork>(std::get<Kernel>(step.action).work).total * static_cast<double>(step.repeat);
  }
  return total;
}

double solo_us(const std::string& device, const std::string& keys) {
  return us(run("{device: " + device + ", tenants: [{" + keys + "}]}").makespan);
}

}  // namespace

TEST_CASE("Each generator has its operation's FLOPs and least traffic") {
  using R = Resource;
  CHECK(work_of("'gemm:m=100:n=200:k=300'") ==
        resources({{R::tensor, 2 * 100 * 200 * 300}, {R::dram, 2 * (30'000 + 60'000 + 20'000)}}));
  CHECK(work_of("{name: GEMM, m: 10, n: 10, k: 10, batch: 3, precision: fp64}") ==
        resources({{R::fp64, 6000}, {R::dram, 8 * 900}}));
  // Two images of 3 x 8 x 8 give two of 16 x 4 x 4, each value a sum of 27 terms.
  CHECK(
      work_of(
          "{name: convolution, batch: 2, channels: 3, filters: 16, height: 8, width: 8, stride: 2, precision: fp32}") ==
      resources({{R::fp32, 2 * 512 * 27}, {R::dram, 4 * (384 + 27 * 16 + 512)}}));
  CHECK(work_of("{name: stencil, x: 100, y: 10, z: 1, steps: 3}") ==
        resources({{R::fp32, 3 * 1000 * 9}, {R::dram, 3 * 1000 * 8}}));
  CHECK(work_of("{name: element-wise, elements: 1000, inputs: 3, flops: 2}") ==
        resources({{R::fp32, 2000}, {R::dram, 16'000}}));
  CHECK(work_of("{name: reduction, elements: 8192}")
            .isApprox(resources({{R::fp32, 8191}, {R::dram, 4 * (8192 + 2 + 2 + 1)}})));
  CHECK(work_of("gemm", {"tenants.t.workload.k=1"})[R::tensor] == 2 * 4096 * 4096);
}

TEST_CASE("A transformer does two FLOPs for each weight and token, and decode reads every weight and its cache") {
  const std::string shape = "layers: 10, width: 1024, batch: 4, context: 500, vocabulary: 1000}";
  const double weights = 12.0 * 10 * 1024 * 1024;
  const double logits = 2.0 * 4 * 1024 * 1000;
  const double per_pair = 4.0 * 1024 * 10;
  CHECK(work_of("{name: prefill, " + shape)[Resource::tensor] ==
        exactly(4 * (2 * weights * 500 + per_pair * 500 * 501 / 2) + logits));
  const ResourceVector decode = work_of("{name: decode, " + shape);
  CHECK(decode[Resource::tensor] == exactly(4 * (2 * weights + per_pair * 500) + logits));
  const double cache = 2.0 * 10 * 1024 * 4 * 500;
  CHECK(decode[Resource::dram] == exactly(2 * (weights + 1024 * 1000 + cache), 0.01));
  CHECK(tenant_of("{name: decode, " + shape).memory.value == exactly(2 * (weights + 2 * 1024 * 1000 + cache), 0.001));
  // Llama 3 8B has 8.03 billion parameters.
  CHECK(tenant_of("{name: decode, hidden: 14336, gated: true, kv_heads: 8, vocabulary: 128256, batch: 1, context: 1}")
            .memory.value == exactly(2 * 8.03e9, 0.001));
}

TEST_CASE("Random kernels keep to their ranges and their seed") {
  const std::string ranges = "{name: random, kernels: 200, intensity: [2, 8], size: 1MB, blocks: [10, 20], seed: ";
  const Tenant tenant = tenant_of(ranges + "3}");
  REQUIRE(tenant.workload->size() == 200);
  for (const Step& step : *tenant.workload) {
    const auto& kernel = std::get<Kernel>(step.action);
    CHECK(std::get<RooflineWork>(kernel.work).total[Resource::fp32] == Approx(5e6).margin(3e6));
    CHECK(kernel.blocks == Approx(15).margin(5));
  }
  CHECK(work_of(ranges + "3}")[Resource::dram] == 200e6);
  CHECK(work_of(ranges + "3}") == work_of(ranges + "3}"));
  CHECK(work_of(ranges + "3}") != work_of(ranges + "4}"));
}

TEST_CASE("A bundled program is its kernels back to back, and its copies go at the device's rate") {
  CHECK(solo_us("gtx1080ti", "workload: rodinia/backprop") == exactly(225.355));
  CHECK(solo_us("gtx1080ti", "workload: Rodinia/HotSpot, copies: true") == exactly(86.277 + 3 * 1'048'576 / 12e3));
  CHECK(solo_us("{base: gtx1080ti, copy_bandwidth: 1GB/s}", "workload: rodinia/hotspot, copies: true") ==
        exactly(86.277 + 3 * 1048.576));
  const std::string small = "workload: {name: elementwise, elements: 1e6}";
  CHECK(solo_us("toy", small + ", copies: true") - solo_us("toy", small) == exactly(1200));
}

TEST_CASE("Every listed workload runs by its name, with or without tensor cores") {
  const Json workloads = json_of({"list", "workloads"})["workloads"];
  CHECK(workloads.size() == 17 + 8);
  for (const Json& workload : workloads) {
    CAPTURE(workload["name"]);
    for (const char* device : {"a100", "p100"}) {
      const Json result = json_of({"run", workload["name"], "--device", device, "--set", "tenants.0.memory=0"});
      CHECK(result["tenants"][0]["estimated_demands"] == false);
    }
  }
  CHECK(json_of({"compare", "rodinia/lud", "gemm:m=64"})["results"][0]["tenants"][0]["name"] == "lud");
  CHECK_THROWS_WITH(json_of({"run", "rodinia/hotpot"}), contains("did you mean 'rodinia/hotspot'"));
  CHECK_THROWS_WITH(tenant_of("{name: gemm, n: 0}"), contains("scenario.yaml:1: n: "));
  CHECK_THROWS_WITH(tenant_of("{name: gemm, m: 1e12, n: 1e12}"), contains("scenario.yaml:1: ") && contains("limit"));
  CHECK_THROWS_WITH(tenant_of("{name: rodinia/lud, m: 1}"), contains("no parameters"));
  CHECK_THROWS_WITH(tenant_of("gemm, range: all"), contains("goes with 'profile'"));
}

TEST_CASE("A model that does not fit the GPU, or its MIG instance, is refused") {
  // 13 GB of weights and 17 GB of cache.
  CHECK_THROWS_WITH(solo_us("t4", "workload: decode"), contains("30.6 GB of memory are needed"));
  CHECK_THROWS_WITH(run("{device: h100, policy: mig, tenants: [{workload: decode, slice: 2g}]}"),
                    contains("its instance"));
  CHECK(run("{device: h100, policy: mig, tenants: [{workload: decode, slice: 3g}]}").tenants[0].sms_granted == 60);
}

TEST_CASE("Beside prefill, decode keeps its pace best on SMs of its own") {
  const Json compared = json_of({"compare", source_path("experiments/examples/prefill_decode.yaml"), "--set",
                                 "duration=2s", "--rank-by", "tenants.decode.latency_s.p99"});
  std::map<std::string, Json> decode;
  for (const Json& result : compared["results"]) decode[result["policy"]] = result["tenants"][0];
  REQUIRE(decode.size() == 5);
  const auto p99 = [&decode](const char* policy) {
    return decode[policy]["latency_s"]["p99"].get<double>() / decode[policy]["solo_s"].get<double>();
  };
  // It is bound by memory: half the SMs with all the bandwidth cost little, and half the bandwidth or time doubles it.
  CHECK(p99("green") < 1.3);
  CHECK(p99("mig") == Approx(2).epsilon(0.1));
  CHECK(p99("timeslice") > 2);
}

}  // namespace roofshare::testing
