// Definitions for catalogue.hpp.
#pragma once

namespace halcfg {

HALCFG_INLINE const value &inherited_key::get_value(const definition &table) {
  const value &direct = table.table.at(path_);
  if (direct || table.parents.empty() || table.is_invalid)
    return direct;
  const value *&inherited = cache_[&table];
  if (!inherited) {
    inherited = &direct;
    for (std::size_t i = table.parents.size(); i-- > 0 && !*inherited;)
      inherited = &get_value(*table.parents[i]);
  }
  return *inherited;
}

HALCFG_SPECIAL_MEMBER catalogue::catalogue() = default;
HALCFG_SPECIAL_MEMBER catalogue::catalogue(catalogue &&) noexcept = default;
HALCFG_SPECIAL_MEMBER catalogue &catalogue::operator=(catalogue &&) noexcept = default;
HALCFG_SPECIAL_MEMBER catalogue::~catalogue() = default;

HALCFG_INLINE const definition *catalogue::find(kind type, std::string_view name,
                                                std::size_t layer) const {
  const definition *latest = nullptr;
  if (const auto entry = get_index(type).find(name); entry != get_index(type).end())
    for (const definition *candidate : entry->second)
      if (candidate->layer <= layer)
        latest = candidate;
  return latest;
}

HALCFG_INLINE strings catalogue::names(kind type, std::size_t layer) const {
  strings sorted;
  for (const auto &entry : get_index(type))
    if (const definition *table = find(type, entry.first, layer); table && table->type == type)
      sorted.emplace_back(entry.first);
  text::sort_strings(sorted);
  return sorted;
}

HALCFG_INLINE std::vector<const definition *> catalogue::tables(kind type) const {
  std::vector<const definition *> visible;
  for (std::size_t layer = definitions_.empty() ? 0 : definitions_.back().layer + 1; layer-- > 0;)
    for (const definition &table : definitions_)
      if (table.layer == layer && table.type == type && find(type, table.name()) == &table)
        visible.push_back(&table);
  return visible;
}

HALCFG_INLINE const backend *catalogue::find_backend(std::string_view name,
                                                     std::size_t layer) const {
  const definition *table = find(kind::backend, name, layer);
  return table ? table->declared_backend.get() : nullptr;
}

HALCFG_INLINE std::vector<const backend *> catalogue::backends(std::size_t layer) const {
  std::vector<const backend *> sorted;
  for (const std::string &name : names(kind::backend, layer))
    if (const backend *declared = find_backend(name, layer))
      sorted.push_back(declared);
  return sorted;
}

HALCFG_INLINE strings catalogue::device_ids(std::size_t layer) const {
  strings ids;
  for (const backend *declared : backends(layer))
    for (const std::string &id : declared->devices)
      if (!text::contains(ids, id))
        ids.push_back(id);
  text::sort_strings(ids);
  return ids;
}

HALCFG_INLINE std::string catalogue::get_runtime_name(std::string_view id,
                                                      std::string_view field) const {
  const definition *table = find(kind::runtime, id);
  return table && table->table[field] ? table->table[field].text : std::string(id);
}

HALCFG_INLINE const release_history &catalogue::get_release_history(std::string_view name) const {
  static const release_history empty;
  const definition *table = find(kind::releases, name);
  return table ? *table->history : empty;
}

HALCFG_INLINE bool catalogue::is_shipped(const location &where) const {
  for (std::size_t i = 0; i < shipped_file_count_; ++i)
    if (files_[i] == where.file)
      return true;
  return false;
}

} // namespace halcfg
