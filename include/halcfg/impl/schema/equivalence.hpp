// Compares values by their meaning to IREE, regardless of their spelling.
#pragma once

#include "halcfg/impl/schema/print.hpp"

namespace halcfg::detail {

/// Formats one item of a list for a diagnostic.
inline std::string format_item(const value &item) {
  return item.is(value::kind::string) ? item.text : to_string(item);
}

/// Formats the items of `list`, except the `none` that denotes an empty set of flags.
inline strings format_items(const value &list) {
  strings items;
  for (const value &item : list.items())
    if (item.text != "none")
      items.push_back(format_item(item));
  return items;
}

/// Returns the `items` that are not in `excluded`.
inline strings subtract_set(strings items, const strings &excluded) {
  std::erase_if(items, [&](const std::string &item) { return contains(excluded, item); });
  return items;
}

inline std::string negate_feature(std::string_view feature) {
  return concat({feature.starts_with('-') ? "+" : "-", feature_name(feature)});
}

/// Returns the sorted union of the keys of `a` and `b`.
inline strings get_key_union(const value &a, const value &b) {
  strings keys;
  for (const value *table : {&a, &b})
    for (const value &entry : table->entries())
      if (table == &a || !a[entry.key])
        keys.push_back(entry.key);
  sort_strings(keys);
  return keys;
}

/// Returns true if `a` and `b` are compared by key: both are tables, or one is absent and the other
/// is a non-empty table.
inline bool are_tables(const value &a, const value &b) {
  return a && b ? a.is(value::kind::table) && b.is(value::kind::table)
                : !(a ? a : b).entries().empty();
}

inline bool are_equivalent(const value &a, const value &b, const field_schema &schema) {
  if (a == b)
    return true;
  if (schema.is_feature_list() || schema.type == field_schema::kind::flags)
    return subtract_set(format_items(a), format_items(b)).empty() &&
           subtract_set(format_items(b), format_items(a)).empty();
  // For a declared key, an empty list or table equals an absent one. For an undeclared key it does
  // not, since it is printed.
  if (!a || !b)
    return schema.list ? a.items().empty() && b.items().empty()
                       : schema.type == field_schema::kind::table && (a ? a : b).entries().empty();
  return print_attribute(a, schema, false) == print_attribute(b, schema, false);
}

/// Returns the pattern in `schema.levels` that `feature` matches, or null.
inline const std::string *find_level(const field_schema &schema, std::string_view feature) {
  for (const std::string &pattern : schema.levels)
    if (matches(pattern, feature_name(feature)))
      return &pattern;
  return nullptr;
}

} // namespace halcfg::detail
