#include "experiments/space/space.hpp"

#include <fmt/format.h>

#include <numeric>

#include "models/random.hpp"
#include "models/words.hpp"

namespace roofshare {

void point_in_grid(std::size_t number, std::span<const std::size_t> sizes, Point& point) {
  point.resize(sizes.size());
  for (std::size_t i = sizes.size(); i-- > 0; number /= sizes[i]) point[i] = number % sizes[i];
}

double grid_size(std::span<const std::size_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies());
}

Space::Space(ScenarioDocument document, const Fields& study) : document_(std::move(document)), reader_(document_) {
  const auto vary = study["vary"];
  if (vary && vary->node.kind != Node::Kind::mapping) vary->fail("expected 'KEY: VALUES' pairs");
  for (const auto& [key, values] : vary ? vary->node.entries : std::vector<Node::Entry>()) {
    Axis axis(key, *values, *document_.root);
    const auto same =
        std::ranges::find_if(axes_, [&axis](const Axis& other) { return other.key().same_as(axis.key()); });
    if (same != axes_.end()) {
      // The command line comes first, and overrules the file.
      if (values->in_file && same->key().origin().line == 0) continue;
      throw InputError(axis.key().origin(), "the key is varied twice");
    }
    const auto pins_it = [&axis](const Setting& setting) { return setting.key.same_as(axis.key()); };
    if (values->in_file && std::ranges::any_of(document_.settings, pins_it)) continue;
    // A device that is set is still the one that measurements belong to, and a policy's parameters are kept.
    if (!same_word(key, "device") && !same_word(key, "policy") && std::ranges::any_of(document_.settings, pins_it)) {
      throw InputError(axis.key().origin(), "the key is also given by --set");
    }
    levels_.push_back({axes_.size()});
    axes_.push_back(std::move(axis));
  }
  std::ranges::stable_sort(levels_, {}, [this](const Level& level) { return axes_[level.axis].key().depth(); });
  values_.resize(axes_.size());

  std::vector<std::size_t> leaders(axes_.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  if (const auto pairs = study["pair"]) {
    for (const Value& keys : pairs->one_or_more()) read_pair(keys, leaders);
  }
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    dimensions_.push_back(leaders[axis] == axis ? sizes_.size() : dimensions_[leaders[axis]]);
    if (leaders[axis] == axis) sizes_.push_back(axes_[axis].size());
  }
}

/// Each axis gets the first of those that it moves with.
void Space::read_pair(const Value& keys, std::vector<std::size_t>& leaders) const {
  std::vector<std::size_t> paired;
  for (const NodePtr& word : words_of(keys)) {
    const KeyPath key(word->text, *document_.root, keys.node.origin);
    const auto found = std::ranges::find_if(axes_, [&key](const Axis& axis) { return axis.key().same_as(key); });
    if (found == axes_.end()) keys.fail(fmt::format("'{}' is not varied", word->text));
    paired.push_back(leaders[found - axes_.begin()]);
  }
  if (paired.size() < 2) keys.fail("name the keys that move together, as in device.sms,device.dram_bandwidth");
  const std::size_t first = std::ranges::min(paired);
  for (const std::size_t axis : paired) {
    if (axes_[axis].size() != axes_[first].size()) {
      keys.fail(fmt::format("'{}' has {} values, and '{}' has {}", axes_[first].key().text(), axes_[first].size(),
                            axes_[axis].key().text(), axes_[axis].size()));
    }
    std::ranges::replace(leaders, axis, first);
  }
}

const NodePtr& Space::root_at(std::span<const std::size_t> point) {
  bool changed = false;
  for (Level& level : levels_) {
    const std::size_t index = point[dimensions_[level.axis]];
    if (std::exchange(level.index, index) != index) {
      level.value = axes_[level.axis].value(index);
      values_[level.axis] = level.value->kind == Node::Kind::scalar ? level.value->text : axes_[level.axis].text(index);
      changed = true;
    }
    if (changed) level.root.reset();
  }
  const NodePtr* root = &document_.root;
  for (Level& level : levels_) {
    if (!level.root) level.root = document_.with(*root, axes_[level.axis].key(), level.value);
    root = &level.root;
  }
  return *root;
}

Point Space::check() {
  std::vector<KeyPath> unused;
  std::ranges::transform(document_.settings, std::back_inserter(unused), &Setting::key);
  for (const Axis& axis : axes_) unused.push_back(axis.key());
  std::optional<OutOfRange> refusal;
  const auto probe = [&](const Point& point) {
    try {
      const Scenario& scenario = scenario_at(point);
      std::erase_if(unused, [&scenario](const KeyPath& key) { return key.used_by(scenario); });
      return true;
    } catch (const OutOfRange& error) {
      refusal = error;
      return false;
    }
  };

  // A value out of range hides the faults behind it, so vary each axis about a point that has none.
  constexpr std::size_t attempts = 1000;
  Point centre(sizes_.size());
  std::ranges::transform(sizes_, centre.begin(), [](std::size_t size) { return size / 2; });
  RandomBits random(1);
  for (std::size_t attempt = 0; !probe(centre); ++attempt) {
    if (attempt == attempts) throw OutOfRange(refusal.value());
    point_in_grid(grid_size(sizes_) <= attempts ? attempt : random(), sizes_, centre);
  }
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    Point point = centre;
    std::size_t& index = point[dimensions_[axis]];
    for (index = 0; index < axes_[axis].size(); ++index) {
      if (axes_[axis].is_range() && index == 2) index = axes_[axis].size() - 1;
      probe(point);
    }
  }
  if (!unused.empty()) throw unused.front().unused();
  return centre;
}

}  // namespace roofshare
