// Definitions for resolve.hpp.
#pragma once

#include "halcfg/impl/resolve/resolver.hpp"

namespace halcfg {

HALCFG_INLINE result<device> resolve(const catalogue &profiles, std::string_view name) {
  diagnostics errors = profiles.errors();
  if (!errors.empty())
    return errors;
  const auto resolved = detail::resolver(profiles, errors)
                            .resolve_name(value::string(std::string(name)), catalogue::last_layer);
  if (!resolved)
    return errors;
  return *resolved;
}

HALCFG_INLINE result<device> resolve(library &profiles, const std::string &name) {
  return profiles.run_query({name}, [&](const catalogue &loaded) { return resolve(loaded, name); });
}

HALCFG_INLINE result<device> resolve(const catalogue &profiles, const std::string &name,
                                     value table) {
  using namespace detail;
  table.key = name;
  // A missing key is reported only if its table has a location.
  if (!table.where)
    table.where = location(std::make_shared<source_file>(name, ""));
  definition profile{definition::kind::device, catalogue::last_layer, std::move(table)};
  diagnostics errors = profiles.errors();
  for (const value &parent_name : profile.table["extends"].items()) {
    if (const definition *parent = profiles.find(definition::kind::device, parent_name.text))
      profile.parents.push_back(parent);
    else
      report_unknown_name(profiles, parent_name, name_kind::alias, catalogue::last_layer, errors);
  }
  const auto resolved =
      errors.empty() ? resolver(profiles, errors).resolve_definition(profile) : nullptr;
  if (!resolved)
    return errors;
  return *resolved;
}

HALCFG_INLINE device make_leaf_device(library &profiles, std::string name, value table) {
  device leaf{.name = std::move(name), .table = std::move(table)};
  const definition *backend_table =
      profiles.find(definition::kind::backend, leaf.get_executable().get_backend_name());
  if (backend_table && backend_table->declared_backend)
    leaf.backend = backend_table->declared_backend;
  return leaf;
}

} // namespace halcfg
