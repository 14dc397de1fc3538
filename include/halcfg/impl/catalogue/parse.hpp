// Parses TOML text into a `value`. This is the only file of the model that calls toml++.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/impl/catalogue/toml.hpp"
#include "halcfg/impl/support/mlir_text.hpp"
#include "halcfg/value.hpp"

#include <cmath>

namespace halcfg::detail {

class HALCFG_COLD_CLASS toml_reader {
public:
  toml_reader(std::shared_ptr<const source_file> file, diagnostics &errors)
      : file_(std::move(file)), errors_(errors) {}

  /// Returns the root table, or an absent value if the text is not valid TOML.
  value read() {
    if (!is_safe_to_parse())
      return {};
#if TOML_EXCEPTIONS
    try {
      return convert(toml::parse(file_->text()), 0);
    } catch (const toml::parse_error &error) {
      return report_syntax_error(error);
    }
#else
    const toml::parse_result parsed = toml::parse(file_->text());
    return parsed ? convert(parsed.table(), 0) : report_syntax_error(parsed.error());
#endif
  }

private:
  /// Returns true if more than `limit` characters of `text` are in `characters`.
  static bool count_exceeds(std::string_view text, std::string_view characters, std::size_t limit) {
    if (text.size() <= limit)
      return false;
    std::size_t count = 0;
    for (const char c : characters)
      count += static_cast<std::size_t>(std::count(text.begin(), text.end(), c));
    return count > limit;
  }

  bool is_safe_to_parse() {
    const std::string_view text = file_->text();
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
        text.substr(0, 2).contains('\0')) {
      errors_.add({location{file_}, "the file is UTF-16 or binary, and TOML must be UTF-8",
                   "save it as UTF-8"});
      return false;
    }
    if (count_exceeds(text, "=.,[{", limits::max_values_per_file)) {
      errors_.add({location{file_},
                   describe_limit("a file", limits::max_values_per_file, "keys, tables and items"),
                   "split it into several files"});
      return false;
    }
    for (std::uint32_t number = 1; number <= file_->line_count(); ++number) {
      if (count_exceeds(file_->line(number), ".", limits::max_dots_per_line)) {
        errors_.add({location{file_, {number, 1}},
                     describe_limit("a line", limits::max_dots_per_line, "dots"),
                     "break the line"});
        return false;
      }
    }
    return true;
  }

  value report_syntax_error(const toml::parse_error &error) {
    const location where{file_, {error.source().begin.line, error.source().begin.column}};
    const std::string_view description = error.description();
    const std::string_view line = file_->line(where.at.line);
    std::string hint;
    if (matches("*utf-8*", description))
      hint = "save the file as UTF-8";
    else if (matches_any({"*“*", "*”*", "*‘*", "*’*"}, line))
      hint = "TOML takes straight quotes, not typographic ones";
    else if (matches("*\u00A0*", line))
      hint = "the line holds a no-break space, which TOML does not accept as whitespace";
    errors_.add({where, concat({"invalid TOML: ", description}), hint});
    return {};
  }

  static position to_position(const toml::source_region &region) {
    const bool is_single_line =
        region.end.line == region.begin.line && region.end.column > region.begin.column;
    return {region.begin.line, region.begin.column,
            is_single_line ? region.end.column - region.begin.column : 1};
  }

  value convert(const toml::node &node, std::size_t depth) {
    using kind = value::kind;
    value result = value::create(kind::string, {file_, to_position(node.source())});
    if (depth > limits::max_nesting_depth) {
      errors_.add({result.where,
                   "values nest more than " + std::to_string(limits::max_nesting_depth) + " deep"});
    } else if (const toml::table *table = node.as_table()) {
      return convert_table(*table, std::move(result), depth);
    } else if (const auto *string = node.as_string()) {
      result.text = string->get();
    } else if (const toml::array *array = node.as_array()) {
      std::vector<value> items;
      items.reserve(array->size());
      for (const toml::node &item : *array)
        items.push_back(convert(item, depth + 1));
      return value::list(std::move(items), std::move(result.where));
    } else if (const auto *integer = node.as_integer()) {
      result.type = kind::integer;
      result.integer = integer->get();
    } else if (const auto *boolean = node.as_boolean()) {
      result.type = kind::boolean;
      result.boolean = boolean->get();
    } else if (const auto *real = node.as_floating_point(); real && std::isfinite(real->get())) {
      result.type = kind::real;
      result.real = real->get();
    } else {
      errors_.add({result.where, "a profile cannot hold dates, times, inf or nan",
                   R"(write a string, or an attribute as { mlir = "..." })"});
    }
    return result;
  }

  value convert_table(const toml::table &table, value result, std::size_t depth) {
    std::vector<value> entries;
    entries.reserve(table.size());
    for (const auto &[key, node] : table) {
      value &entry = entries.emplace_back(convert(node, depth + 1));
      entry.key = key.str();
      entry.key_position = to_position(key.source());
    }
    // `mlir` and `unchecked` are special only in braces, so `config.mlir = "x"` is an ordinary key.
    if (table.is_inline() && entries.size() == 1 && entries[0].is(value::kind::string)) {
      if (entries[0].key == "mlir")
        return to_attribute(entries[0]);
      if (entries[0].key == "unchecked") {
        entries[0].unchecked = true;
        return entries[0];
      }
    }
    result.type = value::kind::table;
    return result.with_children(std::move(entries));
  }

  /// Converts a string to an attribute. Targets include its text verbatim, so it must be only one.
  value to_attribute(value attribute) {
    const std::string_view text = trim(attribute.text);
    // Invalid text stays a string, so that it never reaches MLIR's attribute parser.
    if (text.empty() || text.contains('\0') ||
        get_attribute_length(text, limits::max_nesting_depth) != text.size()) {
      errors_.add({attribute.where, "the value of mlir is not one MLIR attribute",
                   concat({"brackets and quotes must pair up, at most ",
                           std::to_string(limits::max_nesting_depth),
                           " deep, with no comment and no comma outside them"})});
      return attribute;
    }
    attribute.type = value::kind::attribute;
    attribute.text = replace_line_breaks(text);
    return attribute;
  }

  std::shared_ptr<const source_file> file_;
  diagnostics &errors_;
};

} // namespace halcfg::detail
