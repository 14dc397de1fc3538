// Merges the settings that devices share when they are used together, and reports conflicts.
#pragma once

#include "halcfg/impl/resolve/rules.hpp"

namespace halcfg::detail {

/// Merges `tables`, which are the `section` of several devices, and applies `overrides`. A key on
/// which they differ is an error, with `hint`, unless `overrides` sets it.
HALCFG_COLD value merge_checking_conflicts(const std::vector<value> &tables,
                                           std::string_view section, const value &overrides,
                                           std::string_view hint, diagnostics &errors) {
  value merged;
  for (const value &table : tables) {
    for (const value &entry : table.entries()) {
      const value &previous = merged[entry.key];
      if (previous && previous != entry && !overrides[entry.key])
        errors.add(
            {entry.where,
             concat({"devices have conflicting values for ", join_key_path(section, entry.key),
                     ": ", to_string(previous), " and ", to_string(entry)}),
             std::string(hint),
             {{previous.where, "the other value is set here"}}});
    }
    merged = merge(table, merged);
  }
  return merge(merged, overrides);
}

HALCFG_COLD value merge_section(const std::vector<const device *> &devices,
                                std::string_view section, const value &overrides,
                                std::string_view hint, diagnostics &errors) {
  std::vector<value> tables;
  tables.reserve(devices.size());
  for (const device *member : devices)
    tables.push_back(member->table[section]);
  return merge_checking_conflicts(tables, section, overrides, hint, errors);
}

/// Returns the paths of the options that the backend rules of `leaf` test, and whose values in
/// `options` differ from those of `leaf`.
HALCFG_COLD strings find_changed_rule_options(const device &leaf, const value &options) {
  strings paths;
  for (const condition *test : get_option_conditions(*leaf.backend))
    if (!contains(paths, test->path) &&
        leaf.table.at(test->path) != options[test->path.substr(test->path.find('.') + 1)])
      paths.push_back(test->path);
  return paths;
}

/// Checks the backend rules of `leaf` against `options`, which it will be compiled with.
HALCFG_COLD void check_shared_options(const device &leaf, const value &options,
                                      const location &owner, diagnostics &errors) {
  const strings changed_paths =
      leaf.get_options() != options ? find_changed_rule_options(leaf, options) : strings();
  if (changed_paths.empty())
    return;
  value table = leaf.table;
  value executable = leaf.get_executable_table();
  table.set("options", options);
  rule_engine engine(*leaf.backend, table, executable);
  engine.apply_rules();
  diagnostics violations;
  engine.check_rules(owner, violations);
  const std::string name = quote(leaf.name);
  if (violations.empty() && executable != leaf.get_executable_table())
    violations.add(
        {owner, concat({join(changed_paths, " and "), " must also change the target of ", name}),
         "set it in a profile that extends " + name});
  for (diagnostic error : violations) {
    error.notes.push_back({leaf.where, "the option also applies to " + name});
    if (owner && error.where.file != owner.file) {
      error.notes.push_back({error.where, "the option is set here"});
      error.where = owner;
    }
    errors.add(std::move(error));
  }
}

/// Returns the merged options of `devices`, which form the program, bundle or select that is
/// defined at `owner` and sets `overrides`. `hint` is for conflicts between the devices.
HALCFG_COLD value merge_options(const std::vector<const device *> &devices, const value &overrides,
                                std::string_view hint, const location &owner, diagnostics &errors) {
  const std::size_t old_report_count = errors.report_count();
  value options = merge_section(devices, "options", overrides, hint, errors);
  if (errors.report_count() == old_report_count)
    for (const device *leaf : get_leaf_devices(devices))
      check_shared_options(*leaf, options, owner, errors);
  return options;
}

} // namespace halcfg::detail
