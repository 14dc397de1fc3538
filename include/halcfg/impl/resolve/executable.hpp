// Completes and validates the `id` and `executable` of a leaf device.
#pragma once

#include "halcfg/impl/catalogue/names.hpp"
#include "halcfg/impl/resolve/cpu/derive.hpp"
#include "halcfg/impl/resolve/gpu/nvidia.hpp"
#include "halcfg/impl/resolve/rules.hpp"

namespace halcfg::detail {

/// Reports an `id` that is missing, unknown, or unsupported by `known_backend`, which may be null.
HALCFG_COLD void check_id(const catalogue &profiles, const definition &profile, const value &id,
                          const value &backend_name, const backend *known_backend,
                          diagnostics &errors) {
  if (!id) {
    errors.add({profile.where(), "device " + quote(profile.name()) + " has no id",
                known_backend ? "write id = " + quote_choices(known_backend->devices) : ""});
  } else if (known_backend && contains(known_backend->devices, id.text)) {
    return;
  } else if (!contains(profiles.device_ids(profile.layer), id.text)) {
    report_unknown_name(profiles, id, name_kind::id, profile.layer, errors);
  } else if (known_backend) {
    errors.add(make_conflict_error(
        concat(
            {"backend ", quote(known_backend->name), " cannot run on device id ", quote(id.text)}),
        concat({"write id = ", quote_choices(known_backend->devices), ", or executable.backend = ",
                quote_choices(find_backends_for_id(profiles, id.text, profile.layer))}),
        {{backend_name.where, "the backend is set here"}, {id.where, "the id is set here"}},
        profile.where()));
  }
}

/// Reports each key of `extra` that `schema` declares. `extra` may replace a declared attribute,
/// which is validated unless it is from a plugin's dialect.
HALCFG_COLD void check_extra_keys(const value &extra, const field_schema &schema,
                                  diagnostics &errors) {
  for (const field_schema &field : schema.keys) {
    const value &entry = extra[field.printed_as.empty() ? field.name : field.printed_as];
    if (!entry || field.name == "extra")
      continue;
    if (field.type != field_schema::kind::attribute)
      errors.add({entry.key_location(), quote(entry.key) + " is a declared key, not an extra one",
                  "set " + join_key_path("executable", field.name)});
    else if (entry.text.starts_with("#iree_"))
      schema_checker(errors, {}).check(entry, field, join_key_path("executable.extra", entry.key));
  }
}

/// Returns `item` without the `-name` items in its tag lists, which only affect inheritance.
HALCFG_COLD value remove_negated_tags(const value &item, const field_schema &schema) {
  if (schema.type == field_schema::kind::tags && item.is(value::kind::list)) {
    std::vector<value> tags;
    for (const value &tag : item.items())
      if (!tag.text.starts_with('-'))
        tags.push_back(tag);
    return item.with_children(std::move(tags));
  }
  value record = item;
  for (const field_schema &field : schema.keys)
    if (field.type == field_schema::kind::tags || field.type == field_schema::kind::record)
      if (const value &entry = item[field.name]; entry && !field.list)
        record.set(field.name, remove_negated_tags(entry, field));
  return record;
}

/// Returns the complete `executable` of `leaf`, whose table after inheritance is `inherited`. Adds
/// the options that the backend's rules imply to `leaf.table`.
HALCFG_COLD value complete_executable(const catalogue &profiles, const inherited_table &inherited,
                                      device &leaf, diagnostics &errors) {
  const field_schema &schema = leaf.backend->executable;
  value executable = inherited.table["executable"];
  schema_checker(errors, {.allows_unchecked = true}).check(executable, schema, "executable");
  check_extra_keys(executable["extra"], schema, errors);
  executable = remove_negated_tags(executable, schema);

  if (leaf.get_executable().is_cpu() &&
      !cpu_deriver(profiles.services(), *leaf.backend, executable, leaf.where, errors)
           .derive(inherited.vector_size_features))
    return executable;

  rule_engine engine(*leaf.backend, leaf.table, executable);
  engine.apply_rules();
  // This second pass validates the defaults, and finds the required keys that are still missing.
  const std::size_t old_error_count = errors.size();
  schema_checker(errors, {.owner = leaf.where, .allows_unchecked = true})
      .check(executable, schema, "executable");
  // The rules would report each missing key again.
  if (errors.size() == old_error_count) {
    engine.check_rules(leaf.where, errors);
    check_workgroup_memory(*leaf.backend, {executable}, leaf.where, errors);
  }
  return executable;
}

} // namespace halcfg::detail
