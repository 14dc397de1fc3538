// Applies a backend's defaults and rules to one executable.
#pragma once

#include "halcfg/impl/resolve/conflict.hpp"
#include "halcfg/impl/resolve/gpu/amd.hpp"
#include "halcfg/impl/resolve/inherit.hpp"
#include "halcfg/impl/schema/backend.hpp"
#include "halcfg/impl/support/mlir_text.hpp"
#include "halcfg/impl/support/value_builder.hpp"

namespace halcfg::detail {

/// Returns the conditions in the rules of `owner` that test an entry of `options`.
HALCFG_COLD std::vector<const condition *> get_option_conditions(const backend &owner) {
  std::vector<const condition *> tests;
  for (const rule &backend_rule : owner.rules)
    for (const auto *conditions : {&backend_rule.when, &backend_rule.require, &backend_rule.forbid})
      for (const condition &test : *conditions)
        if (test.path.starts_with("options."))
          tests.push_back(&test);
  return tests;
}

class HALCFG_COLD_CLASS rule_engine {
public:
  /// `device_table` holds the `id` and `options` that belong with `executable`.
  rule_engine(const backend &owner, value &device_table, value &executable)
      : backend_(owner), device_table_(device_table), executable_(executable) {}

  /// Sets each unset key from the first rule that has a default for it, or else from its schema.
  /// Then applies the rules' overrides.
  void apply_rules() {
    for (const rule &candidate : backend_.rules) {
      if (!candidate.defaults || !is_applicable(candidate))
        continue;
      value defaults = candidate.defaults;
      if (const value &options = candidate.defaults["options"]) {
        device_table_.set("options", apply_default(device_table_["options"], options, {}));
        defaults.set("options", {});
      }
      executable_ = apply_default(executable_, defaults, backend_.executable);
    }
    executable_ = apply_schema_defaults(executable_, backend_.executable);
    for (const rule &candidate : backend_.rules)
      if (candidate.overrides && is_applicable(candidate))
        for_each_leaf(candidate.overrides, {}, [&](const std::string &path, value leaf) {
          leaf.derived_by = derivation::backend_rule;
          if (executable_.at(path) != leaf)
            set_at(executable_, path, std::move(leaf));
        });
  }

  /// Reports each violated rule, unless `errors` already has an error at a value that it involves.
  void check_rules(const location &owner, diagnostics &errors) const {
    diagnostics violations;
    for (const rule &candidate : backend_.rules) {
      if (!is_applicable(candidate))
        continue;
      for (const bool is_required : {true, false})
        for (const condition &test : is_required ? candidate.require : candidate.forbid)
          if (is_satisfied(test) != is_required)
            if (auto error = diagnose_violation(candidate, test, is_required, owner, errors))
              violations.add(*std::move(error));
    }
    errors.add(violations);
  }

private:
  /// The fields of a condition that is a table of bounds. format.hpp describes them.
  struct bounds_view {
    const value &table;
    const value &min = table["min"];
    const value &max = table["max"];
    const value &min_items = table["min_items"];
    const value &max_items = table["max_items"];
    const std::string &prefix = table["prefix"].text;
  };

  const value &get_value(std::string_view path) const {
    return (is_outside_executable(path) ? device_table_ : executable_).at(path);
  }

  /// Replaces each `{path}` in `text` with that value. With `is_attribute`, the value is escaped
  /// for an MLIR string. A list is formatted as the modes of an AMD target id, which is the only
  /// name that IREE builds from features.
  std::string expand_template(std::string_view text, bool is_attribute = false) const {
    std::string expanded;
    for (;;) {
      const std::size_t close = text.find('}');
      if (close == std::string_view::npos)
        return expanded.append(text);
      const std::size_t open = text.rfind('{', close);
      const std::string_view path = open < close ? text.substr(open + 1, close - open - 1) : "";
      if (is_word(path, ".")) {
        const value &item = get_value(path);
        const std::string raw = item.is(value::kind::list)      ? format_target_id_modes(item)
                                : item.is(value::kind::integer) ? to_string(item)
                                                                : item.text;
        const std::string quoted = quote_mlir(raw);
        expanded += concat(
            {text.substr(0, open), is_attribute ? quoted.substr(1, quoted.size() - 2) : raw});
      } else {
        expanded += text.substr(0, close + 1);
      }
      text.remove_prefix(close + 1);
    }
  }

  std::optional<std::int64_t> evaluate_bound(const value &bound) const {
    return bound.is(value::kind::string) ? parse_natural(expand_template(bound.text))
                                         : bound.as<std::int64_t>();
  }

  /// Returns the first item outside the bounds of `test`, the list itself if it is too short, or
  /// null.
  const value *find_out_of_bounds_item(const condition &test) const {
    const bounds_view bounds{test.constraint};
    std::int64_t count = 0;
    for (const value &item : get_value(test.path).items()) {
      if (!item.text.starts_with(bounds.prefix))
        continue;
      const std::optional<std::int64_t> number =
          bounds.prefix.empty()
              ? item.as<std::int64_t>()
              : parse_natural(std::string_view(item.text).substr(bounds.prefix.size()));
      ++count;
      if (count > evaluate_bound(bounds.max_items).value_or(count) ||
          (number && (*number < evaluate_bound(bounds.min).value_or(*number) ||
                      *number > evaluate_bound(bounds.max).value_or(*number))))
        return &item;
    }
    return count < bounds.min_items.integer ? &get_value(test.path) : nullptr;
  }

  bool matches_template(std::string_view pattern, std::string_view text) const {
    return pattern.contains('{') ? matches(expand_template(pattern), text) : matches(pattern, text);
  }

