#include "experiments/papers/work_group.hpp"

#include <fmt/format.h>

#include <map>

#include "experiments/space/axis.hpp"
#include "experiments/tuning/timers.hpp"
#include "models/occupancy.hpp"
#include "models/presets.hpp"
#include "models/random.hpp"
#include "traces/results/text_table.hpp"

namespace roofshare {
namespace {

constexpr std::array budgets{0.04, 0.08, 0.16, 0.32};

struct RecordedSweep {
  std::string name;
  std::string kernel;
  std::string gpu;
  Timer timer{};
  std::vector<Candidate> candidates{};
  std::vector<Candidate> bare_shapes{};
  std::vector<Seconds> times{};
  Seconds best = never;
  Seconds total{};
  KnownKernel fitted{};
  std::optional<Device> device{};
};

/// The logarithm of chosen over best time, and the trials' time over that of all shapes.
struct Score {
  double log_loss = 0;
  double cost = 0;
  double trials = 0;
};
using Method = std::function<std::optional<Score>(const RecordedSweep&)>;

/// A GPU's Ti version has the same SM, which is what occupancy needs.
std::optional<Device> device_like(std::string gpu) {
  std::ranges::replace(gpu, '_', ' ');
  const Device* preset = preset_for_product(gpu.substr(0, gpu.find(" Ti")));
  if (preset == nullptr) preset = preset_for_product(gpu);
  return preset == nullptr ? std::nullopt : std::optional(*preset);
}

/// Its longest word, so that leaving out `convolution` also leaves out another source's `ktt_convolution`.
std::string family_of(const std::string& kernel) {
  return std::ranges::max(split_list(kernel, '_'), {}, [](const std::string& word) { return word.size(); });
}

std::vector<RecordedSweep> read_sweeps(const std::filesystem::path& path) {
  const ShapeTable table = read_shape_table(path, Times::required);
  if (table.holds_variants)
    throw InputError(table.file, "this takes a CSV of several sweeps; 'tune --measured' replays a cache");
  const std::array labels{table.label("sweep"), table.label("kernel"), table.label("gpu")};
  std::map<std::array<std::string, 3>, ShapeTable> parts;
  for (const ShapeTable::Row& row : table.rows) {
    if (!row.record.time) continue;
    const std::array key{row.labels[labels[0]], row.labels[labels[1]], row.labels[labels[2]]};
    parts.try_emplace(key, ShapeTable{table.file, table.label_titles}).first->second.rows.push_back(row);
  }
  if (parts.empty()) throw InputError(table.file, "no shape has a time");
  std::vector<RecordedSweep> sweeps;
  for (const auto& [key, part] : parts) {
    const std::vector<ShapeRecord> records = part.sweep();
    RecordedSweep sweep{key[0], family_of(key[1]), key[2], replay_timer(records)};
    for (const ShapeRecord& record : records) {
      sweep.candidates.push_back(record.candidate);
      sweep.bare_shapes.push_back({record.candidate.block});
      sweep.times.push_back(*record.time);
      sweep.best = std::min(sweep.best, *record.time);
      sweep.total += *record.time;
    }
    sweep.fitted = fit_kernel(sweep.candidates, sweep.times);
    sweep.device = device_like(sweep.gpu);
    sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

Score score_of(const Tuning& tuning, const RecordedSweep& sweep) {
  Score score{std::log(sweep.times[tuning.ranking.front().candidate] / sweep.best)};
  for (const Trial& trial : tuning.trials) score.cost += *trial.timing.time / sweep.total;
  score.trials = static_cast<double>(tuning.trials.size());
  return score;
}

/// A rule that times nothing takes any of the shapes that it likes best.
Score by_rule(const RecordedSweep& sweep, const std::function<double(const Candidate&)>& merit) {
  const double most = merit(std::ranges::max(sweep.candidates, {}, merit));
  double sum = 0;
  double ties = 0;
  for (std::size_t i = 0; i < sweep.times.size(); ++i) {
    if (merit(sweep.candidates[i]) < most) continue;
    sum += std::log(sweep.times[i] / sweep.best);
    ++ties;
  }
  return {sum / ties};
}

Score always_256(const RecordedSweep& sweep) {
  return by_rule(sweep, [](const Candidate& candidate) { return -std::abs(candidate.threads() - 256); });
}

bool has_occupancy_inputs(const RecordedSweep& sweep) {
  return sweep.device && std::ranges::all_of(sweep.candidates, [](const Candidate& candidate) {
           return candidate.registers && candidate.shared_memory;
         });
}

Score highest_occupancy(const RecordedSweep& sweep) {
  return by_rule(sweep, [&sweep](const Candidate& candidate) {
    const Occupancy fit = occupancy(sweep.device->sm, candidate.shape());
    return fit.blocks_per_sm * fit.block.warps;
  });
}

/// It is told the total, and stops when a trial of average length would pass the budget.
Score random_search(const RecordedSweep& sweep, double budget) {
  constexpr int runs = 1000;
  RandomBits random(1);
  std::vector<Seconds> times = sweep.times;
  const double average = 1 / static_cast<double>(times.size());
  Score mean;
  for (int run = 0; run < runs; ++run) {
    Seconds best = never;
    double cost = 0;
    for (std::size_t i = 0; i < times.size() && (i < 2 || cost + average <= budget); ++i) {
      std::swap(times[i], times[i + random() % (times.size() - i)]);
      best = std::min(best, times[i]);
      cost += times[i] / sweep.total;
      mean.trials += 1.0 / runs;
    }
    mean.log_loss += std::log(best / sweep.best) / runs;
    mean.cost += cost / runs;
  }
  return mean;
}

class Study {
 public:
  explicit Study(const std::filesystem::path& path) : sweeps_(read_sweeps(path)) {}

  [[nodiscard]] const std::vector<RecordedSweep>& sweeps() const { return sweeps_; }

  /// The tuner, knowing the sweeps that differ from the one in hand in `left_out`. With no budget, the model alone.
  [[nodiscard]] auto tuner(std::string RecordedSweep::*left_out, std::optional<Budget> budget,
                           bool details = false) const {
    return [=, this](const RecordedSweep& sweep) {
      std::vector<KnownKernel> known;
      for (const RecordedSweep& other : sweeps_) {
        if (other.*left_out != sweep.*left_out) known.push_back(other.fitted);
      }
      return score_of(tune(details ? sweep.candidates : sweep.bare_shapes, {details ? sweep.device : std::nullopt},
                           budget ? sweep.timer : Timer(), budget.value_or(Budget()), known),
                      sweep);
    };
  }

  /// Adds a row of means to the results.
  Json add(std::string_view method, std::string_view left_out, std::optional<double> budget, const Method& run) {
    Score sum;
    double count = 0;
    double worst = 0;
    for (const RecordedSweep& sweep : sweeps_) {
      const std::optional<Score> score = run(sweep);
      if (!score) continue;
      sum = {sum.log_loss + score->log_loss, sum.cost + score->cost, sum.trials + score->trials};
      worst = std::max(worst, score->log_loss);
      ++count;
    }
    if (count == 0) return {};
    const double loss = std::exp(sum.log_loss / count);
    table.add({std::string(method), std::string(left_out), budget ? fmt::format("{:.0f}%", 100 * *budget) : "",
               fmt::format("{}", count), fmt::format("{:.3f}", loss), fmt::format("{:.2f}", std::exp(worst)),
               fmt::format("{:.1f}%", 100 * sum.cost / count), fmt::format("{:.1f}", sum.trials / count)});
    return results.emplace_back(Json{{"method", method},
                                     {"left_out", left_out.empty() ? Json() : Json(left_out)},
                                     {"budget", or_null(budget)},
                                     {"sweeps", static_cast<int>(count)},
                                     {"loss", loss},
                                     {"worst_loss", std::exp(worst)},
                                     {"cost", sum.cost / count},
                                     {"trials", sum.trials / count}});
  }

  TextTable table{{"<method", "<left out", "budget", "sweeps", "loss", "worst", "cost", "trials"}};
  Json results = Json::array();

 private:
  std::vector<RecordedSweep> sweeps_;
};

Method with_occupancy_inputs(const Method& method) {
  return [method](const RecordedSweep& sweep) { return has_occupancy_inputs(sweep) ? method(sweep) : std::nullopt; };
}

ChartRow add_curves(Study& study) {
  Chart loss{"Chosen time above the best, %", "budget, % of exhaustive search"};
  for (const double budget : budgets) loss.x.push_back(100 * budget);
  Chart cost{"Cost, % of exhaustive search", loss.x_title, loss.x};
  const auto curve = [&](const std::string& name, const std::function<Json(double)>& at) {
    loss.lines.push_back({name});
    cost.lines.push_back({name});
    for (const double budget : budgets) {
      const Json row = at(budget);
      loss.lines.back().y.push_back(100 * (row["loss"].get<double>() - 1));
      cost.lines.back().y.push_back(100 * row["cost"].get<double>());
    }
  };
  const Json fixed = study.add("always 256 threads", "", {}, always_256);
  curve("always 256 threads", [&fixed](double) { return Json(fixed); });
  curve("random search", [&study](double budget) {
    return study.add("random search", "", budget, [budget](const auto& sweep) { return random_search(sweep, budget); });
  });
  curve("tuner, kernel left out", [&study](double budget) {
    return study.add("tuner", "kernel", budget, study.tuner(&RecordedSweep::kernel, Budget{budget, 0}));
  });
  curve("tuner, GPU left out", [&study](double budget) {
    return study.add("tuner", "gpu", budget, study.tuner(&RecordedSweep::gpu, Budget{budget, 0}));
  });
  return {"Loss against cost", {loss, cost}};
}

}  // namespace

Reproduction reproduce_work_group(const std::filesystem::path& sweeps) {
  Study study(sweeps);
  constexpr auto gpu = &RecordedSweep::gpu;
  constexpr auto kernel = &RecordedSweep::kernel;
  study.add("tuner, default", "gpu", {}, study.tuner(gpu, Budget()));
  study.add("tuner, default", "kernel", {}, study.tuner(kernel, Budget()));
  study.add("tuner, default, with details", "gpu", {}, study.tuner(gpu, Budget(), true));
  study.add("tuner, default, with details", "kernel", {}, study.tuner(kernel, Budget(), true));
  study.add("model alone", "gpu", {}, study.tuner(gpu, {}));
  study.add("model alone", "kernel", {}, study.tuner(kernel, {}));
  const ChartRow curves = add_curves(study);
  study.add("highest occupancy", "", {}, with_occupancy_inputs(highest_occupancy));
  study.add("model alone, with details", "gpu", {}, with_occupancy_inputs(study.tuner(gpu, {}, true)));

  Json each = Json::array();
  for (const RecordedSweep& sweep : study.sweeps()) {
    const Score score = study.tuner(gpu, Budget())(sweep);
    const auto& [centre, residual, weights] = sweep.fitted;
    each.push_back({{"sweep", sweep.name},
                    {"loss", std::exp(score.log_loss)},
                    {"cost", score.cost},
                    {"trials", static_cast<int>(score.trials)},
                    {"fit", {{"centre", centre}, {"residual", residual}, {"weights", weights}}}});
  }
  const std::string title = "Work-group tuning (Dao and Lee, TPDS 2018)";
  const std::string legend =
      "Loss is chosen over best time, as a geometric mean. Cost is the trials' time over that of all shapes.\n"
      "The paper, on its own 54 kernels and four GPUs: a loss of at most 1.14 for a cost of at most 8%.\n"
      "The tuner is given bare shapes or, with details, any device, registers, shared memory and grid on record.\n";
  return {{{"results", study.results}, {"sweeps", each}},
          fmt::format("{}\n\n{}\n{}", title, study.table.text(), legend),
          {title, legend, {curves}, study.table.text()},
          {}};
}

}  // namespace roofshare
