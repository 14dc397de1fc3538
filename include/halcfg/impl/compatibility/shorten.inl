// Definitions for shorten.hpp.
#pragma once

#include "halcfg/diff.hpp"
#include "halcfg/impl/resolve/cpu/effective_features.hpp"
#include "halcfg/impl/resolve/cpu/triple.hpp"
#include "halcfg/impl/resolve/inherit.hpp"
#include "halcfg/impl/support/value_builder.hpp"
#include "halcfg/resolve.hpp"

#include <map>

namespace halcfg {

namespace detail {

class shortener {
public:
  shortener(const catalogue &profiles, const device &leaf)
      : profiles_(profiles), leaf_(leaf), executable_(leaf), schema_(leaf.backend->executable),
        arch_(executable_.get_architecture()) {}

  value find_shortest_table(std::string_view preferred) {
    if (const definition *parent = profiles_.find(definition::kind::device, preferred))
      if (const value draft = parent->layer == 0 ? make_draft(*parent) : value{})
        if (value table = complete_draft(draft))
          return remove_derived_keys(std::move(table));

    // Among drafts of equal cost, a parent with the CPU's own name is preferred to a board.
    std::multimap<std::pair<std::size_t, bool>, value> drafts;
    for (const definition &parent : profiles_.definitions())
      if (const std::optional<std::size_t> penalty = get_penalty(parent))
        if (const value draft = make_draft(parent))
          drafts.emplace(std::pair(*penalty + count_lines(draft),
                                   parent.name() != executable_.get_cpu().name.text),
                         draft);
    for (const auto &[cost, draft] : drafts)
      if (value table = complete_draft(draft))
        return remove_derived_keys(std::move(table));
    return remove_derived_keys(leaf_.table);
  }

private:
  /// Returns the penalty for extending `parent`, in profile lines, which is higher the less its
  /// name suits the device. Returns std::nullopt if `parent` is not a candidate.
  std::optional<std::size_t> get_penalty(const definition &parent) {
    if (parent.type != definition::kind::device || parent.layer != 0 || parent.is_invalid ||
        ids_.get_value(parent).text != leaf_.get_id() ||
        backend_names_.get_value(parent).text != executable_.get_backend_name() ||
        profiles_.find(parent.type, parent.name()) != &parent)
      return std::nullopt;
    constexpr std::size_t same = 0, related = 2, last_resort = 100;
    // Users edit a backend's default device, and that must not change profiles of real hardware.
    if (parent.name() == leaf_.backend->default_device)
      return last_resort;
    if (parent.is_abstract())
      return related;
    if (arch_) {
      const std::string &parent_cpu = cpu_names_.get_value(parent).text;
      if (parent_cpu == executable_.get_cpu().name.text)
        return same;
      return parent_cpu == arch_->generic_cpus.front() ? std::optional(related) : std::nullopt;
    }
    const std::string &parent_arch = gpu_archs_.get_value(parent).text;
    const std::string &arch = executable_.get_table().at(gpu_key::arch).text;
    if (parent_arch == arch && !executable_.is_cpu())
      return same;
    const bool is_sibling =
        !arch.empty() && !parent_arch.empty() &&
        (arch.starts_with(parent_arch) || parent_arch.starts_with(arch.substr(0, arch.size() - 1)));
    return is_sibling ? std::optional(related) : std::nullopt;
  }

  /// Returns an approximate table that extends `parent`; absent if `parent` does not resolve or has
  /// another subarchitecture.
  value make_draft(const definition &parent) {
    value table;
    set_at(table, "extends", parent.name());
    if (parent.is_abstract())
      return merge(table, get_table_changes(inheritance_.merge_ancestors(parent, schema_).table));
    const result<device> base = resolve(profiles_, leaf_.name, table);
    if (!base ||
        (arch_ && get_subarchitecture(*arch_, base->get_executable().get_cpu().triple.text) !=
                      get_subarchitecture(*arch_, executable_.get_cpu().triple.text)))
      return {};
    return merge(table, get_table_changes(base->table));
  }

