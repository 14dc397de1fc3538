// Builds values in code, for profiles that have no source file.
#pragma once

#include "halcfg/value.hpp"

namespace halcfg {

inline value make_value(std::string text) { return value::string(std::move(text)); }

inline value make_value(std::int64_t number) {
  value item = value::create(value::kind::integer);
  item.integer = number;
  return item;
}

inline value make_value(value item) { return item; }

template <class T> value make_value(const std::vector<T> &items) {
  std::vector<value> values;
  values.reserve(items.size());
  for (const T &item : items)
    values.push_back(make_value(item));
  return value::list(std::move(values));
}

/// Sets the value at a dotted `path` of `table`, or removes it if `item` is an absent value.
///
///     set_at(table, "executable.cpu", "znver3");
template <class T> void set_at(value &table, std::string_view path, T item) {
  const std::size_t dot = path.find('.');
  if (dot == std::string_view::npos)
    return table.set(path, make_value(std::move(item)));
  value child = table[path.substr(0, dot)];
  set_at(child, path.substr(dot + 1), std::move(item));
  table.set(path.substr(0, dot), std::move(child));
}

} // namespace halcfg
