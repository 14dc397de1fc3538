// Resolves and validates the members of a fleet.
#pragma once

#include "halcfg/flags.hpp"
#include "halcfg/impl/plan/fleet_member.hpp"
#include "halcfg/impl/plan/variant_plan.hpp"
#include "halcfg/impl/resolve/machine.hpp"

namespace halcfg::detail {

/// Reports the errors that keep `halcfg compile` from building a correct module for `source`.
inline void check_compilable(const program &source, diagnostics &errors) {
  errors.add(variant_plan::create(source).errors());
  errors.add(resolve_compile_options(source).errors());
}

inline std::vector<fleet_member>
read_fleet_members(const catalogue &profiles, const definition &fleet_table, diagnostics &errors) {
  const value &names = fleet_table.table["devices"];
  std::vector<fleet_member> members;
  if (names.items().size() > limits::max_reference_count) {
    errors.add({names.where, describe_limit("a fleet", limits::max_reference_count, "names")});
    return members;
  }
  resolver device_resolver(profiles, errors);
  for (const value &name : names.items()) {
    if (any_of(members, [&](const fleet_member &member) { return member.name == name.text; }))
      continue;
    const definition *machine = find_machine(profiles, name.text, fleet_table.layer);
    std::optional<program> hardware;
    if (machine) {
      hardware = machine_reader(*machine, device_resolver, errors).read_program();
    } else if (const auto resolved = device_resolver.resolve_name(name, fleet_table.layer)) {
      hardware = program_of(*resolved);
      hardware->devices[0].device.name = name.text; // `name` may be an alias.
    }
    if (!hardware)
      continue;
    check_compilable(*hardware, errors);
    if (any_of(get_leaf_devices(get_devices(*hardware)),
               [](const device *leaf) { return !get_static_object_path(*leaf).empty(); }))
      errors.add({name.where, "a fleet cannot hold a static build, whose code is not in its module",
                  "compile it by itself, with --object"});
    members.push_back({name.text, *std::move(hardware), machine != nullptr});
  }
  return members;
}

} // namespace halcfg::detail