  /// Returns `draft` with the inherited values that its changes would discard through `follows`.
  /// The result is absent if it cannot reproduce the device, as when the parent has an extra key.
  value complete_draft(const value &draft) const {
    const result<device> resolved = resolve(profiles_, leaf_.name, draft);
    if (!resolved)
      return {};
    const value table = merge(draft, get_table_changes(resolved->table));
    return reproduces_device(table) ? table : value{};
  }

  bool reproduces_device(const value &table) const {
    const result<device> resolved = resolve(profiles_, leaf_.name, table);
    return resolved && diff(*resolved, leaf_).empty();
  }

  /// Returns `table` without the keys of `executable` that resolving would derive.
  value remove_derived_keys(value table) const {
    const value original = table["executable"];
    for (const value &entry : original.entries()) {
      value executable = table["executable"];
      executable.set(entry.key, {});
      value shorter = table;
      shorter.set("executable", std::move(executable));
      if (reproduces_device(shorter))
        table = std::move(shorter);
    }
    return table;
  }

  /// Returns the overlay that turns the device table `base` into the table of `leaf_`.
  value get_table_changes(const value &base) const {
    value changes;
    for (const char *section : {"config", "options", "run"})
      changes.set(section, get_value_changes(base[section], leaf_.table[section],
                                             {.type = field_schema::kind::table}));
    // Unknown driver properties are inherited. An empty caveat only cancels an inherited one.
    for (const value &entry : leaf_.table["driver"].entries())
      if (const value &inherited = base["driver"][entry.key];
          entry != inherited && (inherited || entry != value::string("")))
        set_at(changes, "driver." + entry.key, entry);
    value executable = get_value_changes(base["executable"], executable_.get_table(), schema_);
    if (arch_)
      executable.set(cpu_key::features, get_cpu_feature_changes({base["executable"]}));
    changes.set("executable", executable.entries().empty() ? value{} : executable);
    return changes;
  }

  /// Returns the overlay that turns `from` into `to`; absent if a profile can express no change.
  static value get_value_changes(const value &from, const value &to, const field_schema &schema) {
    if (are_equivalent(from, to, schema))
      return {};
    if (schema.is_feature_list())
      return get_list_changes(from, to, schema);
    if (!are_tables(from, to))
      return to || !schema.takes_list() ? to : value::list({});
    value changes;
    for (const std::string &name : get_key_union(from, to))
      changes.set(name, get_value_changes(from[name], to[name], schema.get_entry_schema(name)));
    return changes;
  }

  static value get_list_changes(const value &from, const value &to, const field_schema &schema) {
    std::vector<value> changes;
    for (const value &feature : to.items())
      if (!contains(from.get_texts(), feature.text))
        changes.push_back(feature);
    for (const std::string &tag : subtract_set(from.get_texts(), to.get_texts()))
      if (schema.type == field_schema::kind::tags && !find_level(schema, tag))
        changes.push_back(value::string('-' + tag));
    return changes.empty() ? value{} : value::list(std::move(changes));
  }

  value get_cpu_feature_changes(const cpu_view &base) const {
    const cpu_view cpu = executable_.get_cpu();
    const value inherited = base.name == cpu.name ? base.features : value{};
    const value changes =
        get_feature_changes(*arch_, get_effective_features(*arch_, cpu.name, inherited).names,
                            get_effective_features(*arch_, cpu).names);
    return changes.items().empty() ? value{} : changes;
  }

  /// Counts the values of `table`, and each of its CPU features as a further line.
  static std::size_t count_lines(const value &table) {
    std::size_t count = table["executable"][cpu_key::features].items().size();
    for_each_leaf(table, {}, [&](const std::string &, const value &) { ++count; });
    return count;
  }

  const catalogue &profiles_;
  const device &leaf_;
  executable_target executable_;
  const field_schema &schema_;
  /// Null unless the device is a CPU.
  const architecture *arch_;
  inheritance_cache inheritance_;
  inherited_key ids_{"id"};
  inherited_key backend_names_{"executable.backend"};
  inherited_key cpu_names_{get_executable_path(cpu_key::name)};
  inherited_key gpu_archs_{get_executable_path(gpu_key::arch)};
};

} // namespace detail

HALCFG_INLINE value shorten(const catalogue &profiles, const device &leaf,
                            std::string_view preferred) {
  return detail::shortener(profiles, leaf).find_shortest_table(preferred);
}

} // namespace halcfg
