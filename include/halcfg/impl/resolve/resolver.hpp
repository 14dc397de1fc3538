// Resolves a device definition to a `device`.
#pragma once

#include "halcfg/impl/resolve/cpu/static_object.hpp"
#include "halcfg/impl/resolve/executable.hpp"
#include "halcfg/impl/resolve/option_checker.hpp"
#include "halcfg/impl/resolve/release_adapter.hpp"
#include "halcfg/impl/resolve/shared_options.hpp"
#include "halcfg/impl/support/limits.hpp"

namespace halcfg::detail {

/// Resolves devices, and caches the work that they share, so that the catalogue stays immutable.
/// A function that returns a device returns null if it has reported an error.
class HALCFG_COLD_CLASS resolver {
public:
  /// With `ignores_release`, devices are for the newest IREE, not for the catalogue's release.
  resolver(const catalogue &profiles, diagnostics &errors, bool ignores_release = false)
      : profiles_(profiles), errors_(errors), ignores_release_(ignores_release),
        option_checker_(profiles, ignores_release) {}

  option_checker &get_option_checker() { return option_checker_; }

  /// Resolves the device that `name` refers to in `layer`.
  std::shared_ptr<const device> resolve_name(const value &name, std::size_t layer) {
    const definition *profile = profiles_.find(definition::kind::device, name.text, layer);
    if (!profile)
      report_unknown_name(profiles_, name, name_kind::alias, layer, errors_);
    return profile ? resolve_reference(*profile, name) : nullptr;
  }

  /// Resolves `profile`, which is not abstract, without caching the result.
  std::shared_ptr<const device> resolve_definition(const definition &profile) {
    if (profile.is_invalid)
      return nullptr;
    const definition *backend_table = profiles_.find(
        definition::kind::backend, backend_names_.get_value(profile).text, profile.layer);
    if (backend_table && backend_table->is_invalid)
      return nullptr;
    const bool has_backend = backend_table && backend_table->declared_backend;
    const inherited_table inherited = inheritance_.merge_ancestors(
        profile, has_backend ? backend_table->declared_backend->executable : default_schema_);
    if (inherited.hardware_conflict) {
      errors_.add(*inherited.hardware_conflict);
      return nullptr;
    }
    device resolved{.name = profile.name(),
                    .description = profile.table["description"].text,
                    .where = profile.where(),
                    .table = inherited.table,
                    .option_tables = profiles_.options()};
    if (has_backend && !inherited.members)
      resolved.backend = backend_table->declared_backend;

    // This list is separate, so that a line with an error in one device is checked for the next.
    diagnostics errors;
    check_attributes(resolved.table, errors);
    // This is the only key of `config` that IREE's compiler reads. It ignores an invalid value.
    if (const value &ordinal = resolved.table.at("config.ordinal");
        ordinal && !read_ordinal(ordinal))
      errors.add(
          {ordinal.where, "config.ordinal must be an integer from 0, not " + to_string(ordinal)});
    if (!inherited.members)
      complete_leaf(resolved, profile, inherited, has_backend, errors);
    option_checker_.check_options(resolved.table, profile.layer, errors);
    const bool are_members_valid =
        !inherited.members || complete_composite(resolved, profile, *inherited.members, errors);
    if (errors.empty() && !ignores_release_)
      release_adapter(profiles_, resolved, errors).adapt_device();
    if (has_backend && resolved.is_leaf())
      check_static_object(resolved.get_executable(), errors);
    for (diagnostic error : errors) {
      // Parents that are valid by themselves can conflict, at lines outside this table.
      if (profile.parents.size() > 1 && error.where.file != profile.where().file)
        error.notes.push_back({profile.table["extends"].where, "these parents are combined here"});
      errors_.add(std::move(error));
    }
    return errors.empty() && are_members_valid ? std::make_shared<device>(std::move(resolved))
                                               : nullptr;
  }

