// Definitions for diff.hpp.
#pragma once

#include "halcfg/impl/resolve/cpu/effective_features.hpp"
#include "halcfg/impl/support/value_builder.hpp"

namespace halcfg {

namespace detail {

inline void diff_values(const value &a, const value &b, const field_schema &schema,
                        const std::string &path, std::vector<difference> &differences) {
  if (a == b)
    return;
  if (are_tables(a, b)) {
    for (const std::string &name : get_key_union(a, b))
      diff_values(a[name], b[name], schema.get_entry_schema(name), join_key_path(path, name),
                  differences);
  } else if (!are_equivalent(a, b, schema)) {
    difference &entry = differences.emplace_back(difference{path, a, b});
    if (schema.takes_list() && schema.type != field_schema::kind::integer) {
      entry.only_a = subtract_set(format_items(a), format_items(b));
      entry.only_b = subtract_set(format_items(b), format_items(a));
    }
  }
}

/// Returns the table of `executable` with all its effective CPU features listed.
inline value expand_cpu_features(const executable_target &executable) {
  value table = executable.get_table();
  if (const architecture *arch = executable.get_architecture())
    set_at(table, cpu_key::features, get_effective_features(*arch, executable.get_cpu()).names);
  return table;
}

/// Returns the member names of `root` as a list; absent unless `root` is of the kind `type`.
inline value get_member_names(const device &root, device::kind type) {
  strings names;
  for (const auto &member : root.members)
    names.push_back(member->name);
  return names.empty() || root.type != type ? value{} : make_value(names);
}

inline void diff_devices(const device &a, const device &b, const std::string &path,
                         std::vector<difference> &differences) {
  diff_values(a.table["id"], b.table["id"], {}, join_key_path(path, "id"), differences);
  for (const char *section : {"config", "options", "run"})
    diff_values(a.table[section], b.table[section], {.type = field_schema::kind::table},
                join_key_path(path, section), differences);
  const value a_executable = expand_cpu_features(a.get_executable());
  const value b_executable = expand_cpu_features(b.get_executable());
  for (const std::string &name : get_key_union(a_executable, b_executable))
    diff_values(a_executable[name], b_executable[name],
                (a_executable[name] ? a : b).backend->executable.get_entry_schema(name),
                join_key_path(join_key_path(path, "executable"), name), differences);

  for (const device::kind type : {device::kind::bundle, device::kind::select})
    diff_values(get_member_names(a, type), get_member_names(b, type), {.list = true},
                join_key_path(path, to_string(type)), differences);
  for (const auto &a_member : a.members)
    for (const auto &b_member : b.members)
      if (a_member->name == b_member->name)
        diff_devices(*a_member, *b_member,
                     join_key_path(join_key_path(path, to_string(a.type)), a_member->name),
                     differences);
}

} // namespace detail

HALCFG_INLINE std::vector<difference> diff(const device &a, const device &b) {
  std::vector<difference> differences;
  detail::diff_devices(a, b, {}, differences);
  return differences;
}

} // namespace halcfg
