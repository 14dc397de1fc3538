// Validates a value against its schema.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/impl/schema/field_schema.hpp"
#include "halcfg/impl/schema/suggest.hpp"

namespace halcfg::detail {

/// Returns `hint`, followed by the syntax that exempts `name` from validation.
HALCFG_COLD std::string append_unchecked_hint(const std::string &hint, const value &name) {
  if (!translate_vendor_notation(feature_name(name.text)).empty())
    return hint;
  const char *prefix = hint.empty() ? "if" : hint.ends_with('?') ? " If" : ". If";
  return concat(
      {hint, prefix, " it is newer than halcfg, write { unchecked = ", quote(name.text), " }"});
}

class HALCFG_COLD_CLASS schema_checker {
public:
  struct options {
    /// The location at which missing keys are reported. If it is empty, no key is required.
    location owner = {};
    /// Accepts any name that is written as `{ unchecked = "name" }`.
    bool allows_unchecked = false;
  };

  schema_checker(diagnostics &errors, options settings)
      : errors_(errors), options_(std::move(settings)) {}

  /// Reports every violation of `schema` in `item`, whose dotted name is `path`.
  void check(const value &item, const field_schema &schema, std::string_view path) {
    root_ = &schema;
    root_path_ = path;
    check_value(item, schema, {nullptr, path});
  }

  /// Returns the number of unknown keys and values that resemble no known name.
  std::size_t unmatched_name_count() const { return unmatched_name_count_; }

private:
  using kind = field_schema::kind;

  /// A linked list of keys, which is converted to a dotted path only for a diagnostic.
  struct path_node {
    const path_node *parent;
    std::string_view name;

    std::string format() const {
      return parent ? join_key_path(parent->format(), name) : std::string(name);
    }
  };

  /// Returns a description of `type`, such as "an integer"; empty if `item` has that type.
  static std::string_view describe_type_mismatch(const value &item, kind type) {
    switch (type) {
    case kind::any:
      return {};
    case kind::integer:
      return item.is(value::kind::integer) ? "" : "an integer";
    case kind::real:
      return item.as<double>() ? "" : "a number";
    case kind::boolean:
      return item.is(value::kind::boolean) ? "" : "true or false";
    case kind::attribute:
      return item.is(value::kind::attribute) ? "" : R"(an attribute, written { mlir = "..." })";
    case kind::record:
    case kind::table:
      return item.is(value::kind::table) ? "" : "a table";
    default:
      return item.is(value::kind::string) ? "" : "a string";
    }
  }

  static std::string summarize_value(const value &item) {
    if (item.is(value::kind::table))
      return "a table";
    return item.is(value::kind::list) ? "a list" : to_string(item);
  }

  void check_value(const value &item, const field_schema &schema, const path_node &path) {
    if (!schema.takes_list() && schema.type != kind::any)
      return check_item(item, schema, path);
    const std::size_t count = item.items().size();
    if (!schema.list && schema.takes_list() && count > limits::max_feature_count)
      return errors_.add(
          {item.where, describe_limit(path.format(), limits::max_feature_count, "items")});
    if (schema.length != 0 && count != schema.length)
      errors_.add({item.where, concat({path.format(), " takes ", std::to_string(schema.length),
                                       " values, not ", std::to_string(count)})});
    else if (schema.list && schema.required && count == 0)
      errors_.add({item.where, path.format() + " needs at least one value"});
    else if (schema.ascending &&
             !std::is_sorted(item.items().begin(), item.items().end(),
                             [](const value &a, const value &b) { return a.integer < b.integer; }))
      errors_.add({item.where, path.format() + " must be in ascending order", schema.description});
    for (const value &element : item.items())
      check_item(element, schema, path);
  }

  void check_item(const value &item, const field_schema &schema, const path_node &path) {
    if (errors_.has_error_at(item.where) && !item.is(value::kind::table))
      return;
    if (const std::string_view expected = describe_type_mismatch(item, schema.type);
        !expected.empty()) {
      errors_.add({item.where, concat({schema.takes_list() ? "each item of " : "", path.format(),
                                       " must be ", expected, ", not ", summarize_value(item)})});
    } else if (item.is(value::kind::table)) {
      check_table(item, schema, path);
    } else if (item.is(value::kind::list)) {
      check_value(item, schema, path);
    } else if (item.is(value::kind::string) || item.is(value::kind::attribute)) {
      check_string(item, schema, path);
    } else if (const std::optional<double> number = item.as<double>()) {
      check_number(item, *number, schema, path);
    }
  }

  void check_number(const value &item, double number, const field_schema &schema,
                    const path_node &path) {
    std::string expected;
    if (schema.type == kind::any)
      return;
    if (number < static_cast<double>(schema.min))
      expected = "at least " + std::to_string(schema.min);
    else if (number > static_cast<double>(schema.max))
      expected = "at most " + std::to_string(schema.max);
    else if (schema.power_of_two && (item.integer < 1 || (item.integer & (item.integer - 1)) != 0))
      expected = "a power of two";
    if (!expected.empty())
      errors_.add({item.where,
                   concat({path.format(), " must be ", expected, ", not ", to_string(item)}),
                   schema.description});
  }

