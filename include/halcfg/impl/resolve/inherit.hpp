// Implements `extends`: merges a device's table with the tables of its parents.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/resolve/conflict.hpp"

#include <map>

namespace halcfg::detail {

/// Returns one item per feature of `list`, whose strings may hold comma-separated features.
HALCFG_COLD std::vector<value> split_features(const value &list, const field_schema &schema) {
  std::vector<value> features;
  for (const value &item : list.items()) {
    if (!item.is(value::kind::string)) {
      features.push_back(item);
      continue;
    }
    for (std::string_view name : split(item.text, ',')) {
      if (schema.type == field_schema::kind::tags && name.starts_with('+'))
        name.remove_prefix(1);
      features.push_back(value::string(std::string(name), item.where));
      features.back().unchecked = item.unchecked;
    }
  }
  return features;
}

/// Returns the features of both lists. Each keeps the position and sign of its last occurrence.
HALCFG_COLD value merge_features(const value &base, const value &overlay,
                                 const field_schema &schema) {
  const std::vector<value> added = split_features(overlay, schema);
  strings replaced_levels;
  for (const std::string &level : schema.levels)
    if (any_of(added, [&](const value &feature) {
          return !feature.text.starts_with('-') && matches(level, feature_name(feature.text));
        }))
      replaced_levels.push_back(level);

  std::vector<const value *> features;
  for (const value &feature : base.items())
    if (!matches_any(replaced_levels, feature_name(feature.text)))
      features.push_back(&feature);
  for (const value &feature : added)
    features.push_back(&feature);

  std::unordered_map<std::string_view, const value *> last_occurrence;
  for (const value *feature : features)
    last_occurrence[feature_name(feature->text)] = feature;
  std::vector<value> merged;
  merged.reserve(last_occurrence.size());
  for (const value *feature : features)
    if (last_occurrence[feature_name(feature->text)] == feature)
      merged.push_back(*feature);
  value list = overlay.with_children(std::move(merged));
  list.type = value::kind::list;
  list.text.clear();
  return list;
}

/// A device's table after it is merged with those of its ancestors.
struct inherited_table {
  value table;
  /// The definitions that `bundle` or `select` names; null for a leaf.
  const std::vector<const definition *> *members = nullptr;
  /// The `cpu_features` at the time that `native_vector_size` was set; absent if unchanged since.
  value vector_size_features = {};
  /// Whether the device or one of its ancestors is not abstract.
  bool is_concrete = false;
  /// Set if a later parent, here or in an ancestor, replaces the hardware of the earlier parents.
  std::optional<diagnostic> hardware_conflict = {};
};

/// Caches each merged table, so that a chain or a diamond costs one merge per `extends` edge.
class HALCFG_COLD_CLASS inheritance_cache {
public:
  /// `schema` describes `executable`, and determines how its values merge.
  inherited_table merge_ancestors(const definition &profile, const field_schema &schema) {
    inherited_table merged;
    for (std::size_t i = 0; i < profile.parents.size(); ++i) {
      const definition &parent = *profile.parents[i];
      if (merged.is_concrete && !merged.hardware_conflict)
        if (const std::string change = find_hardware_change(merged, parent, schema);
            !change.empty())
          merged.hardware_conflict = diagnostic{
              profile.table["extends"].items()[i].where,
              concat({quote(parent.name()),
                      " is for other hardware than the parents before it: ", change}),
              "to share settings, move them to a profile with abstract = true and no extends"};
      apply_overlay(merged, get_cached_table(parent, schema), schema);
    }
    merged.is_concrete |= !profile.is_abstract();
    value overlay = profile.table;
    for (const char *not_inherited : {"abstract", "aliases", "description", "extends"})
      overlay.set(not_inherited, {});
    const bool has_members = overlay["bundle"] || overlay["select"];
    apply_overlay(merged, {std::move(overlay), has_members ? &profile.members : nullptr}, schema);
    return merged;
  }

private:
  const inherited_table &get_cached_table(const definition &parent, const field_schema &schema) {
    inherited_table &cached = tables_[{&parent, &schema}];
    if (!cached.table)
      cached = merge_ancestors(parent, schema);
    return cached;
  }