  /// Validates the abstract `profile`. It may omit any key, but its values must be valid for its
  /// backend or, if it names none, for some backend.
  void check_abstract(const definition &profile) {
    value table = profile.table;
    option_checker_.check_options(table, profile.layer, errors_);
    const value &backend_name = backend_names_.get_value(profile);
    std::vector<const backend *> candidates{
        profiles_.find_backend(backend_name.text, profile.layer)};
    if (!backend_name)
      candidates = profiles_.backends(profile.layer);
    else if (!candidates[0])
      return report_unknown_name(profiles_, backend_name, name_kind::backend, profile.layer,
                                 errors_);
    check_attributes(profile.table, errors_);
    diagnostics closest_errors;
    std::size_t min_distance = std::numeric_limits<std::size_t>::max();
    for (const backend *candidate : candidates) {
      diagnostics errors;
      schema_checker checker(errors, {.allows_unchecked = true});
      table = inheritance_.merge_ancestors(profile, candidate->executable).table;
      if (const value &executable = table["executable"])
        checker.check(executable, candidate->executable, "executable");
      // A misspelt name is better evidence for a backend than a name with no close match.
      if (const std::size_t distance = errors.size() + checker.unmatched_name_count();
          distance < min_distance) {
        min_distance = distance;
        closest_errors = std::move(errors);
      }
    }
    errors_.add(closest_errors);
  }

private:
  /// Resolves and caches `profile`, which `name` refers to.
  std::shared_ptr<const device> resolve_reference(const definition &profile, const value &name) {
    if (profile.type != definition::kind::device) {
      errors_.add(
          {name.where,
           concat({quote(name.text), " is a ", get_section_name(profile.type), ", not a device"}),
           profile.type == definition::kind::machine
               ? "name one of its devices"
               : "name one of its devices; only show, fits and compile accept a fleet"});
      return nullptr;
    }
    if (profile.is_abstract()) {
      const std::string &description = profile.table["description"].text;
      errors_.add({name.where, quote(name.text) + " names no hardware: it is abstract",
                   description.empty() ? "use a profile that extends it" : description});
      return nullptr;
    }
    const auto [entry, is_new] = cache_.try_emplace(&profile);
    // Resolving members may rehash `cache_`, which invalidates `entry` but not this reference.
    std::shared_ptr<const device> &resolved = entry->second;
    if (is_new)
      resolved = resolve_definition(profile);
    return resolved;
  }

  /// Calls `services::check_attribute` on each `{ mlir = "..." }` value within `item`.
  void check_attributes(const value &item, diagnostics &errors) const {
    const auto &check_attribute = profiles_.services().check_attribute;
    if (!check_attribute)
      return;
    if (item.is(value::kind::attribute))
      if (const std::string reason = check_attribute(item.text); !reason.empty())
        errors.add({item.where, "invalid MLIR attribute: " + reason});
    for (const value &child : item.is(value::kind::list) ? item.items() : item.entries())
      if (!child.is(value::kind::string))
        check_attributes(child, errors);
  }

  void complete_leaf(device &leaf, const definition &profile, const inherited_table &inherited,
                     bool has_backend, diagnostics &errors) {
    const value &backend_name = inherited.table["executable"]["backend"];
    const value &id = inherited.table["id"];
    if (!backend_name)
      errors.add({leaf.where, "device " + quote(leaf.name) + " has no executable.backend",
                  "extend a profile from `halcfg list`, or set id and executable.backend"});
    else if (!has_backend)
      report_unknown_name(profiles_, backend_name, name_kind::backend, profile.layer, errors);
    if (backend_name || id)
      check_id(profiles_, profile, id, backend_name, has_backend ? leaf.backend.get() : nullptr,
               errors);
    if (has_backend)
      leaf.table.set("executable", complete_executable(profiles_, inherited, leaf, errors));
  }

