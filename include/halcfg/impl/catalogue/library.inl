// Definitions for library.hpp. This is the only file that decides which tables to load.
#pragma once

#include "halcfg/impl/catalogue/file_index.hpp"
#include "halcfg/impl/catalogue/loader.hpp"
#include "halcfg/impl/catalogue/parse.hpp"

#include <mutex>

namespace halcfg {

namespace detail {

/// A profile file, which is indexed and parsed on first use.
struct profile_file {
  file_text text;
  std::size_t layer;
  diagnostics errors = {};
  std::optional<value> root = {};
  std::optional<file_index> index = {};

  /// Returns an absent value if the file is unreadable or is not TOML.
  const value &get_root() {
    if (!root) {
      report_read_failure(text, errors);
      root = errors.empty() ? toml_reader(text.file, errors).read() : value();
    }
    return *root;
  }

  /// Returns true if the file must be parsed to look up `name`.
  bool is_needed_for(std::string_view name) {
    if (!index)
      index.emplace(*text.file);
    return !text.failure.empty() || index->is_required() || index->defines(name);
  }
};

inline bool has_name(const value &table, std::string_view name) {
  for (const value &alias : table["aliases"].items())
    if (alias.text == name)
      return true;
  return table.key == name;
}

/// Appends to `names` the names that `table`, an entry of `section`, needs in order to resolve.
inline void collect_references(const value &section, const value &table,
                               std::vector<std::string_view> &names) {
  for (const char *path : {"extends", "bundle", "select", "id", "executable.backend"})
    for (const value &name : table.at(path).items())
      names.emplace_back(name.text);
  // A backend's `devices` are ids, and the device that uses the backend names its own id.
  if (section.key == "backend")
    return;
  for (const value &name : table["devices"].items())
    names.emplace_back(name.text);
  for (const value &entry : table["devices"].entries())
    names.emplace_back(entry["use"] ? entry["use"].text : entry.text);
}

/// Returns `root` with only the `selected` tables in each section.
inline value filter_tables(const value &root, const std::vector<const value *> &selected) {
  value filtered = root;
  for (const value &section : root.entries()) {
    std::vector<value> tables;
    for (const value &table : section.entries())
      if (std::find(selected.begin(), selected.end(), &table) != selected.end())
        tables.push_back(table);
    filtered.set(section.key, section.with_children(std::move(tables)));
  }
  return filtered;
}

} // namespace detail

struct library::state {
  /// Each subset is built from scratch, so a full load is faster than more subsets than this.
  static constexpr std::size_t max_subset_count = 8;
  /// A subset for more names than this is no faster than a full load.
  static constexpr std::size_t max_subset_name_count = 100;

