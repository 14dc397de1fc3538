// A CPU architecture: LLVM's tables for it, and IREE's handling of it.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/impl/support/lazy.hpp"
#include "halcfg/value.hpp"

#include <map>

namespace halcfg {

using name_lists = std::map<std::string, strings, std::less<>>;

/// Returns the list for `name`, or an empty list.
///
///     get_list(arch.database->features, "avx2") // {"avx", "sse", ...}
HALCFG_NOINLINE const strings &get_list(const name_lists &lists, std::string_view name) {
  static const strings empty;
  const auto entry = lists.find(name);
  return entry == lists.end() ? empty : entry->second;
}

/// LLVM's tables for one architecture, from the generated files in `configs/cpu-facts/`.
struct cpu_database {
  /// Applies to a triple if each part that `when` names has one of the values listed there.
  struct layout {
    name_lists when;
    /// `elf`, `dll`, `dylib` or `wasm`, or `other`.
    std::string object_format;
    std::string data_layout;
  };

  /// Maps a CPU to the features that IREE lists for it, in IREE's order.
  name_lists cpus;
  /// Maps a feature to the sorted features that it implies transitively.
  name_lists features;
  /// Maps an architecture to the valid first components of a triple.
  name_lists triple_prefixes;
  /// Maps `system`, `environment` and `suffix` to the valid values of that component of a triple.
  name_lists parts;
  /// The last layout that applies takes precedence. The first always applies.
  std::vector<layout> layouts;
  /// The errors from reading the files.
  diagnostics errors;
};

/// An `architectures.NAME` table of a backend. format.hpp describes each field.
struct architecture {
  /// The CPU features that a module can query when it loads.
  struct feature_queries {
    strings baseline;
    /// Each queryable feature and the features that it guarantees, in ascending order of rank.
    std::vector<std::pair<std::string, strings>> features;
    value cpu;
  };

  /// LLVM's name: `aarch64`.
  std::string name;
  /// IREE's name, as in a format: `arm_64`.
  std::string format_name;
  location where;
  bool can_embed = true;
  bool sorts_features = false;
  value always;
  strings spellings, implicit, never_emitted, retired;
  /// The CPUs that represent no product; never empty.
  strings generic_cpus;
  name_lists gains, parts, needs;
  std::int64_t default_vector_bytes = 0;
  std::vector<std::pair<std::string, std::int64_t>> vector_bytes;
  std::optional<feature_queries> at_load;

  /// The valid first components of a triple, such as `armv7em`.
  strings triple_prefixes;
  lazy<cpu_database> database;

  bool is_retired(std::string_view cpu_or_feature) const {
    return text::contains(retired, cpu_or_feature);
  }

  /// Returns true if IREE's LLVM supports `feature`, in general or as an addition to `cpu`.
  bool supports_feature(std::string_view feature, std::string_view cpu) const {
    return text::contains(get_list(gains, cpu), feature) ||
           (!is_retired(feature) && database->features.contains(feature));
  }

  /// Returns the vector size in bytes of a CPU whose features satisfy `has_feature`.
  template <class Predicate> std::int64_t compute_vector_bytes(const Predicate &has_feature) const {
    std::int64_t max_bytes = default_vector_bytes;
    for (const auto &[feature, bytes] : vector_bytes)
      if (bytes > max_bytes && has_feature(feature))
        max_bytes = bytes;
    return max_bytes;
  }
};

} // namespace halcfg
