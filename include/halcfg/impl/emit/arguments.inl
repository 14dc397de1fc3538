// Definitions for arguments.hpp.
#pragma once

#include "halcfg/impl/resolve/gpu/amd.hpp"
#include "halcfg/impl/resolve/shared_options.hpp"
#include "halcfg/impl/schema/equivalence.hpp"
#include "halcfg/to_mlir.hpp"

namespace halcfg {

namespace detail {

inline void append_flags(strings &flags, std::string_view prefix, const value &table) {
  for (const value &entry : table.entries())
    for (const value &item : entry.items())
      flags.push_back(concat({prefix, entry.key, "=", format_item(item)}));
}

/// Returns null if no device of `source` is from a catalogue.
inline const known_options *find_option_tables(const program &source) {
  for (const device *leaf : get_leaf_devices(get_devices(source)))
    if (leaf->option_tables)
      return leaf->option_tables.get();
  return nullptr;
}

/// Returns the option `name` as IREE or a backend of `source` declares it; empty if none does.
inline option find_option(const program &source, std::string_view name) {
  const known_options *tables = find_option_tables(source);
  if (const option *flag = tables ? tables->compiler.find(name) : nullptr)
    return *flag;
  for (const device *leaf : get_leaf_devices(get_devices(source)))
    if (const field_schema *field = leaf->backend->options.find(name))
      return {*field};
  return {};
}

/// Merges the `run` tables of `devices` and of their members, and applies `overrides`.
inline value merge_run_settings(const std::vector<const device *> &devices, const value &overrides,
                                diagnostics &errors) {
  std::vector<value> tables;
  tables.reserve(devices.size());
  for (const device *root : devices)
    tables.push_back(
        merge_run_settings(get_members(*root), merge(root->table["run"], overrides), errors));
  return merge_checking_conflicts(tables, "run", overrides,
                                  "set it in a table that holds both devices", errors);
}

/// The fields of a `[runtime.ID]` table that determine a device's URI. format.hpp describes them.
struct runtime_view {
  const value &table;
  const value &path_form = table["path"];
  bool is_numbered = table["numbered"].as<bool>().value_or(true);
  bool pools_devices = table["pools_devices"].boolean;
};

/// Appends a `--device` flag for each of `devices`, in which null is an unused ordinal.
inline void append_device_flags(const runtime_view &runtime, const std::string &driver,
                                const std::vector<const program::named_device *> &devices,
                                strings &flags, diagnostics &errors) {
  for (std::size_t i = 0; i < devices.size(); ++i) {
    std::string path = devices[i] ? devices[i]->path : "";
    if (path.empty() && runtime.path_form && devices.size() > 1)
      return errors.add(
          {devices.back()->device.where,
           concat({"the ", driver, " driver takes no number for a device, and device ",
                   std::to_string(i), " has no path"}),
           concat({"give each device of a [machine] its paths = [", quote(runtime.path_form.text),
                   "], as `iree-run-module --list_devices` shows them"})});
    if (path.empty() && runtime.is_numbered && (i > 0 || runtime.pools_devices))
      path = std::to_string(i);
    flags.push_back(concat({"--device=", driver, path.empty() ? "" : "://", path}));
  }
}

} // namespace detail

HALCFG_INLINE strings to_flags(const value &options) {
  strings flags;
  detail::append_flags(flags, "--iree-", options);
  return flags;
}

HALCFG_INLINE strings get_option_input_paths(const program &source) {
  strings paths;
  for (const value &entry : source.options.entries())
    if (const option flag = detail::find_option(source, entry.key); flag.names_file())
      for (const value &item : entry.items())
        paths.emplace_back(flag.extract_path(item.text));
  return paths;
}

HALCFG_INLINE strings get_device_flags(const program &source) {
  strings flags;
  for (const program::named_device &entry : source.devices) {
    const std::string target = to_mlir(entry.device);
    flags.push_back(text::concat({"--iree-hal-target-device=", entry.name, "=",
                                  text::remove_whitespace(target).value_or(target)}));
  }
  // IREE's own default is the name that sorts first.
  if (source.devices.size() > 1)
    flags.push_back("--iree-hal-default-device=" + source.default_device);
  return flags;
}

HALCFG_INLINE result<strings> run_flags(const catalogue &profiles, const program &source) {
  using namespace detail;
  // An ordinal counts the open devices that match, so all lower ordinals must be open too. AMD GPUs
  // with different target ids are counted separately, so devices are grouped by id and target id.
  using device_list = std::vector<const program::named_device *>;
  std::map<std::pair<std::string, std::string>, device_list> groups;
  strings ids;
  for (const program::named_device &entry : source.devices) {
    const device_target target = get_targets(entry.device).front();
    const auto ordinal = static_cast<std::size_t>(target.get_ordinal());
    if (ordinal >= limits::max_machine_device_count)
      return diagnostic{
          {},
          concat({"the ordinal ", std::to_string(ordinal), " needs more than ",
                  std::to_string(limits::max_machine_device_count), " open devices"})};
    if (!contains(ids, target.id))
      ids.push_back(target.id);
    const executable_target &executable = target.executables[0];
    device_list &group = groups[{
        target.id, has_target_id_format(executable.get_table()) ? executable.get_format() : ""}];
    group.resize(std::max(group.size(), ordinal + 1));
    if (!group[ordinal] || !entry.path.empty())
      group[ordinal] = &entry;
  }

  strings flags;
  diagnostics errors;
  value settings = merge_run_settings(get_devices(source), source.run, errors);
  const std::string requested_driver = settings["device"].text;
  settings.set("device", {});
  for (const std::string &id : ids) {
    device_list devices;
    for (const auto &[group_key, group] : groups)
      if (group_key.first == id)
        devices.insert(devices.end(), group.begin(), group.end());
    const definition *runtime = profiles.find(definition::kind::runtime, id);
    const value runtime_table = runtime ? runtime->table : value();
    const bool is_requested = matches(profiles.get_match_pattern(id), requested_driver);
    append_device_flags({runtime_table}, is_requested ? requested_driver : profiles.driver(id),
                        devices, flags, errors);
  }
  append_flags(flags, "--", settings);
  if (!errors.empty())
    return errors;
  return flags;
}

} // namespace halcfg
