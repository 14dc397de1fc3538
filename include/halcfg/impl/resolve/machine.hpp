// Resolves a `[machine.NAME]` table to a `program`.
#pragma once

#include "halcfg/impl/resolve/program.hpp"
#include "halcfg/impl/resolve/resolver.hpp"
#include "halcfg/impl/schema/format.hpp"

namespace halcfg::detail {

/// The fields of a `[machine.NAME]` table. format.hpp describes them.
struct machine_view {
  const value &table;
  const value &devices = table["devices"];
  const value &default_device = table["default"];
  const value &links = table["links"];
};

/// The fields of an entry in a machine's `devices`, which is a table or only an alias.
struct machine_device_view {
  const value &entry;
  const value &alias = entry["use"] ? entry["use"] : entry;
  const value &count = entry["count"];
  const value &ordinal = entry["ordinal"];
  const value &paths = entry["paths"];
};

/// Returns the merged options of `devices`, in which `overrides` take precedence.
inline value merge_program_options(const program &devices, const value &overrides,
                                   diagnostics &errors) {
  return merge_options(
      get_devices(devices), overrides,
      "an option applies to the entire program: set it in a [machine] of these devices",
      devices.where, errors);
}

class machine_reader {
public:
  machine_reader(const definition &machine, resolver &device_resolver, diagnostics &errors)
      : machine_(machine), resolver_(device_resolver), errors_(errors) {}

  /// Returns std::nullopt if the machine has an error, whether it is reported now or was earlier.
  std::optional<program> read_program() && {
    if (machine_.is_invalid)
      return std::nullopt;
    const std::size_t old_report_count = errors_.report_count();
    if (fields_.devices.entries().empty())
      errors_.add({fields_.devices.where, "a machine needs at least one device"});
    for (const value *entry : fields_.devices.get_entries_in_source_order())
      add_devices(*entry);
    if (names_.empty())
      return std::nullopt;

    const strings defaults = fields_.default_device ? expand_name(fields_.default_device) : names_;
    program_.default_device = defaults.empty() ? "" : defaults[0];
    for (const value &link : fields_.links.items())
      add_links(link);
    program_.where = machine_.where();
    value table = machine_.table;
    resolver_.get_option_checker().check_options(table, machine_.layer, errors_);
    program_.run = table["run"];
    program_.options = merge_program_options(program_, table["options"], errors_);
    if (errors_.report_count() != old_report_count || program_.devices.size() != names_.size())
      return std::nullopt;
    return std::move(program_);
  }

private:
  void add_devices(const value &entry) {
    const machine_device_view fields{entry};
    const std::string path = join_key_path("devices", entry.key);
    const std::size_t old_report_count = errors_.report_count();
    if (!is_word(entry.key))
      errors_.add({entry.key_location(), "invalid device name " + quote(entry.key),
                   "it becomes a symbol, so it has only letters, digits and underscores"});
    if (!entry.is(value::kind::string))
      schema_checker(errors_, {.owner = entry.key_location()})
          .check(entry, format::get_machine_device_schema(), path);
    const std::int64_t count = fields.count ? fields.count.integer : 1;
    if (errors_.report_count() == old_report_count &&
        names_.size() + static_cast<std::size_t>(count) > limits::max_machine_device_count)
      errors_.add({machine_.where(), "a machine may have at most " +
                                         std::to_string(limits::max_machine_device_count) +
                                         " devices"});
    const std::span<const value> paths = fields.paths.items();
    if (fields.paths && std::ssize(paths) != count)
      errors_.add({fields.paths.where, path + ".paths needs one path for each device"});
    for (const value &device_path : paths)
      if (device_path.is(value::kind::string) && !is_word(device_path.text, "-,"))
        errors_.add(
            {device_path.where,
             "the path " + to_string(device_path) + " may have only letters, digits and _ - ,",
             "write what follows :// in `iree-run-module --list_devices`"});
    if (errors_.report_count() != old_report_count)
      return;

    const auto resolved = resolver_.resolve_name(fields.alias, machine_.layer);
    const bool has_ordinal = fields.count || fields.ordinal;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::string name = fields.count ? entry.key + '_' + std::to_string(i) : entry.key;
      if (!name_set_.insert(name).second)
        errors_.add({entry.key_location(), "the machine has two devices named " + quote(name)});
      names_.push_back(name);
      names_by_entry_[entry.key].push_back(name);
      if (resolved)
        program_.devices.push_back(
            {name, has_ordinal ? with_ordinal(*resolved, fields.ordinal.integer + i) : *resolved,
             paths.empty() ? "" : paths[static_cast<std::size_t>(i)].text});
    }
  }

  /// Returns the devices that `name` refers to: one device, or all those of an entry with `count`.
  strings expand_name(const value &name) {
    if (name_set_.contains(name.text))
      return {name.text};
    // An entry that exists and has no devices has already been reported.
    if (!fields_.devices[name.text])
      errors_.add({name.where, "the machine has no device " + quote(name.text),
                   suggest(name.text, names_)});
    return get_list(names_by_entry_, name.text);
  }

  void add_links(const value &link) {
    const strings sources = expand_name(link["from"]);
    const strings destinations = expand_name(link["to"]);
    if (program_.links.size() + sources.size() * destinations.size() >
        limits::max_machine_link_count)
      return errors_.add({link.where, "a machine may have at most " +
                                          std::to_string(limits::max_machine_link_count) +
                                          " links"});
    if (sources.size() == 1 && sources == destinations)
      errors_.add({link.where, "a link must join two different devices, but both ends are " +
                                   quote(sources[0])});
    for (const std::string &from : sources)
      for (const std::string &to : destinations)
        if (from != to)
          program_.links.push_back(
              {from, to, link["unified_memory"].boolean, link["transparent_access"].boolean});
  }

  const definition &machine_;
  const machine_view fields_{machine_.table};
  resolver &resolver_;
  diagnostics &errors_;
  program program_;
  /// The device names in source order, including those of devices that did not resolve.
  strings names_;
  std::unordered_set<std::string> name_set_;
  name_lists names_by_entry_;
};

/// Returns the machine that `name` refers to in `layer`, or null if it is not a machine.
inline const definition *find_machine(const catalogue &profiles, std::string_view name,
                                      std::size_t layer = catalogue::last_layer) {
  const definition *machine = profiles.find(definition::kind::machine, name, layer);
  return machine && machine->type == definition::kind::machine ? machine : nullptr;
}

} // namespace halcfg::detail
