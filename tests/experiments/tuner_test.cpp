// The search: what it finds, when it stops, and how it does on real sweeps.
#include <set>

#include "experiments/tuning/candidates.hpp"
#include "experiments/tuning/timers.hpp"
#include "models/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "traces/results/json.hpp"

namespace roofshare::testing {
namespace {

/// A column-major kernel, written without the model: a warp pays for each column that it touches, up to a sector's
/// worth of rows. The best shapes take 1 ms.
Timing column_major(const Candidate& candidate) {
  const double columns = std::clamp(static_cast<double>(candidate.block[0]), 4.0, 32.0);
  const Seconds time = 1.0_ms * (0.5 + columns / 8) * (candidate.threads() < 128 ? 1.3 : 1);
  return {time, {}, 1.0_s};
}

}  // namespace

TEST_CASE("The tuner learns that a kernel is column-major, and need not if it is told") {
  const std::vector<Candidate> shapes = usual_candidates(2, {});
  const Tuning blind = tune(shapes, {}, column_major);
  CHECK(ms(*blind.trials.front().timing.time) > 2);
  CHECK(ms(*blind.ranking.front().time) == exactly(1));
  CHECK(blind.trials.size() < shapes.size() / 4);

  const Tuning told = tune(shapes, {.accesses = {along_columns}}, column_major);
  CHECK(ms(*told.trials.front().timing.time) == exactly(1));
}

TEST_CASE("Each kind of budget stops the search") {
  const std::vector<Candidate> shapes = usual_candidates(2, {});
  const auto flat = [](const Candidate&) { return Timing{1.0_ms, {}, 1.0_s}; };
  const auto trials = [&](const Budget& budget) { return tune(shapes, {}, flat, budget).trials.size(); };
  CHECK(trials(no_limit) == shapes.size());
  CHECK(trials({.share = 1, .least_gain = 0, .trials = 1}) == 1);
  CHECK(trials({.share = 1, .least_gain = 0, .trials = 7}) == 7);
  CHECK(trials({.share = 1, .least_gain = 0, .elapsed = 5.5_s}) == 5);
  CHECK(trials({.share = 1e-6}) == 2);
  // The total is an estimate, but with equal times a good one.
  CHECK(static_cast<double>(trials({.share = 0.3, .least_gain = 0})) == Approx(0.3 * shapes.size()).margin(2));
}

TEST_CASE("The tuner steers away from shapes that fail, and gives up if all do") {
  const std::vector<Candidate> shapes = usual_candidates(2, {});
  const auto small_only = [](const Candidate& it) {
    return it.threads() > 64 ? Timing{.failure = "no"} : Timing{1.0_ms};
  };
  const Tuning tuning = tune(shapes, {}, small_only);
  CHECK(shapes[tuning.ranking.front().candidate].threads() <= 64);
  CHECK(tuning.ranking.front().time);
  CHECK(shapes[tuning.ranking[1].candidate].threads() <= 64);

  const Tuning hopeless = tune(shapes, {}, [](const Candidate&) { return Timing{.failure = "no"}; });
  CHECK(hopeless.trials.size() == 20);
  CHECK(hopeless.stopped_by == "failures");
}

TEST_CASE("On any times, the best is the fastest that was timed, and the unit of time changes nothing") {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    RandomBits random(seed);
    std::vector<ShapeRecord> records;
    for (const Candidate& shape : usual_candidates(1 + static_cast<int>(seed % 3), {})) {
      if (!records.empty() && random.uniform() < 0.6) continue;
      const bool fails = !records.empty() && random.uniform() < 0.1;
      records.push_back(
          {shape, fails ? std::nullopt : std::optional(Seconds{random.log_uniform(1e-3, seed % 2 ? 2e-3 : 1e3)})});
    }
    const Budget budget = seed % 5 == 0 ? no_limit : Budget();
    const Tuning tuning = tune(candidates_of(records), {}, replay_timer(records), budget);
    std::set<std::size_t> tried;
    std::size_t failed = 0;
    Seconds fastest = never;
    for (const auto& [candidate, timing] : tuning.trials) {
      CHECK(tried.insert(candidate).second);
      fastest = std::min(fastest, timing.time.value_or(never));
      failed += timing.time ? 0 : 1;
    }
    CHECK(tuning.ranking.front().time == fastest);
    CHECK(tuning.ranking.size() == records.size() - failed);
    CHECK(std::ranges::all_of(tuning.ranking, [](const auto& it) { return std::isfinite(it.relative_time); }));
    if (seed % 5 == 0) CHECK(tried.size() == records.size());

    for (ShapeRecord& record : records) record.time = record.time ? std::optional(*record.time * 1024) : std::nullopt;
    const Tuning slower = tune(candidates_of(records), {}, replay_timer(records), budget);
    CHECK(std::ranges::equal(slower.trials, tuning.trials, {}, &Trial::candidate, &Trial::candidate));
  }
}

TEST_CASE("The baselines of 'reproduce work-group' follow from the times") {
  Scratch scratch;
  const std::string file =
      scratch.write("sweeps.csv",
                    "sweep,kernel,gpu,block_x,registers,shared_bytes,time_ms\n"
                    "a,scan,T4,128,32,20000,1\na,scan,T4,256,32,20000,2\na,scan,T4,512,32,20000,3\n"
                    "b,sort,Other,128,,,16\nb,sort,Other,256,,,8\nb,sort,Other,512,,,1\n");
  const Outcome outcome = roofshare({"reproduce", "work-group", file, "--json"});
  const Json results = Json::parse(outcome.out)["papers"][0]["results"];
  const auto row = [&results](const std::string& method) {
    return *std::find_if(results.begin(), results.end(), [&](const Json& it) { return it["method"] == method; });
  };
  CHECK(row("always 256 threads")["loss"].get<double>() == exactly(std::sqrt(2 * 8)));
  // Three blocks fit in a T4's shared memory, so only 512 threads fill it.
  CHECK(row("highest occupancy")["loss"].get<double>() == exactly(3));
  CHECK(row("highest occupancy")["sweeps"] == 1);
  // Two of three shapes miss the best a third of the time.
  CHECK(row("random search")["loss"].get<double>() == Approx(std::pow(2 * 8, 1.0 / 6)).epsilon(0.05));
  CHECK(row("random search")["cost"].get<double>() == Approx(2.0 / 3).epsilon(0.03));
  CHECK(roofshare({"reproduce", "work-group"}).status == 2);
}

TEST_CASE("On real sweeps of a GPU that it has not seen, the tuner is within 7% of the best for 8% of the time") {
  const auto file = public_data("measured/block_sizes.csv");
  if (!file) return;
  const Json paper = Json::parse(roofshare({"reproduce", "work-group", *file, "--json"}).out)["papers"][0];
  const Json& result = paper["results"][0];
  CHECK(result["left_out"] == "gpu");
  CHECK(result["sweeps"] == 48);
  CHECK(result["loss"].get<double>() <= 1.07);
  CHECK(result["cost"].get<double>() <= 0.08);

  // The shipped weights mean something only while the effects are those that they were fitted to.
  REQUIRE(paper["sweeps"].size() == shipped_kernels().size());
  for (std::size_t i = 0; const KnownKernel& shipped : shipped_kernels()) {
    const auto fitted = paper["sweeps"][i++]["fit"]["weights"].get<std::vector<double>>();
    CHECK((Effects(fitted.data()) - Effects(shipped.weights.data())).cwiseAbs().maxCoeff() < 0.006);
  }
}

}  // namespace roofshare::testing