  void check_string(const value &item, const field_schema &schema, const path_node &path) {
    const bool is_signed = schema.type == kind::features;
    const std::string_view name = schema.is_feature_list() ? feature_name(item.text) : item.text;
    const std::string_view sign =
        std::string_view(item.text).substr(0, item.text.size() - name.size());
    const bool is_identifier = schema.type == kind::keyword || schema.type == kind::enumerator ||
                               schema.type == kind::flags;
    const bool is_known = (schema.values.empty() && schema.patterns.empty()) ||
                          (item.unchecked && options_.allows_unchecked) ||
                          contains(schema.values, name) || matches_any(schema.patterns, name);
    if (is_signed && sign.empty()) {
      // AMD writes the sign last: `xnack-`.
      const std::string base(name.substr(0, name.find_last_not_of("+-") + 1));
      std::string hint = translate_vendor_notation(name);
      if (hint.empty())
        hint = concat({"write ", quote('+' + base), " or ", quote('-' + base)});
      errors_.add({item.where, "feature " + quote(name) + " needs a sign", hint});
    } else if (!is_known) {
      strings candidates;
      for (const strings *names : {&schema.values, &schema.patterns})
        for (const std::string &candidate : *names)
          candidates.push_back(concat({sign, candidate}));
      unmatched_name_count_ += find_nearest_name(item.text, candidates).empty() ? 1 : 0;
      const std::string hint = schema.values.empty()
                                   ? "it must match " + quote_choices(schema.patterns)
                                   : suggest(item.text, candidates);
      errors_.add(
          {item.where, concat({"unknown value ", quote(item.text), " for ", path.format()}),
           options_.allows_unchecked && schema.patterns.empty() && item.is(value::kind::string)
               ? append_unchecked_hint(hint, item)
               : hint});
    } else if (is_identifier && !is_word(name)) {
      errors_.add({item.where, path.format() + " takes only letters, digits and underscores"});
    }
  }

  void check_table(const value &table, const field_schema &schema, const path_node &path) {
    strings misspelt;
    for (const value &entry : table.entries()) {
      if (entry.key.empty())
        errors_.add({entry.key_location(), "a key cannot be empty"});
      else if (schema.type == kind::record && !schema.find(entry.key))
        misspelt.push_back(report_unknown_key(entry, schema, path));
      else
        check_value(entry, schema.get_entry_schema(entry.key), {&path, entry.key});
    }
    if (!options_.owner || schema.type != kind::record)
      return;
    strings missing;
    for (const field_schema &field : schema.keys)
      if (field.required && !table[field.name] && !contains(misspelt, field.name))
        missing.push_back(join_key_path(path.format(), field.name));
    if (missing.empty())
      return;
    const field_schema *missing_field =
        missing.size() > 1 ? nullptr : schema.find(split(missing[0], '.').back());
    errors_.add({schema.list ? table.where : options_.owner, "missing " + join(missing, ", "),
                 missing_field ? missing_field->description : schema.description});
  }

  /// Reports `entry` as unknown. Returns the nearest declared key; empty if none is close.
  std::string report_unknown_key(const value &entry, const field_schema &record,
                                 const path_node &path) {
    const std::string message = "unknown key " + join_key_path(path.format(), entry.key);
    if (!errors_.should_suggest()) {
      errors_.add({entry.key_location(), message});
      return {};
    }
    strings names;
    for (const field_schema &field : record.keys)
      names.push_back(field.name);
    std::string nearest_key = find_nearest_name(entry.key, names);
    std::string hint = suggest(entry.key, names);
    const std::string other_path = find_path(*root_, root_path_, entry.key);
    unmatched_name_count_ += nearest_key.empty() && other_path.empty() ? 1 : 0;
    if (!other_path.empty())
      hint = "did you mean " + other_path + '?';
    else if (nearest_key.empty() && record.find("extra"))
      hint =
          concat({hint, hint.empty() ? "" : "; ", "to pass a key through unchecked, put it under ",
                  join_key_path(path.format(), "extra")});
    errors_.add({entry.key_location(), message, hint});
    return nearest_key;
  }

  /// Returns the path of a key at any depth of `record` that is `name` or starts with `name.`.
  static std::string find_path(const field_schema &record, std::string_view path,
                               std::string_view name) {
    for (const field_schema &field : record.keys) {
      if (field.name == name || field.name.starts_with(concat({name, "."})))
        return join_key_path(path, field.name);
      if (std::string nested = find_path(field, join_key_path(path, field.name), name);
          !nested.empty())
        return nested;
    }
    return {};
  }

  diagnostics &errors_;
  options options_;
  const field_schema *root_ = nullptr;
  std::string_view root_path_;
  std::size_t unmatched_name_count_ = 0;
};

} // namespace halcfg::detail
