// One executable of a module, with the conditions that a device must satisfy to load it.
#pragma once

#include "halcfg/device.hpp"

#include <limits>

namespace halcfg {

/// A `hal.device.query` whose result must be in the inclusive range from `min` to `max`.
struct device_query_condition {
  static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

  std::string category;
  std::string key;
  std::int64_t min = 1;
  std::int64_t max = unbounded;
};

struct fat_variant {
  /// Inclusive bounds on a GPU's version, as `10 * major + minor`.
  struct version_range {
    std::int64_t min = 0;
    std::int64_t max = device_query_condition::unbounded;

    bool is_bounded() const { return max != device_query_condition::unbounded; }
    bool contains(std::int64_t version) const { return min <= version && version <= max; }
  };

  /// The member as it is compiled, without the features that the runtime cannot test for.
  device compiled;
  /// Describes each feature of the member that `compiled` lacks.
  strings left_out = {};
  /// The CPU features that the runtime must report, the most advanced first.
  strings features = {};
  std::optional<version_range> capability = {};
  /// The only subgroup size at which the kernels compute correct results.
  std::optional<device_query_condition> subgroup_size = {};
  /// The types and limits that a GPU must have.
  std::vector<device_query_condition> limits = {};
  /// Within a format, the variant of higher rank is tried first. Equal ranks mean equal conditions.
  std::vector<std::int64_t> rank = {};

  const std::string &get_format() const { return compiled.get_executable().get_format(); }
  bool has_conditions() const {
    return !features.empty() || capability || subgroup_size || !limits.empty();
  }
};

} // namespace halcfg
