// Intersects two values of one key.
#pragma once

#include "halcfg/impl/resolve/gpu/nvidia.hpp"
#include "halcfg/impl/schema/equivalence.hpp"

namespace halcfg {

namespace detail {

inline value intersect_items(const value &a, const value &b, const field_schema &schema) {
  const strings b_items = format_items(b);
  std::vector<value> common;
  for (const value &item : a.items()) {
    const std::string *level = find_level(schema, item.text);
    const std::string b_level = level ? find_highest_level(b_items, *level) : "";
    if (contains(b_items, format_item(item)) || (level && is_lower_level(item.text, b_level)))
      common.push_back(item);
    else if (!b_level.empty())
      common.push_back(value::string(b_level));
  }
  return value::list(std::move(common));
}

inline value intersect_limits(const value &a, const value &b) {
  if (!a.is(value::kind::list))
    return a.as<double>() <= b.as<double>() ? a : b;
  std::vector<value> minimums;
  for (std::size_t i = 0; i < std::min(a.items().size(), b.items().size()); ++i)
    minimums.push_back(intersect_limits(a.items()[i], b.items()[i]));
  return value::list(std::move(minimums));
}

inline value intersect_compute_capabilities(const value &a, const value &b) {
  const auto first = compute_capability::parse(a.text);
  const auto second = compute_capability::parse(b.text);
  if (!first || !second)
    return a;
  return value::string(first->prefix + std::to_string(std::min(first->number, second->number)));
}

} // namespace detail

/// Returns the value that both `a` and `b` allow, by the `fit` rule of `schema`. A tuning value on
/// which they differ is dropped. The caller must have ruled out conflicts, such as two ABIs.
///
///     intersect(a["storage"], b["storage"], wgp.get_entry_schema("storage")) // common items
inline value intersect(const value &a, const value &b, const field_schema &schema) {
  using namespace detail;
  using enum field_schema::fit_rule;
  if (are_equivalent(a, b, schema))
    return a;
  switch (schema.fit) {
  case subset:
  case subgroup_sizes:
    return intersect_items(a, b, schema);
  case at_most:
    return intersect_limits(a, b);
  case compute_capability:
    return intersect_compute_capabilities(a, b);
  case tuning:
    // Omitting a limit that has a default, such as the stack's, could lower it further.
    if (!schema.required)
      return schema.default_value.is(value::kind::integer) && a && b ? intersect_limits(a, b)
                                                                     : value{};
    return schema.type == field_schema::kind::string ? value::string("generic")
                                                     : intersect_limits(a, b);
  default:
    value common = a;
    for (const value &entry : a.entries())
      common.set(entry.key, intersect(entry, b[entry.key], schema.get_entry_schema(entry.key)));
    return common;
  }
}

} // namespace halcfg
