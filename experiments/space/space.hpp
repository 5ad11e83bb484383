#pragma once

#include "experiments/space/axis.hpp"
#include "traces/scenario/reader.hpp"

namespace roofshare {

/// An index along each dimension.
using Point = std::vector<std::size_t>;

/// The point with that number in a grid whose last dimension changes fastest.
void point_in_grid(std::size_t number, std::span<const std::size_t> sizes, Point& point);
double grid_size(std::span<const std::size_t> sizes);

/// The scenarios that some axes span. Each axis is a dimension, but for those that are paired, which share one.
class Space {
 public:
  /// From the keys `vary` and `pair` of a study. Throws an InputError if they are malformed.
  Space(ScenarioDocument document, const Fields& study);

  /// Reads every listed value and the ends of every range, which also loads each file before any worker is forked.
  /// Throws an InputError for what is wrong with the space as a whole: an unknown key, a malformed value, a key that
  /// no point would use. Returns a point whose values are all in range.
  Point check();

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] const std::vector<std::size_t>& sizes() const { return sizes_; }
  [[nodiscard]] const ScenarioDocument& document() const { return document_; }
  ScenarioReader& reader() { return reader_; }

  /// Any indices beyond the space's own are ignored. It redoes only the edits that differ from the last call's.
  const NodePtr& root_at(std::span<const std::size_t> point);
  /// Valid until the next call. Throws an InputError if the point is illegal.
  const Scenario& scenario_at(std::span<const std::size_t> point) { return reader_.read(root_at(point)); }
  /// Of the last point, by axis.
  [[nodiscard]] const std::vector<std::string>& values() const { return values_; }

 private:
  /// An axis at the current point. Levels are sorted so that `device` is set before `device.sms`.
  struct Level {
    std::size_t axis = 0;
    std::optional<std::size_t> index{};
    NodePtr value{};
    NodePtr root{};  ///< With this level and those before it applied.
  };

  void read_pair(const Value& keys, std::vector<std::size_t>& leaders) const;

  ScenarioDocument document_;
  ScenarioReader reader_;
  std::vector<Axis> axes_;
  std::vector<std::size_t> dimensions_;  ///< By axis.
  std::vector<std::size_t> sizes_;
  std::vector<Level> levels_;
  std::vector<std::string> values_;
};

}  // namespace roofshare
