// Computes the features that code for a CPU may use. Those are more than its target lists: LLVM
// adds the features that the CPU name, the architecture and each listed feature imply.
#pragma once

#include "halcfg/impl/resolve/cpu/features.hpp"
#include "halcfg/impl/resolve/cpu/view.hpp"
#include "halcfg/impl/schema/equivalence.hpp"

namespace halcfg::detail {

struct effective_features {
  /// The feature names without signs, sorted.
  strings names;
  /// False if the CPU name may imply features that are not in `names`.
  bool is_complete = false;
};

/// Returns the features of the CPU named `cpu`, after the signed features in `changes` are applied.
inline effective_features get_effective_features(const architecture &arch, const value &cpu,
                                                 const value &changes) {
  const strings &defaults = get_list(arch.database->cpus, cpu.text);
  std::vector<value> items;
  for (const strings *names : {&arch.implicit, &defaults})
    for (const std::string &name : *names)
      if (!arch.is_retired(name))
        items.push_back(value::string('+' + name));
  for (const value &change : changes.items())
    items.push_back(change);
  const value all_changes = value::list(std::move(items));
  feature_set closure(arch, cpu, {});
  closure.apply_changes(all_changes, {});

  effective_features features{
      .names = {},
      .is_complete = !defaults.empty() ||
                     (cpu.text.starts_with("generic") && arch.database->cpus.contains(cpu.text))};
  const value list = closure.to_value();
  for (const value &feature : list.items())
    if (feature.text.starts_with('+'))
      features.names.push_back(feature.text.substr(1));
  sort_strings(features.names);
  return features;
}

inline effective_features get_effective_features(const architecture &arch, const cpu_view &cpu) {
  return get_effective_features(arch, cpu.name, cpu.features);
}

/// Returns `features` without those that no kernel uses, which a virtual machine often hides.
inline strings remove_unemitted_features(const architecture &arch, strings features) {
  return subtract_set(std::move(features), arch.never_emitted);
}

/// Returns the shortest `cpu_features` list that turns the features `from` into the features `to`.
inline value get_feature_changes(const architecture &arch, const strings &from, const strings &to) {
  const name_lists &implications = arch.database->features;
  const auto implies = [&](const std::string &name, const std::string &other) {
    return contains(get_list(implications, name), other);
  };
  const strings added = subtract_set(to, from);
  const strings removed = subtract_set(from, to);
  std::vector<value> changes;
  for (const std::string &name : added)
    if (!any_of(added, [&](const std::string &other) { return implies(other, name); }))
      changes.emplace_back(value::string('+' + name)).unchecked = !implications.contains(name);
  for (const std::string &name : removed)
    if (!any_of(removed, [&](const std::string &other) { return implies(name, other); }))
      changes.push_back(value::string('-' + name));
  return value::list(std::move(changes));
}

} // namespace halcfg::detail