  /// Returns the first item that matches one of the patterns of `test`, or null.
  const value *find_matching_item(const condition &test) const {
    for (const value &item : get_value(test.path).items()) {
      for (const value &pattern : test.constraint.items()) {
        const bool is_glob = pattern.is(value::kind::string) && item.is(value::kind::string);
        if (pattern.text == "*" ||
            (is_glob ? matches_template(pattern.text, item.text) : pattern == item))
          return &item;
      }
    }
    return nullptr;
  }

  bool is_satisfied(const condition &test) const {
    return test.constraint.is(value::kind::table) ? !find_out_of_bounds_item(test)
                                                  : find_matching_item(test) != nullptr;
  }

  bool is_applicable(const rule &candidate) const {
    return all_of(candidate.when, [&](const condition &test) { return is_satisfied(test); });
  }

  /// Returns `current`, with each absent part taken from `default_value`.
  value apply_default(const value &current, const value &default_value,
                      const field_schema &schema) const {
    if (default_value.is(value::kind::table) && (!current || current.is(value::kind::table))) {
      value table = current ? current : default_value.with_children({});
      for (const value &entry : default_value.entries())
        table.set(entry.key,
                  apply_default(current[entry.key], entry, schema.get_entry_schema(entry.key)));
      return table;
    }
    if (current)
      return current;
    value item =
        schema.is_feature_list() ? merge_features({}, default_value, schema) : default_value;
    if (item.is(value::kind::string) || item.is(value::kind::attribute))
      item.text = expand_template(item.text, item.is(value::kind::attribute));
    item.derived_by = derivation::backend_default;
    return item;
  }

  value apply_schema_defaults(value record, const field_schema &schema) const {
    for (const field_schema &field : schema.keys) {
      const value &current = record[field.name];
      if (!current && field.default_value) {
        record.set(field.name, apply_default({}, field.default_value, field));
      } else if (field.type == field_schema::kind::record && current.is(value::kind::table)) {
        record.set(field.name, apply_schema_defaults(current, field));
      } else if (field.type == field_schema::kind::record && current.is(value::kind::list)) {
        std::vector<value> items;
        for (const value &item : current.items())
          items.push_back(item.is(value::kind::table) ? apply_schema_defaults(item, field) : item);
        record.set(field.name, current.with_children(std::move(items)));
      }
    }
    return record;
  }

  static std::string format_path(const std::string &path) {
    return is_outside_executable(path) ? path : get_executable_path(path);
  }

  static std::string format_assignment(const std::string &path, const value &item) {
    return format_path(path) + (item.is(value::kind::table) ? "" : " = " + to_string(item));
  }

  /// Describes the values that satisfy `test`; empty if any value does.
  std::string describe_expected(const condition &test) const {
    strings parts;
    if (test.constraint.is(value::kind::table)) {
      const bounds_view bounds{test.constraint};
      if (const std::optional<std::int64_t> min = evaluate_bound(bounds.min))
        parts.push_back("at least " + bounds.prefix + std::to_string(*min));
      if (const std::optional<std::int64_t> max = evaluate_bound(bounds.max))
        parts.push_back("at most " + bounds.prefix + std::to_string(*max));
      return join(parts, " and ");
    }
    for (const value &pattern : test.constraint.items())
      if (pattern.text != "*")
        parts.push_back(pattern.is(value::kind::string) ? quote(expand_template(pattern.text))
                                                        : to_string(pattern));
    return join(parts, " or ");
  }

  static diagnostic::note make_origin_note(const std::string &path, const value &item) {
    return {item.where,
            concat({format_path(path), item.derived_by ? " is derived from" : " is set", " here"})};
  }

  /// Returns the error for the condition `test` of `violated`, or std::nullopt if the violation is
  /// a consequence of one of `earlier_errors`.
  std::optional<diagnostic> diagnose_violation(const rule &violated, const condition &test,
                                               bool is_required, const location &owner,
                                               const diagnostics &earlier_errors) const {
    const value &actual = get_value(test.path);
    const value *item = test.constraint.is(value::kind::table) ? find_out_of_bounds_item(test)
                                                               : find_matching_item(test);
    const bool is_missing = !item && (!actual || actual.is(value::kind::list));
    const value &invalid = item ? *item : actual;
    if (!is_required && invalid.unchecked)
      return std::nullopt;

    std::vector<diagnostic::note> notes;
    if (!is_missing || (actual && !actual.derived_by))
      notes.push_back(make_origin_note(test.path, invalid));
    strings causes;
    for (const condition &precondition : violated.when) {
      const value *match = find_matching_item(precondition);
      const value &cause = match ? *match : get_value(precondition.path);
      causes.push_back(format_assignment(precondition.path, cause));
      notes.push_back(make_origin_note(precondition.path, cause));
    }
    const auto has_error = [&](const auto &located) {
      return earlier_errors.has_error_at(located.where);
    };
    if (any_of(notes, has_error) || (is_missing && any_of(actual.items(), has_error)))
      return std::nullopt;
    if (notes.empty())
      notes.push_back({owner, {}});

    const std::string cause = causes.empty() ? "the backend" : join(causes, " and ");
    const std::string expected = is_required ? describe_expected(test) : "";
    const std::string path = format_path(test.path);
    if (is_missing)
      return make_conflict_error(
          concat({cause, " needs ", expected, expected.empty() ? "" : " in ", path}), violated.hint,
          notes, owner);
    return make_conflict_error(
        concat({format_assignment(test.path, invalid), " is incompatible with ", cause}),
        expected.empty() ? violated.hint
                         : concat({path, " must be ", expected, violated.hint.empty() ? "" : "; ",
                                   violated.hint}),
        notes, owner);
  }

  const backend &backend_;
  value &device_table_;
  value &executable_;
};

} // namespace halcfg::detail
