// Definitions for selection.hpp.
#pragma once

#include "halcfg/impl/resolve/conflict.hpp"
#include "halcfg/impl/resolve/cpu/load_conditions.hpp"
#include "halcfg/impl/resolve/gpu/load_conditions.hpp"

namespace halcfg {

namespace detail {

/// Adds the load conditions of `variant`, which is an executable of `target`.
inline void add_conditions(fat_variant &variant, const device_target &target, diagnostics &errors) {
  const load_queries &queries = variant.compiled.backend->at_load;
  if (queries.subgroup_size)
    add_subgroup_size_condition(variant, *queries.subgroup_size);
  if (!target.is_bundle && !target.has_fallback)
    return;
  if (const value &cpu = variant.compiled.get_executable().get_cpu().name; cpu.unchecked)
    errors.add({cpu.where, "a module cannot test for a CPU whose features are unknown",
                "name a CPU that is known, and add to its cpu_features"});
  else if (const architecture *arch = get_testable_architecture(variant.compiled))
    add_cpu_feature_conditions(variant, *arch);
  else if (queries.version)
    add_version_condition(variant, queries);
  else if (!queries.limits.empty())
    add_limit_conditions(variant, queries, /*drops_untested=*/target.is_bundle);
}

/// Returns the error for the variants `a` and `b` of `bundle`, which have the same conditions.
inline diagnostic make_ambiguity_error(const device_target &bundle, const fat_variant &a,
                                       const fat_variant &b) {
  std::string hint = a.compiled.backend->at_load.hint;
  if (!b.rank.empty() || get_testable_architecture(b.compiled))
    hint = "both have the same load conditions: keep one, or list them in a [fleet]";
  else if (hint.empty())
    hint = "keep the one that runs on both, or compile a module for each";
  return make_device_pair_error(
      bundle.where, a.compiled, b.compiled,
      concat({"IREE's runtime cannot distinguish a device for ", quote(b.compiled.name),
              " from one for ", quote(a.compiled.name), ", so a bundle cannot hold both"}),
      hint);
}

/// Reports the `conflicts` in a format whose name IREE's compiler reads. Such a format cannot be
/// renamed, and renaming is how `halcfg compile` separates variants.
inline void check_single_formats(const std::vector<format_conflict> &conflicts,
                                 diagnostics &errors) {
  for (const format_conflict &conflict : conflicts)
    if (const std::string &format = conflict.first->get_executable().get_format();
        contains(conflict.first->backend->at_load.single_formats, format))
      errors.add(make_device_pair_error(conflict.where, *conflict.first, *conflict.second,
                                        "a module can hold only one executable of the format " +
                                            quote(format),
                                        "compile a module for each"));
}

} // namespace detail

HALCFG_INLINE bool is_tried_before(const fat_variant &a, const fat_variant &b) {
  return a.get_format() != b.get_format() ? a.get_format() < b.get_format() : a.rank > b.rank;
}

HALCFG_INLINE std::string describe_conditions(const fat_variant &variant) {
  const auto format_version = [](std::int64_t version) {
    return std::to_string(version / 10) + '.' + std::to_string(version % 10);
  };
  strings parts{variant.get_format()};
  parts.insert(parts.end(), variant.features.begin(), variant.features.end());
  if (const auto &range = variant.capability)
    parts.push_back("compute capability " + format_version(range->min) +
                    (!range->is_bounded()       ? " or later"
                     : range->max != range->min ? " to " + format_version(range->max)
                                                : ""));
  if (variant.subgroup_size)
    parts.push_back("subgroups of " + std::to_string(variant.subgroup_size->min));
  for (const device_query_condition &limit : variant.limits)
    parts.push_back(limit.key + (limit.min == 1 ? "" : " of " + std::to_string(limit.min)));
  return text::join(parts, ", ");
}

HALCFG_INLINE result<std::vector<fat_variant>> get_fat_variants(const device_target &target) {
  using namespace detail;
  std::vector<fat_variant> variants;
  diagnostics errors;
  for (const executable_target &executable : target.executables)
    add_conditions(variants.emplace_back(fat_variant{executable.get_device()}), target, errors);

  std::sort(variants.begin(), variants.end(), is_tried_before);
  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (i > 0 && !is_tried_before(variants[i - 1], variants[i]))
      errors.add(make_ambiguity_error(target, variants[i - 1], variants[i]));
    if (variants[i].capability && target.is_bundle)
      limit_workgroup_memory(variants[i], {variants.data(), i});
  }
  if (!errors.empty())
    return errors;
  return variants;
}

HALCFG_INLINE result<fat_variant> get_bundle_variant(const device &leaf) {
  auto variants = get_fat_variants({.executables = {leaf.get_executable()}, .is_bundle = true});
  if (!variants)
    return variants.errors();
  return std::move(variants->front());
}

HALCFG_INLINE diagnostics check_variant_selection(const device &root) {
  diagnostics errors;
  if (root.is_leaf())
    return errors;
  const std::vector<format_conflict> conflicts = find_format_conflicts({&root});
  detail::check_single_formats(conflicts, errors);
  for (const format_conflict &conflict : conflicts)
    if (conflict.type == format_conflict::kind::select)
      errors.add(to_diagnostic(conflict));
  for (const device_target &target : get_targets(root))
    errors.add(get_fat_variants(target).errors());
  return errors;
}

HALCFG_INLINE diagnostics check_variants(const std::vector<const device *> &devices) {
  diagnostics errors;
  for (const format_conflict &conflict : find_format_conflicts(devices))
    errors.add(to_diagnostic(conflict));
  if (const auto conflicts = find_cross_device_conflicts(devices); !conflicts.empty())
    errors.add(to_diagnostic(conflicts[0]));
  for (std::size_t i = 0; i < devices.size() && errors.empty(); ++i) {
    for (const device_target &target : get_targets(*devices[i])) {
      if (!target.is_bundle && !target.has_fallback)
        continue;
      const result<std::vector<fat_variant>> variants = get_fat_variants(target);
      if (!variants)
        return variants.errors();
      // A version condition is not needed: a GPU driver rejects code for a later version by itself.
      for (const fat_variant &variant : *variants)
        if (!variant.features.empty() || variant.subgroup_size)
          errors.add({devices[i]->where,
                      "IREE would run the code for " + text::quote(variant.compiled.name) +
                          " without testing whether the device supports it",
                      "only `halcfg compile` makes a module choose its code at load"});
    }
  }
  return errors;
}

} // namespace halcfg
