// Definitions for resolve_program.hpp.
#pragma once

#include "halcfg/impl/resolve/machine.hpp"

namespace halcfg {

namespace detail {

/// Returns the device of the only element of `parsed`, or a select over all its elements. Returns
/// std::nullopt if it has reported an error.
inline std::optional<device> resolve_spec(const spec &parsed, resolver &device_resolver,
                                          diagnostics &errors) {
  device::member_list members;
  strings names;
  for (const spec::element &element : parsed.elements) {
    if (element.is_attribute) {
      errors.add({{}, "expected the name of a profile, not an MLIR attribute"});
    } else if (auto member = device_resolver.resolve_name(value::string(element.text),
                                                          catalogue::last_layer)) {
      if (element.ordinal)
        member = std::make_shared<device>(with_ordinal(*member, *element.ordinal));
      members.push_back(std::move(member));
      names.push_back(element.text);
    }
  }
  if (members.size() != parsed.elements.size())
    return std::nullopt;
  if (members.size() == 1)
    return *members[0];
  return make_composite_device(device::kind::select, join(names, ","), std::move(members));
}

} // namespace detail

HALCFG_INLINE result<program> resolve_program(const catalogue &profiles, const strings &specs) {
  using namespace detail;
  diagnostics errors = profiles.errors();
  if (!errors.empty())
    return errors;
  if (specs.empty())
    return diagnostic{{}, "expected at least one device spec"};
  resolver device_resolver(profiles, errors);
  std::vector<program::named_device> devices;
  std::unordered_set<std::string> names;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const result<spec> parsed = parse_spec(specs[i]);
    if (!parsed) {
      errors.add(parsed.errors());
      continue;
    }
    const spec::element &first = parsed->elements[0];
    if (specs.size() == 1 && parsed->name.empty() && parsed->elements.size() == 1 && !first.ordinal)
      if (const definition *machine = find_machine(profiles, first.text)) {
        if (auto resolved = machine_reader(*machine, device_resolver, errors).read_program())
          return *std::move(resolved);
        continue;
      }
    const std::string name = parsed->name.empty() ? "__device_" + std::to_string(i) : parsed->name;
    if (!names.insert(name).second)
      errors.add({{}, "two devices are named " + quote(name)});
    if (std::optional<device> resolved = resolve_spec(*parsed, device_resolver, errors))
      devices.push_back({name, *std::move(resolved)});
  }
  return errors.empty() ? make_program(std::move(devices)) : errors;
}

HALCFG_INLINE result<program> resolve_program(library &profiles, const strings &specs) {
  strings names;
  for (const std::string &text : specs)
    if (const result<spec> parsed = parse_spec(text))
      for (const spec::element &element : parsed->elements)
        names.push_back(element.text);
  return profiles.run_query(
      names, [&](const catalogue &loaded) { return resolve_program(loaded, specs); });
}

HALCFG_INLINE result<program> make_program(std::vector<program::named_device> devices,
                                           const value &options) {
  using namespace detail;
  program merged;
  merged.devices = std::move(devices);
  merged.default_device = merged.devices.empty() ? "" : merged.devices[0].name;
  diagnostics errors;
  for (program::named_device &entry : merged.devices) {
    // A select that no profile defines takes the options of its members.
    if (device &root = entry.device; !root.get_options() && !root.where && !root.members.empty())
      root.table.set("options", merge_section(get_members(root), "options", options,
                                              "set it in a profile that selects them", errors));
  }
  merged.options = merge_program_options(merged, options, errors);
  if (!errors.empty())
    return errors;
  return merged;
}

} // namespace halcfg
