// The schema of a value. Backends declare their schemas in TOML; those of the profile format are
// in format.hpp.
#pragma once

#include "halcfg/value.hpp"

#include <limits>

namespace halcfg {

struct field_schema {
  enum class kind {
    string,
    integer,
    real,
    boolean,
    /// A string that is printed bare: `f32`.
    keyword,
    /// A string that is printed in angle brackets: `<MFMA_F32_16x16x4_F32>`.
    enumerator,
    /// A list of names, printed as `fp32|fp16`, or `none`.
    flags,
    /// `+name` and `-name` items, merged by name and printed as one string.
    features,
    /// Like `features` without signs; `-name` removes an inherited item.
    tags,
    /// `{ mlir = "..." }`
    attribute,
    /// A table of the declared `keys`, printed as `<a = 1, b = 2>`.
    record,
    /// A table with arbitrary keys, printed as a dictionary. If `keys` has an element, it describes
    /// every entry.
    table,
    any,
  };

  /// How a field determines whether code that is compiled for one device runs on another.
  enum class fit_rule {
    /// The compatibility of different values is unknown.
    unknown,
    /// The field affects code generation, but requires nothing of the hardware.
    tuning,
    same,
    /// The hardware has each item, and at least the level of one that matches `levels`.
    subset,
    /// The hardware's numbers are no lower.
    at_most,
    /// A subset, if the code has `subgroup` operations or `mma` intrinsics; otherwise tuning.
    subgroup_sizes,
    /// NVIDIA's `sm_NN`.
    compute_capability,
    /// One of the fields that are compared together, using the CPU database.
    cpu,
  };

  std::string name = {};
  kind type = kind::any;
  std::string description = {};
  /// The value is a list of `type`. A single value counts as a list of one item.
  bool list = false;
  bool required = false;

  /// The allowed strings. If this and `patterns` are empty, all are.
  strings values = {};
  /// Glob patterns of further allowed strings.
  strings patterns = {};
  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  bool power_of_two = false;
  /// The exact length of a list; 0 for any.
  std::size_t length = 0;
  /// The list must be sorted in non-decreasing order.
  bool ascending = false;
  /// The fields of a record in printing order, or the schema of the entries of a table.
  std::vector<field_schema> keys = {};

  /// The value if no profile sets one.
  value default_value = {};
  /// A value that is never printed, because IREE uses it only when the key is absent.
  value omitted = {};
  /// Paths within `executable`. A table that changes one of them discards this inherited key.
  strings follows = {};
  /// Patterns of features that are levels of one capability, such as `ptx*`: a table that adds one
  /// discards the inherited ones.
  strings levels = {};
  /// The key's name in the target, if that differs.
  std::string printed_as = {};
  /// The prefix printed before a record's `<...>`, such as `#iree_gpu.target`.
  std::string mnemonic = {};
  fit_rule fit = fit_rule::unknown;

  bool is_feature_list() const { return type == kind::features || type == kind::tags; }
  bool takes_list() const { return list || type == kind::flags || is_feature_list(); }

  /// Returns the field `field_name` of this record, or null.
  HALCFG_NOINLINE const field_schema *find(std::string_view field_name) const {
    for (const field_schema &field : keys)
      if (field.name == field_name)
        return &field;
    return nullptr;
  }

  /// Returns the schema of `entry_name` in this record or table. That of an undeclared entry
  /// accepts any value.
  HALCFG_NOINLINE const field_schema &get_entry_schema(std::string_view entry_name) const {
    static const field_schema unconstrained;
    const field_schema *schema =
        type == kind::table && !keys.empty() ? keys.data() : find(entry_name);
    return schema ? *schema : unconstrained;
  }
};

/// Returns `feature` without its sign: `avx2` for both `+avx2` and `-avx2`.
inline std::string_view feature_name(std::string_view feature) {
  return feature.substr(feature.starts_with('+') || feature.starts_with('-') ? 1 : 0);
}

/// Orders the levels of one feature, which differ only in a number: `zvl64b` is below `zvl128b`.
inline bool is_lower_level(std::string_view a, std::string_view b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

/// Returns the highest of `features` that matches `pattern`; empty if none does.
///
///     find_highest_level({"+ptx76", "+ptx84"}, "ptx*") == "+ptx84"
inline std::string find_highest_level(const strings &features, std::string_view pattern) {
  std::string highest;
  for (const std::string &feature : features)
    if (!feature.starts_with('-') && text::matches(pattern, feature_name(feature)) &&
        is_lower_level(highest, feature))
      highest = feature;
  return highest;
}

} // namespace halcfg