  services callbacks;
  std::string first_layer_path;
  detail::cpu_database_loader cpu_databases;
  /// In layer order.
  std::vector<detail::profile_file> files;
  std::recursive_mutex mutex;
  std::optional<catalogue> full;
  /// Each subset contains its predecessor, and the last one covers `subset_names`.
  std::optional<catalogue> subsets[max_subset_count];
  std::size_t subset_count = 0;
  strings subset_names;
};

HALCFG_INLINE library::library(const strings &paths, services callbacks,
                               std::vector<source_file> texts)
    : state_(std::make_unique<state>()) {
  state_->callbacks = std::move(callbacks);
  state_->first_layer_path = paths.empty() ? "" : paths[0];
  for (std::size_t layer = 0; layer < paths.size() + texts.size(); ++layer) {
    std::vector<detail::file_text> files;
    if (layer < paths.size())
      files = detail::read_layer(paths[layer]);
    else
      files.push_back({std::make_shared<source_file>(std::move(texts[layer - paths.size()]))});
    for (detail::file_text &file : files)
      if (!state_->cpu_databases.try_add_file(file))
        state_->files.push_back({std::move(file), layer});
  }
}

HALCFG_INLINE library::library(catalogue loaded) : state_(std::make_unique<state>()) {
  state_->full.emplace(std::move(loaded));
}

HALCFG_SPECIAL_MEMBER library::library(library &&) noexcept = default;
HALCFG_SPECIAL_MEMBER library &library::operator=(library &&) noexcept = default;
HALCFG_SPECIAL_MEMBER library::~library() = default;

HALCFG_INLINE const definition *library::find(definition::kind type, std::string_view name) {
  return load_subset({std::string(name)}).find(type, name);
}

HALCFG_INLINE const backend *library::find_backend(std::string_view name) {
  return load_subset({std::string(name)}).find_backend(name);
}

HALCFG_INLINE const release_history &library::get_release_history(std::string_view name) {
  return load_subset({std::string(name)}).get_release_history(name);
}

HALCFG_INLINE std::string library::get_match_pattern(std::string_view id) {
  return load_subset({std::string(id)}).get_match_pattern(id);
}

HALCFG_INLINE bool library::is_machine(std::string_view name) {
  const definition *table = find(definition::kind::machine, name);
  return table && table->type == definition::kind::machine;
}

HALCFG_INLINE bool library::is_fleet(std::string_view name) {
  const definition *table = find(definition::kind::fleet, name);
  return table && table->type == definition::kind::fleet;
}

HALCFG_INLINE const catalogue &library::get_catalogue() {
  const std::lock_guard lock(state_->mutex);
  return state_->full ? *state_->full : state_->full.emplace(all());
}

HALCFG_INLINE const catalogue &library::load_subset(const strings &names) {
  const std::lock_guard lock(state_->mutex);
  if (state_->full || state_->subset_count == state::max_subset_count)
    return get_catalogue();
  const std::size_t old_name_count = state_->subset_names.size();
  for (const std::string &name : names)
    if (!text::contains(state_->subset_names, name))
      state_->subset_names.push_back(name);
  if (state_->subset_count == 0 || state_->subset_names.size() != old_name_count)
    state_->subsets[state_->subset_count++].emplace(part(state_->subset_names));
  const catalogue &subset = *state_->subsets[state_->subset_count - 1];
  // The errors of a subset may differ from those of a full load, so they are never reported.
  return subset.errors().empty() ? subset : get_catalogue();
}

HALCFG_INLINE catalogue library::all() {
  const std::lock_guard lock(state_->mutex);
  detail::loader loader(state_->callbacks, state_->cpu_databases, state_->first_layer_path);
  for (detail::profile_file &file : state_->files)
    loader.add_file(file.text.file, file.layer, file.get_root(), file.errors);
  return std::move(loader).finish();
}

HALCFG_INLINE catalogue library::part(const strings &names) {
  const std::lock_guard lock(state_->mutex);
  std::vector<std::string_view> pending(names.begin(), names.end());
  for (detail::profile_file &file : state_->files)
    if (file.layer > 0)
      for (const value &section : file.get_root().entries())
        for (const value &table : section.entries())
          detail::collect_references(section, table, pending);
  pending.push_back(compiler_releases);

  strings visited;
  std::vector<const value *> selected;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (name.empty() || text::contains(visited, name))
      continue;
    if (visited.size() == state::max_subset_name_count)
      return all();
    visited.emplace_back(name);
    for (detail::profile_file &file : state_->files) {
      if (file.layer > 0 || !file.is_needed_for(name))
        continue;
      for (const value &section : file.get_root().entries())
        for (const value &table : section.entries())
          if (detail::has_name(table, name)) {
            selected.push_back(&table);
            detail::collect_references(section, table, pending);
          }
    }
  }

  detail::loader loader(state_->callbacks, state_->cpu_databases, state_->first_layer_path);
  for (const detail::profile_file &file : state_->files)
    if (file.root)
      loader.add_file(file.text.file, file.layer,
                      file.layer > 0 ? *file.root : detail::filter_tables(*file.root, selected),
                      file.errors);
  return std::move(loader).finish();
}

} // namespace halcfg
