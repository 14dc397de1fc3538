// Converts a `[backend.NAME]` table, merged with its parents, to a `backend`.
#pragma once

#include "halcfg/impl/schema/backend.hpp"
#include "halcfg/impl/schema/check_keys.hpp"
#include "halcfg/impl/schema/format.hpp"
#include "halcfg/impl/schema/options.hpp"
#include "halcfg/impl/schema/security_policy.hpp"

namespace halcfg::detail {

/// Returns the enumerator that `declaration[field]` names, or `default_value`.
template <class Enum>
Enum read_enumerator(const value &declaration, const char *field, Enum default_value) {
  const strings &names = format::get_key_declaration_schema().find(field)->values;
  const auto name = std::find(names.begin(), names.end(), declaration[field].text);
  return name == names.end() ? default_value : static_cast<Enum>(name - names.begin());
}

HALCFG_COLD field_schema read_field_schema(const value &declaration, const std::string &path,
                                           diagnostics &errors) {
  schema_checker(errors, {.owner = declaration.key_location()})
      .check(declaration, format::get_key_declaration_schema(), path);
  field_schema schema{
      .name = declaration.key,
      .type = read_enumerator(declaration, "type", field_schema::kind::any),
      .description = declaration["description"].text,
      .list = declaration["list"].boolean,
      .required = declaration["required"].boolean,
      .power_of_two = declaration["power_of_two"].boolean,
      .length = static_cast<std::size_t>(declaration["length"].integer),
      .ascending = declaration["ascending"].boolean,
      .default_value = declaration["default"],
      .omitted = declaration["omitted"],
      .follows = declaration["follows"].get_texts(),
      .levels = declaration["levels"].get_texts(),
      .printed_as = declaration["printed_as"].text,
      .mnemonic = declaration["mnemonic"].text,
      .fit = read_enumerator(declaration, "fit", field_schema::fit_rule::unknown),
  };
  // The mnemonic is printed into the target verbatim.
  if (!schema.mnemonic.empty() &&
      (schema.mnemonic[0] != '#' || !is_word(schema.mnemonic.substr(1), ".")))
    errors.add({declaration["mnemonic"].where,
                "mnemonic must be a name such as #acme.target, not " + quote(schema.mnemonic)});
  schema.min = declaration["min"].as<std::int64_t>().value_or(schema.min);
  schema.max = declaration["max"].as<std::int64_t>().value_or(schema.max);
  for (const value &allowed : declaration["values"].items())
    (allowed.text.contains('*') ? schema.patterns : schema.values).push_back(allowed.text);
  for (const value *field : declaration["keys"].get_entries_in_source_order())
    schema.keys.push_back(
        read_field_schema(*field, join_key_path(path + ".keys", field->key), errors));
  if (const value &entry_declaration = declaration["each"])
    schema.keys.push_back(read_field_schema(entry_declaration, path + ".each", errors));
  return schema;
}

/// Returns the record whose fields are the entries of `declarations`.
HALCFG_COLD field_schema read_record_schema(const value &declarations, const std::string &path,
                                            diagnostics &errors) {
  field_schema record{.type = field_schema::kind::record};
  for (const value *field : declarations.get_entries_in_source_order())
    record.keys.push_back(read_field_schema(*field, join_key_path(path, field->key), errors));
  return record;
}

/// Flattens a tree of tests into `conditions`, and checks that each names a declared key.
HALCFG_COLD void read_conditions(std::vector<condition> &conditions, const value &tests,
                                 const field_schema &record, const std::string &path,
                                 diagnostics &errors) {
  for (const value &test : tests.entries()) {
    const bool is_device_key = path.empty() && (test.key == "id" || test.key == "options");
    // Options are checked with the catalogue's lists.
    const field_schema *tested =
        path == "options" ? &record.get_entry_schema(test.key)
                          : (is_device_key ? format::get_device_schema() : record).find(test.key);
    const std::string tested_path = path.empty() ? test.key : path + '.' + test.key;
    if (!tested) {
      errors.add(
          {test.key_location(), "the rule tests " + tested_path + ", which is not declared"});
    } else if ((tested->type == field_schema::kind::record || tested_path == "options") &&
               test.is(value::kind::table)) {
      read_conditions(conditions, test, *tested, tested_path, errors);
    } else {
      if (test.is(value::kind::table))
        schema_checker(errors, {}).check(test, format::get_bounds_schema(), tested_path);
      conditions.push_back({tested_path, test});
    }
  }
}

HALCFG_COLD name_lists read_name_lists(const value &table) {
  name_lists lists;
  for (const value &entry : table.entries())
    lists.emplace(entry.key, entry.get_texts());
  return lists;
}

/// `table` is `declaration` merged with the architecture that it extends.
HALCFG_COLD architecture read_architecture(const value &declaration, const value &table) {
  architecture arch;
  arch.name = declaration.key;
  arch.where = declaration.key_location();
  arch.format_name = table["format_name"].text;
  arch.can_embed = table["embedded"].as<bool>().value_or(true);
  arch.sorts_features = table["sorted"].boolean;
  arch.always = table["always"];
  arch.spellings = table["spellings"].get_texts();
  arch.implicit = table["implicit"].get_texts();
  arch.never_emitted = table["never_emitted"].get_texts();
  arch.retired = table["retired"].get_texts();
  arch.generic_cpus = table["generic_cpus"].get_texts();
  if (arch.generic_cpus.empty())
    arch.generic_cpus = {"generic"};
  arch.gains = read_name_lists(table["gains"]);
  arch.parts = read_name_lists(table["parts"]);
  arch.needs = read_name_lists(table["needs"]);
  arch.default_vector_bytes = table["vector_bytes"]["default"].integer;
  for (const value &size : table["vector_bytes"].entries())
    arch.vector_bytes.emplace_back(size.key, size.integer);
  if (const value &tests = table["at_load"]) {
    arch.at_load = {tests["baseline"].get_texts(), {}, tests["cpu"]};
    for (const value *test : tests["tests"].get_entries_in_source_order())
      arch.at_load->features.emplace_back(test->key, test->get_texts());
  }
  return arch;
}

HALCFG_COLD std::vector<architecture> read_architectures(const value &tables, diagnostics &errors) {
  std::vector<architecture> architectures;
  for (const value *declaration : tables.get_entries_in_source_order()) {
    const value &name = (*declaration)["extends"];
    const value &parent = tables[name.text];
    if (name && (!parent || parent["extends"]))
      errors.add({name.where, "extends must name an architecture that extends no other, not " +
                                  quote(name.text)});
    if (const value table = merge(parent, *declaration); table["format_name"])
      architectures.push_back(read_architecture(*declaration, table));
  }
  return architectures;
}

HALCFG_COLD load_queries read_load_queries(const value &table) {
  load_queries queries;
  if (const std::string &category = table["category"].text; !category.empty())
    queries.version = {{category, table["major"].text},
                       {category, table["minor"].text},
                       table["prefix"].text,
                       table["family"].text};
  for (const value &bytes : table["workgroup_memory"].entries())
    if (const std::optional<std::int64_t> version = parse_natural(bytes.key))
      queries.workgroup_memory.emplace(*version, bytes);
  if (const value &size = table["subgroup_size"])
    queries.subgroup_size = {size["category"].text, size["key"].text};
  for (const value *limit : table["limits"].get_entries_in_source_order())
    queries.limits.push_back({limit->key, (*limit)["least"], (*limit)["category"].text,
                              (*limit)["items"], (*limit)["keys"].get_texts()});
  queries.single_formats = table["single_formats"].get_texts();
  queries.hint = table["hint"].text;
  return queries;
}

HALCFG_COLD field_schema read_plugin_options(const value &declarations, const std::string &path,
                                             diagnostics &errors) {
  using enum field_schema::kind;
  field_schema options = read_record_schema(declarations, path, errors);
  for (const field_schema &flag : options.keys) {
    const location where = declarations[flag.name].key_location();
    if (!is_word(flag.name, "-") || is_reserved_flag(flag.name))
      errors.add(
          {where, "a backend cannot declare the flag --iree-" + flag.name,
           "its first word must be the plugin's, and none that IREE's own flags start with"});
    if (flag.type != string && flag.type != integer && flag.type != real && flag.type != boolean)
      errors.add({where, "the type of " + flag.name + " must be string, integer, real or boolean"});
  }
  return options;
}

HALCFG_COLD backend read_backend(const value &table, diagnostics &errors) {
  using kind = field_schema::kind;
  const std::string path = join_key_path("backend", table.key);
  backend result{.name = table.key,
                 .devices = table["devices"].get_texts(),
                 .default_device = table["default"].text,
                 .architectures = read_architectures(table["architectures"], errors),
                 .at_load = read_load_queries(table["at_load"]),
                 .platform_option = table["platform"]["option"].text,
                 .default_platform = table["platform"]["default"].text,
                 .replaces = table["replaces"],
                 .is_portable = table["portable"].boolean,

                 .detection = {table["detect"]["products"], table["detect"]["drivers"]},
                 .options = read_plugin_options(table["options"], path + ".options", errors)};
  if (result.devices.empty())
    errors.add({table.key_location(), "backend " + quote(table.key) + " runs on no device",
                R"(list the runtime's ids for them, as in devices = ["vulkan"])"});

  field_schema &schema = result.executable;
  schema = read_record_schema(table["keys"], path + ".keys", errors);
  for (const char *name : {"backend", "format"})
    if (!schema.find(name))
      schema.keys.push_back({.name = name, .type = kind::string, .required = true});
  schema.keys.push_back({.name = "extra",
                         .type = kind::table,
                         .description = "Keys that go into the target unchecked."});

  for (const value *declaration : table["rules"].get_entries_in_source_order()) {
    rule &parsed_rule = result.rules.emplace_back();
    read_conditions(parsed_rule.when, (*declaration)["when"], schema, {}, errors);
    read_conditions(parsed_rule.require, (*declaration)["require"], schema, {}, errors);
    read_conditions(parsed_rule.forbid, (*declaration)["forbid"], schema, {}, errors);
    parsed_rule.defaults = (*declaration)["default"];
    parsed_rule.overrides = (*declaration)["override"];
    parsed_rule.hint = (*declaration)["hint"].text;
  }
  return result;
}

} // namespace halcfg::detail
