// Prints values as MLIR attributes, according to their schemas.
#pragma once

#include "halcfg/impl/schema/field_schema.hpp"
#include "halcfg/impl/support/mlir_text.hpp"

namespace halcfg::detail {

inline std::string print_attribute(const value &item, const field_schema &schema, bool in_record);

HALCFG_COLD std::string print_name(std::string_view name) {
  const bool is_bare = is_word(name, "$.") && is_word(name[0]) && !is_digit(name[0]);
  return is_bare ? std::string(name) : quote_mlir(name);
}

/// Prints an identifier without quotes. Any other text is quoted, so that it cannot inject syntax.
HALCFG_COLD std::string print_identifier(const std::string &name) {
  return is_word(name) ? name : quote_mlir(name);
}

HALCFG_COLD std::string print_dictionary(const value &table, const field_schema &schema) {
  strings entries;
  for (const value &entry : table.entries())
    entries.push_back(print_name(entry.key) + " = " +
                      print_attribute(entry, schema.get_entry_schema(entry.key), false));
  return '{' + join(entries, ", ") + '}';
}

HALCFG_COLD std::string print_record(const value &record, const field_schema &schema) {
  strings fields;
  for (const field_schema &field : schema.keys) {
    const value &item = record[field.name];
    // IREE's records reject an empty list, and an absent field is equivalent.
    const bool is_empty = item.items().empty() && !field.required && !field.is_feature_list();
    if (item && !is_empty)
      fields.push_back(field.name + " = " + print_attribute(item, field, true));
  }
  return concat({schema.mnemonic, "<", join(fields, ", "), ">"});
}

HALCFG_COLD std::string print_flags(const value &item, const field_schema &schema) {
  const strings enabled = item.get_texts();
  strings flags;
  for (const strings *order : {&schema.values, &enabled})
    for (const std::string &flag : *order)
      if (flag != "none" && contains(enabled, flag) && !contains(flags, flag))
        flags.push_back(print_identifier(flag));
  return flags.empty() ? "none" : join(flags, "|");
}

/// Prints one value or one item of a list. Integers in a record are printed without a type.
HALCFG_COLD std::string print_item(const value &item, const field_schema &schema, bool in_record) {
  switch (schema.type) {
  case field_schema::kind::keyword:
    return print_identifier(item.text);
  case field_schema::kind::enumerator:
    return '<' + print_identifier(item.text) + '>';
  case field_schema::kind::record:
    return print_record(item, schema);
  case field_schema::kind::real:
    return real_to_string(item.as<double>().value_or(0)) + " : f32";
  default:
    break;
  }
  switch (item.type) {
  case value::kind::string:
    return quote_mlir(item.text);
  case value::kind::attribute:
    return item.text;
  case value::kind::integer:
    return to_string(item) + (in_record ? "" : " : i64");
  case value::kind::real:
    return to_string(item) + " : f64";
  case value::kind::list:
    return print_attribute(item, schema, in_record);
  case value::kind::table:
    return print_dictionary(item, schema);
  default:
    return to_string(item);
  }
}

inline std::string print_attribute(const value &item, const field_schema &schema, bool in_record) {
  if (schema.is_feature_list())
    return quote_mlir(join(item.get_texts(), ","));
  if (schema.type == field_schema::kind::flags)
    return print_flags(item, schema);
  if (!schema.list && !item.is(value::kind::list))
    return print_item(item, schema, in_record);
  strings items;
  for (const value &element : item.items())
    items.push_back(print_item(element, schema, in_record));
  return '[' + join(items, ", ") + ']';
}

HALCFG_COLD std::string print_executable(const value &executable,
                                         const field_schema &executable_schema) {
  value attributes = executable["extra"];
  for (const value &entry : executable.entries()) {
    const field_schema &schema = executable_schema.get_entry_schema(entry.key);
    const std::string &name = schema.printed_as.empty() ? entry.key : schema.printed_as;
    if (name == "backend" || name == "format" || name == "extra" || attributes[name] ||
        entry == schema.omitted)
      continue;
    attributes.set(name, value::attribute(print_attribute(entry, schema, false)));
  }
  return concat({"#hal.executable.target<", quote_mlir(executable["backend"].text), ", ",
                 quote_mlir(executable["format"].text),
                 attributes.entries().empty() ? "" : ", " + print_dictionary(attributes, {}), ">"});
}

} // namespace halcfg::detail
