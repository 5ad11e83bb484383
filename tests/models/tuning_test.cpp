// The model of block shape: its arithmetic, each factor by itself, and what it learns.
#include <set>

#include "experiments/tuning/candidates.hpp"
#include "experiments/tuning/tuner.hpp"
#include "models/presets.hpp"
#include "models/random.hpp"
#include "tests/support/catch.hpp"

namespace roofshare::testing {
namespace {

/// Lists every address of every warp of 128 blocks side by side, in rows of 2^20 elements.
double segments_by_listing(std::int64_t stride, int element, const Extent& block, int warp_size, int segment) {
  constexpr int blocks = 128;
  std::set<std::array<std::int64_t, 3>> requests;
  for (int index = 0; index < blocks; ++index) {
    for (std::int64_t thread = 0; thread < block[0] * block[1]; ++thread) {
      const std::int64_t element_index = (index * block[0] + thread % block[0]) * stride + (thread / block[0] << 20);
      requests.insert({index, thread / warp_size, element_index * element / segment});
    }
  }
  return static_cast<double>(requests.size()) / blocks;
}

struct Situation {
  std::vector<Candidate> candidates;
  KernelTraits traits;
};

/// The first shape wins before, and the second after. Nothing but `factor` differs, and it is named as the cause.
void check_flips(Factor::Index factor, const Situation& before, const Situation& after) {
  const EffectTable change =
      centred_effects(after.candidates, after.traits) - centred_effects(before.candidates, before.traits);
  for (int effect = 0; effect < Effect::count; ++effect) {
    CAPTURE(effect);
    if (factor_of(effect) != factor) CHECK(change.col(effect).norm() < 1e-12);
  }
  CHECK(tune(before.candidates, before.traits).ranking.front().candidate == 0);
  const Tuning tuning = tune(after.candidates, after.traits);
  CHECK(tuning.ranking.front().candidate == 1);
  CHECK(tuning.ranking.back().limited_by == factor_names.at(factor));
}

}  // namespace

TEST_CASE("A warp's requests follow the strides and the shape") {
  CHECK(segments_requested(along_rows, {32, 8, 1}, 32, 128) == 8);      // A line for each row.
  CHECK(segments_requested(along_rows, {8, 32, 1}, 32, 128) == 32);     // Each warp spans four rows.
  CHECK(segments_requested(along_rows, {8, 32, 1}, 32, 32) == 32);      // But it uses every sector in full.
  CHECK(segments_requested(along_columns, {32, 8, 1}, 32, 32) == 256);  // A sector for each thread.
  CHECK(segments_requested({{0, 0, 0}}, {32, 8, 1}, 32, 32) == 8);      // All read one element.
  CHECK(segments_covered(along_rows, {40, 16, 1}, 32) == 16 * 5);
  CHECK(segments_covered(along_columns, {40, 16, 1}, 32) == 40 * 2);

  RandomBits random(7);
  for (int i = 0; i < 40; ++i) {
    const auto pick = [&random](int most) { return static_cast<std::int64_t>(1 + random() % most); };
    const Extent block{pick(70), pick(4), 1};
    const Access access{{pick(3), 1 << 20, 0}, 1 << pick(3)};
    const int warp_size = 16 << pick(2);
    const int segment = 16 << pick(3);
    CAPTURE(block, access.stride, access.element_bytes, warp_size, segment);
    CHECK(segments_requested(access, block, warp_size, segment) ==
          exactly(segments_by_listing(access.stride[0], access.element_bytes, block, warp_size, segment)));
  }
}

TEST_CASE("Effects are logarithms of ratios that can be worked out by hand") {
  // 200 threads are 7 warps, and 9 such blocks fit. 1,100 blocks put 11 on the busiest of 108 SMs, in two waves.
  const Effects effects = effects_of({{200, 1, 1}}, {*find_preset("a100"), Extent{219'900, 1, 1}});
  CHECK(std::exp(effects[Effect::idle_lanes]) == exactly(224.0 / 200));
  CHECK(std::exp(effects[Effect::idle_schedulers]) == exactly(8.0 / 7));
  CHECK(std::exp(effects[Effect::empty_large_sm]) == exactly(64 / (5.5 * 7)));
  CHECK(std::exp(effects[Effect::wave_tail]) == exactly(11.0 * 108 / 1100));
  CHECK(std::exp(effects[Effect::uneven_work]) == exactly(220'000.0 / 219'900));

  // 1,536 threads hold 150 KiB in a cache of 100 KiB, so a third of each of three further passes misses.
  const KernelTraits traits{.device = *find_preset("rtx3090"), .footprint = Bytes{100}};
  CHECK(std::exp(effects_of({{256, 1, 1}}, traits)[Effect::stated_footprint]) == exactly(200));
}

TEST_CASE("Each factor alone changes the choice") {
  const Device& a100 = *find_preset("a100");
  SECTION("occupancy: shared memory leaves room for four blocks") {
    check_flips(Factor::occupancy, {{{{256, 1, 1}}, {{1024, 1, 1}}}, {a100}},
                {{{{256, 1, 1}, 32, 40'000}, {{1024, 1, 1}, 32, 40'000}}, {a100}});
  }
  SECTION("occupancy: one block more makes a wave of its own") {
    const std::vector<Candidate> shapes{{{256, 1, 1}}, {{64, 1, 1}}};
    check_flips(Factor::occupancy, {shapes, {a100, Extent{108 * 256, 1, 1}}},
                {shapes, {a100, Extent{109 * 256, 1, 1}}});
  }
  SECTION("coalescing: the array is column-major") {
    const std::vector<Candidate> shapes{{{32, 8, 1}}, {{4, 64, 1}}};
    check_flips(Factor::coalescing, {shapes, {.accesses = {along_rows}}}, {shapes, {.accesses = {along_columns}}});
  }
  SECTION("cache: a flat block shares no rows of a stencil") {
    const std::vector<Candidate> shapes{{{128, 2, 1}}, {{32, 8, 1}}};
    check_flips(Factor::cache, {shapes, {.accesses = {along_rows}}},
                {shapes, {.accesses = {along_rows}, .halo = Extent{4, 4, 0}}});
  }
  SECTION("cache: the footprints of 1,024 threads fit, and those of 1,536 do not") {
    const std::vector<Candidate> shapes{{{256, 1, 1}}, {{1024, 1, 1}}};
    const Device& device = *find_preset("rtx3090");
    check_flips(Factor::cache, {shapes, {.device = device, .footprint = Bytes{32}}},
                {shapes, {.device = device, .footprint = Bytes{100}}});
  }
  SECTION("variation: a large block waits for its slowest warp") {
    const std::vector<Candidate> shapes{{{256, 1, 1}}, {{64, 1, 1}}};
    check_flips(Factor::variation, {shapes, {a100}}, {shapes, {.device = a100, .variation = 0.8}});
  }
}

TEST_CASE("A fit finds the weights that made the times") {
  const std::vector<Candidate> shapes = usual_candidates(2, {});
  std::vector<Seconds> times;
  for (const Candidate& shape : shapes) {
    const Effects effects = effects_of(shape, {});
    times.push_back(3.0_ms * std::exp(0.7 * effects[Effect::column_sectors] + 0.4 * effects[Effect::ragged_edge]));
  }
  const KnownKernel fitted = fit_kernel(shapes, times);
  CHECK(fitted.weights[Effect::column_sectors] == Approx(0.7).margin(0.02));
  CHECK(fitted.weights[Effect::ragged_edge] == Approx(0.4).margin(0.02));
  CHECK(fitted.weights[Effect::row_sectors] < 0.02);
  CHECK(fitted.residual < 0.01);
}

}  // namespace roofshare::testing