  /// Describes how `parent` would retarget `base`; empty if it would not. It may adjust a limit or
  /// a feature in its own table, but not by inheriting one. An abstract mixin may change anything.
  std::string find_hardware_change(const inherited_table &base, const definition &parent,
                                   const field_schema &schema) {
    const inherited_table &overlay = get_cached_table(parent, schema);
    if (!overlay.is_concrete)
      return "";
    if (overlay.members && (!base.members || *base.members != *overlay.members))
      return "it has other members";
    const value &executable = base.table["executable"];
    for (const std::string_view path :
         {std::string_view("backend"), cpu_key::name, cpu_key::triple, gpu_key::arch})
      if (const value &before = executable.at(path), &after = overlay.table["executable"].at(path);
          before && after && before != after)
        return describe_change(get_executable_path(path), before, after);
    for (const definition *ancestor : parent.parents) {
      if (!get_cached_table(*ancestor, schema).is_concrete)
        continue;
      inherited_table merged = base;
      apply_overlay(merged, get_cached_table(*ancestor, schema), schema);
      if (std::string change =
              find_changed_key(executable, merged.table["executable"], schema, "executable");
          !change.empty())
        return change;
    }
    return "";
  }

  static std::string describe_change(const std::string &path, const value &before,
                                     const value &after) {
    return concat({"it changes ", path, before ? " from " + to_string(before) : "", " to ",
                   to_string(after)});
  }

  /// Describes the first value of `after` that differs from `before` and is not only for tuning.
  static std::string find_changed_key(const value &before, const value &after,
                                      const field_schema &schema, const std::string &path) {
    if (schema.fit == field_schema::fit_rule::tuning || before == after ||
        (schema.is_feature_list() && have_same_features(before, after)))
      return "";
    if (!after.is(value::kind::table))
      return describe_change(path, before, after);
    for (const value &entry : after.entries())
      if (std::string change =
              find_changed_key(before[entry.key], entry, schema.get_entry_schema(entry.key),
                               join_key_path(path, entry.key));
          !change.empty())
        return change;
    return "";
  }

  static bool have_same_features(const value &a, const value &b) {
    strings first = a.get_texts(), second = b.get_texts();
    sort_strings(first);
    sort_strings(second);
    return first == second;
  }

  static void apply_overlay(inherited_table &base, const inherited_table &overlay,
                            const field_schema &schema) {
    const value before = base.table["executable"];
    const value &changes = overlay.table["executable"];
    value executable = before;
    discard_stale_keys(executable, schema, before, changes);
    if (changes[cpu_key::vector_bytes] || !executable[cpu_key::vector_bytes])
      base.vector_size_features = overlay.vector_size_features;
    else if (changes[cpu_key::features] && !base.vector_size_features)
      base.vector_size_features =
          before[cpu_key::features] ? before[cpu_key::features] : value::list({});

    // `skip_trials` is valid for one target only, so a table that changes `executable` drops it.
    if (changes)
      base.table.set("skip_trials", {});
    value other_sections = overlay.table;
    other_sections.set("executable", {});
    base.table = merge(base.table, other_sections);
    base.table.set("executable", merge_by_schema(executable, changes, schema));
    if (overlay.members)
      base.members = overlay.members;
    base.is_concrete |= overlay.is_concrete;
    if (!base.hardware_conflict)
      base.hardware_conflict = overlay.hardware_conflict;
  }

  /// Removes from `record` each key that `follows` a path whose value in the executable `before` is
  /// replaced by `changes`.
  static void discard_stale_keys(value &record, const field_schema &schema, const value &before,
                                 const value &changes) {
    const auto is_replaced = [&](const std::string &path) {
      return changes.at(path) && before.at(path) && changes.at(path) != before.at(path);
    };
    for (const field_schema &field : schema.keys) {
      if (!changes || !record[field.name])
        continue;
      if (any_of(field.follows, is_replaced)) {
        record.set(field.name, {});
      } else if (field.type == field_schema::kind::record && !field.list) {
        value nested = record[field.name];
        discard_stale_keys(nested, field, before, changes);
        if (nested != record[field.name])
          record.set(field.name, std::move(nested));
      }
    }
  }

  /// Merges like `merge`, except that feature lists merge by feature name.
  static value merge_by_schema(const value &base, const value &overlay,
                               const field_schema &schema) {
    if (schema.is_feature_list() &&
        (overlay.is(value::kind::string) || overlay.is(value::kind::list)))
      return merge_features(base.is(value::kind::list) ? base : value{}, overlay, schema);
    if (schema.type != field_schema::kind::record || !overlay.is(value::kind::table))
      return merge(base, overlay);
    value merged = base.is(value::kind::table) ? base : overlay.with_children({});
    for (const value &entry : overlay.entries())
      merged.set(entry.key,
                 merge_by_schema(base[entry.key], entry, schema.get_entry_schema(entry.key)));
    return merged;
  }

  std::map<std::pair<const definition *, const field_schema *>, inherited_table> tables_;
};

} // namespace halcfg::detail