  /// Makes `composite` a bundle or a select. Returns false if its members cannot be resolved.
  bool complete_composite(device &composite, const definition &profile,
                          const std::vector<const definition *> &members, diagnostics &errors) {
    composite.type = composite.table["bundle"] ? device::kind::bundle : device::kind::select;
    const std::string kind_name = to_string(composite.type);
    const value names = composite.table[kind_name];
    composite.table.set(kind_name, {});
    for (const char *excluded : {"select", "executable.backend", "id"})
      if (const value &entry = composite.table.at(excluded))
        errors.add({entry.key_location(),
                    concat({"a ", kind_name, " takes no ", excluded}),
                    "set it on a member",
                    {{names.where, concat({"the ", kind_name, " is here"})}}});
    if (members.empty())
      errors.add({names.where, concat({"a ", kind_name, " needs at least one device"})});

    for (std::size_t i = 0; i < members.size(); ++i)
      if (auto member = resolve_reference(*members[i], names.items()[i]))
        composite.members.push_back(std::move(member));
    if (count_executables(composite) > limits::max_executable_count)
      errors.add(
          {names.where, concat({"this ", kind_name, " expands to more than ",
                                std::to_string(limits::max_executable_count), " executables"})});
    if (composite.members.size() != members.size() || !errors.empty() ||
        !propagate_to_members(composite, profile, members, errors))
      return false;

    const std::vector<const device *> devices = get_members(composite);
    const std::string hint = "set it in the " + kind_name;
    composite.table.set(
        "options", merge_options(devices, composite.get_options(), hint, composite.where, errors));
    if (composite.type == device::kind::bundle) {
      check_bundle_members(devices, names, errors);
      composite.table.set("id", devices[0]->table["id"]);
      composite.table.set(
          "config", merge_section(devices, "config", composite.table["config"], hint, errors));
    }
    return true;
  }

  /// Moves each key in the `executable` of `composite` to the members whose backends declare it.
  bool propagate_to_members(device &composite, const definition &profile,
                            const std::vector<const definition *> &members, diagnostics &errors) {
    const value shared = composite.get_executable_table();
    composite.table.set("executable", {});
    for (const value &entry : shared.entries())
      if (strings candidates; !declares_key(composite, entry.key, candidates))
        errors.add({entry.key_location(),
                    "no member takes " + join_key_path("executable", entry.key),
                    suggest(entry.key, candidates)});
    for (std::size_t i = 0; i < members.size() && shared && errors.empty(); ++i) {
      value overlay = shared;
      for (const value &entry : shared.entries())
        if (strings candidates; !declares_key(*composite.members[i], entry.key, candidates))
          overlay.set(entry.key, {});
      if (overlay.entries().empty())
        continue;
      value table = members[i]->table.with_children({});
      table.set("description", members[i]->table["description"]);
      table.set("executable", std::move(overlay));
      composite.members[i] = resolve_definition(member_overlays_.emplace_back(
          definition{definition::kind::device, profile.layer, std::move(table), {members[i]}}));
      if (!composite.members[i])
        return false;
    }
    return errors.empty();
  }

  /// Returns whether a backend within `root` declares the key `name`. If none does, `candidates`
  /// receives the keys that they declare.
  static bool declares_key(const device &root, const std::string &name, strings &candidates) {
    if (root.backend->executable.find(name))
      return true;
    for (const field_schema &field : root.backend->executable.keys)
      candidates.push_back(field.name);
    return any_of(root.members,
                  [&](const auto &member) { return declares_key(*member, name, candidates); });
  }

  /// Counts the leaves within `root`, including duplicates.
  static std::size_t count_executables(const device &root) {
    std::size_t count = root.is_leaf() ? 1 : 0;
    for (const auto &member : root.members)
      count += count_executables(*member);
    return count;
  }

  static void check_bundle_members(const std::vector<const device *> &members, const value &names,
                                   diagnostics &errors) {
    const std::string &id = members[0]->get_id();
    for (std::size_t i = 0; i < members.size(); ++i) {
      const location &where = names.items()[i].where;
      if (members[i]->type == device::kind::select)
        errors.add({where, "a bundle cannot hold a select", "select between bundles instead"});
      else if (!id.empty() && members[i]->get_id() != id)
        errors.add({where,
                    concat({"a bundle is one device, but this is ", quote(members[i]->get_id()),
                            " and the first is ", quote(id)}),
                    "use select to choose between devices at run time"});
    }
  }

  const catalogue &profiles_;
  diagnostics &errors_;
  bool ignores_release_;
  option_checker option_checker_;
  /// Describes the `executable` of a table without a backend, such as a bundle's.
  const field_schema default_schema_{
      .type = field_schema::kind::record,
      .keys = {{.name = std::string(cpu_key::features), .type = field_schema::kind::features}}};
  /// A device's backend determines how its values merge, so it is looked up before they are merged.
  inherited_key backend_names_{"executable.backend"};
  inheritance_cache inheritance_;
  /// The definitions that `propagate_to_members` creates. The caches hold their addresses.
  std::deque<definition> member_overlays_;
  std::unordered_map<const definition *, std::shared_ptr<const device>> cache_;
};

} // namespace halcfg::detail
