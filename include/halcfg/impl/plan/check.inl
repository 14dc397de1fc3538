// Definitions for check.hpp.
#pragma once

#include "halcfg/impl/plan/fleet_reader.hpp"

namespace halcfg {

namespace detail {

/// Validates the `backends` and the `try` settings of a `[tuning.NAME]` table.
inline void check_tuning(const catalogue &profiles, const definition &tuning, diagnostics &errors) {
  const value &patterns = tuning.table["backends"];
  const std::vector<const backend *> backends = profiles.backends(tuning.layer);
  for (const value &pattern : patterns.items())
    if (!any_of(backends, [&](auto *candidate) { return matches(pattern.text, candidate->name); }))
      report_unknown_name(profiles, pattern, name_kind::backend, tuning.layer, errors);

  option_checker checker(profiles, /*ignores_release=*/true);
  for (value settings : tuning.table["try"].items()) {
    checker.check_options(settings, tuning.layer, errors);
    for (const backend *candidate : backends)
      if (settings["executable"] && matches_any(patterns.get_texts(), candidate->name))
        schema_checker(errors, {.allows_unchecked = true})
            .check(settings["executable"], candidate->executable, "executable");
  }
}

} // namespace detail

HALCFG_INLINE diagnostics
check(const catalogue &profiles, const std::function<bool(const definition &)> &filter,
      const std::function<void(const device &)> &on_device,
      const std::function<void(const definition &, const program &)> &on_machine) {
  using namespace detail;
  diagnostics errors = profiles.errors();
  // A shipped profile is valid even if the user's release is too old for it.
  resolver user_resolver(profiles, errors);
  resolver shipped_resolver(profiles, errors, /*ignores_release=*/true);
  for (const definition &entry : profiles.definitions()) {
    if (errors.is_full())
      break;
    if (entry.is_invalid || (filter && !filter(entry)))
      continue;
    resolver &device_resolver = entry.layer == 0 ? shipped_resolver : user_resolver;
    if (entry.type == definition::kind::machine) {
      if (const auto machine = machine_reader(entry, device_resolver, errors).read_program()) {
        check_compilable(*machine, errors);
        if (on_machine)
          on_machine(entry, *machine);
      }
    } else if (entry.type == definition::kind::fleet) {
      read_fleet_members(profiles, entry, errors);
    } else if (entry.type == definition::kind::tuning) {
      check_tuning(profiles, entry, errors);
    } else if (entry.type != definition::kind::device) {
      if (const value &default_device = entry.table["default"])
        device_resolver.resolve_name(default_device, entry.layer);
      if (entry.declared_backend)
        device_resolver.get_option_checker().check_rule_options(*entry.declared_backend,
                                                                entry.layer, errors);
    } else if (entry.is_abstract()) {
      device_resolver.check_abstract(entry);
    } else if (const auto resolved = device_resolver.resolve_definition(entry)) {
      if (!resolved->is_leaf() && (entry.layer > 0 || !profiles.has_release()))
        check_compilable(program_of(*resolved), errors);
      if (on_device)
        on_device(*resolved);
    }
  }
  errors.sort();
  return errors;
}

} // namespace halcfg
