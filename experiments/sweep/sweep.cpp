#include "experiments/sweep/sweep.hpp"

#include <fmt/format.h>

#include "experiments/sweep/record.hpp"
#include "models/words.hpp"
#include "traces/text/files.hpp"
#include "traces/text/table.hpp"

namespace roofshare {
namespace {

constexpr int max_replications = 1'000'000;

/// A row must be one line, so that whole ones can be counted after a crash.
void append_label(std::string& row, std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\0'; }, ' ');
  append_cell(row, text);
}

}  // namespace

Sweep::Sweep(ScenarioDocument document, const NodePtr& plan)
    : space_(std::move(document), Fields({*plan, "sweep"}, sweep_keys)) {
  const Fields fields({*plan, "sweep"}, sweep_keys);
  const FilesRead inputs;
  if (!space_.document().simtbs_file.empty()) FilesRead::add(space_.document().simtbs_file);
  const Scenario& any = space_.scenario_at(space_.check());
  has_queues_ = std::ranges::any_of(any.tenants, is_open);
  read_design(fields, any.tenants.size());
  if (mix_size_ > 0 && any.table) fields["mixes"]->fail("the kernels of a SimTBS file cannot be mixed");
  if (const auto replications = fields["replications"]) {
    replications_ = replications->count(1, max_replications);
    const auto is_seed = [](const Axis& axis) { return same_word(axis.key().text(), "seed"); };
    if (replications_ > 1 && std::ranges::any_of(space_.axes(), is_seed))
      replications->fail("they vary the seed themselves");
  }
  if (space_.axes().empty() && mix_size_ == 0 && replications_ == 1) {
    throw InputError("there is nothing to sweep; give --vary KEY=VALUES, --mixes or --replications");
  }
  name_columns(fields, any);
  record_ = make_record(space_.document(), *plan, inputs.paths, titles_, points());
}

void Sweep::read_design(const Fields& plan, std::size_t tenants) {
  const auto too_many = [] {
    return InputError(fmt::format("the sweep has more points than the limit of {}", max_sweep_points));
  };
  design_.sizes = space_.sizes();
  if (const auto mixes = plan["mixes"]) {
    mix_size_ = mixes->count(1, static_cast<int>(tenants));
    if (subset_count(tenants, mix_size_) > max_sweep_points) throw too_many();
    design_.sizes.insert(design_.sizes.begin(), static_cast<std::size_t>(subset_count(tenants, mix_size_)));
  }
  const auto seed = plan["sample_seed"];
  if (plan["random"] || plan["latin"]) {
    design_.kind = plan["latin"] ? Design::Kind::latin : Design::Kind::random;
    design_.points = plan.one_of({"random", "latin"}).count(1, max_sweep_points);
    if (seed) design_.seed = seed->count(0);
    return;
  }
  if (seed) seed->fail("it goes with 'random' or 'latin'");
  if (const auto open = std::ranges::find_if(space_.axes(), &Axis::is_interval); open != space_.axes().end()) {
    throw InputError(open->key().origin(),
                     "a range is from:to:step or from:to:xFACTOR, unless --random or --latin draws from it");
  }
  if (grid_size(design_.sizes) > max_sweep_points) throw too_many();
  design_.points = static_cast<std::size_t>(grid_size(design_.sizes));
}

void Sweep::name_columns(const Fields& plan, const Scenario& any) {
  for (const Tenant& tenant : any.tenants) tenant_names_.push_back(tenant.name);
  Result names_only;
  if (any.table) names_only.simtbs.emplace();
  for (std::size_t i = 0; i < (mix_size_ > 0 ? mix_size_ : any.tenants.size()); ++i) {
    names_only.tenants.push_back({mix_size_ > 0 ? std::to_string(i + 1) : tenant_names_[i]});
    if (mix_size_ > 0) titles_.push_back(fmt::format("tenants.{}.name", i + 1));
  }
  for (const Axis& axis : space_.axes()) titles_.push_back(axis.key().text());
  titles_.emplace_back("status");

  std::vector<std::string> patterns;
  const auto fields = plan["fields"];
  for (const NodePtr& pattern : words_of(fields)) patterns.push_back(pattern->text);
  columns_ = FigureColumns(names_only, patterns, replications_ > 1, fields ? fields->node.origin : Origin());
  titles_.insert(titles_.end(), columns_.titles().begin(), columns_.titles().end());
}

void Sweep::append_outcome(const Scenario& scenario, std::string& rows) {
  if (replications_ == 1) {
    const Result& result = simulator_.run(scenario);
    columns_.append(rows += "ok", result);
    return;
  }
  // Every point has the same seeds, and so the same arrivals: differences between points are then not luck.
  FigureColumns::Tallies tallies;
  Scenario replica = scenario;
  for (int run = 0; run < replications_; ++run, ++replica.seed) columns_.tally(simulator_.run(replica), tallies);
  FigureColumns::append(rows += "ok", tallies);
}

bool Sweep::append_row(std::size_t number, std::string& rows) {
  design_.locate(number, point_);
  const std::vector<std::size_t> mix =
      mix_size_ > 0 ? subset(point_.front(), tenant_names_.size(), mix_size_) : Point();
  std::string outcome;
  bool legal = true;
  try {
    const Scenario& whole = space_.scenario_at(std::span(point_).subspan(mix.empty() ? 0 : 1));
    std::optional<Scenario> part;
    if (!mix.empty()) part.emplace(whole).tenants.clear();
    for (const std::size_t tenant : mix) part->tenants.push_back(whole.tenants[tenant]);
    outcome.reserve(columns_.titles().size() * std::numeric_limits<double>::max_digits10);
    append_outcome(part ? *part : whole, outcome);
  } catch (const InputError& error) {
    append_label(outcome, std::string(error.cause()));
    outcome.append(columns_.titles().size(), ',');
    legal = false;
  }
  for (const std::size_t tenant : mix) {
    append_label(rows, tenant_names_[tenant]);
    rows += ',';
  }
  for (const std::string& value : space_.values()) {
    append_label(rows, value);
    rows += ',';
  }
  rows.append(outcome) += '\n';
  return legal;
}

}  // namespace roofshare
