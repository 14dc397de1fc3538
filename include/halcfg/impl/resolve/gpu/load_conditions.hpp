// Determines the conditions that a module evaluates before it loads a GPU variant.
#pragma once

#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/resolve/gpu/nvidia.hpp"
#include "halcfg/impl/resolve/variants/variant.hpp"
#include "halcfg/impl/schema/equivalence.hpp"
#include "halcfg/impl/support/value_builder.hpp"

namespace halcfg::detail {

inline gpu_view get_gpu(const fat_variant &variant) {
  return variant.compiled.get_executable().get_gpu();
}

inline void add_version_condition(fat_variant &variant, const load_queries &queries) {
  const auto version = compute_capability::parse(get_gpu(variant).arch.text);
  if (!version || version->prefix != queries.version->prefix)
    return;
  variant.capability = {version->number, version->get_max_version(queries)};
  variant.rank = {variant.capability->min, -variant.capability->max};
}

/// Lowers the workgroup memory of `variant` to the minimum among the GPUs that load it, since a
/// newer GPU may have less than an older one. The variants in `earlier` are tried first.
inline void limit_workgroup_memory(fat_variant &variant, std::span<const fat_variant> earlier) {
  const value &original = get_gpu(variant).workgroup_memory;
  const value *minimum = &original;
  for (const auto &[version, bytes] : variant.compiled.backend->at_load.workgroup_memory) {
    const auto accepts_version = [&](const fat_variant &candidate) {
      return candidate.capability && candidate.capability->contains(version);
    };
    if (bytes.integer < minimum->integer && accepts_version(variant) &&
        !any_of(earlier, accepts_version))
      minimum = &bytes;
  }
  if (minimum == &original)
    return;
  variant.left_out.push_back("workgroup memory above " + to_string(*minimum) + " bytes");
  set_at(variant.compiled.table, get_executable_path(gpu_key::workgroup_memory), *minimum);
}

/// IREE's kernels assume the smallest subgroup size of their target, and do not request it from the
/// driver, so the module must test for it.
inline void add_subgroup_size_condition(fat_variant &variant, const load_queries::query &query) {
  const gpu_view gpu = get_gpu(variant);
  if (!gpu.has_subgroup_operations() || gpu.subgroup_sizes.items().empty())
    return;
  std::int64_t size = device_query_condition::unbounded;
  for (const value &choice : gpu.subgroup_sizes.items())
    size = std::min(size, choice.integer);
  variant.subgroup_size = device_query_condition{query.category, query.key, size, size};
}

/// Adds to `variant` a condition for each item of `entry`, which is one key of `gpu.wgp`. Returns
/// `entry` without the items that cannot be queried and that some GPUs lack.
inline value add_item_conditions(fat_variant &variant, const value &entry,
                                 const load_queries::limit &limit) {
  const std::span<const value> guaranteed = limit.guaranteed.items();
  std::vector<value> retained;
  for (std::size_t i = 0; i < entry.items().size(); ++i) {
    const value &item = entry.items()[i];
    const bool is_number = item.is(value::kind::integer) && i < guaranteed.size();
    const std::string query_key =
        is_number && i < limit.keys.size() ? limit.keys[i] : limit.items[item.text].text;
    if (is_number ? item.integer <= guaranteed[i].integer
                  : any_of(guaranteed, [&](const value &flag) { return flag == item; })) {
      retained.push_back(item);
    } else if (!query_key.empty()) {
      retained.push_back(item);
      variant.limits.push_back({limit.category, query_key, is_number ? item.integer : 1});
    } else if (is_number) {
      retained.push_back(guaranteed[i]);
      variant.left_out.push_back(entry.key + " above " + to_string(guaranteed[i]));
    } else {
      variant.left_out.push_back(format_item(item));
    }
  }
  return entry.is(value::kind::list) || retained.empty() ? value::list(std::move(retained))
                                                         : retained[0];
}

/// Returns the condition of `variant` on the query `query_key`, or null.
inline const device_query_condition *find_limit_condition(const fat_variant &variant,
                                                          std::string_view query_key) {
  return find_first(variant.limits, [&](const auto &limit) { return limit.key == query_key; });
}

/// Adds conditions for the limits in `gpu.wgp`. With `drops_untested`, also removes from the
/// variant the items that cannot be queried.
inline void add_limit_conditions(fat_variant &variant, const load_queries &queries,
                                 bool drops_untested) {
  value wgp = get_gpu(variant).wgp;
  for (const load_queries::limit &limit : queries.limits)
    if (const value entry = wgp[limit.name])
      wgp.set(limit.name, add_item_conditions(variant, entry, limit));
  if (drops_untested)
    set_at(variant.compiled.table, get_executable_path(gpu_key::wgp), std::move(wgp));
  else
    variant.left_out.clear();

  // The variant with the strictest conditions is tried first.
  variant.rank = {variant.subgroup_size ? variant.subgroup_size->min : 0,
                  std::ssize(variant.limits)};
  const auto add_to_rank = [&](const std::string &query_key) {
    const device_query_condition *required = find_limit_condition(variant, query_key);
    variant.rank.push_back(required ? required->min : 0);
  };
  for (const load_queries::limit &limit : queries.limits) {
    for (const value &item : limit.items.entries())
      add_to_rank(item.text);
    for (const std::string &query_key : limit.keys)
      add_to_rank(query_key);
  }
}

/// Returns whether `host` satisfies the conditions of `variant`. An unparsable version does.
inline bool satisfies_gpu_conditions(const fat_variant &variant, const device &host) {
  const gpu_view gpu = host.get_executable().get_gpu();
  const auto version = compute_capability::parse(gpu.arch.text);
  if (variant.capability && version && !variant.capability->contains(version->number))
    return false;
  const std::span<const value> sizes = gpu.subgroup_sizes.items();
  if (variant.subgroup_size && (sizes.size() != 1 || !gpu.depends_on_subgroup_size() ||
                                sizes[0].integer != variant.subgroup_size->min))
    return false;
  // The host satisfies a condition if its own profile yields one that is at least as strict.
  fat_variant host_variant{host};
  add_limit_conditions(host_variant, variant.compiled.backend->at_load, /*drops_untested=*/false);
  return all_of(variant.limits, [&](const device_query_condition &required) {
    const device_query_condition *available = find_limit_condition(host_variant, required.key);
    return available && available->min >= required.min;
  });
}

} // namespace halcfg::detail
