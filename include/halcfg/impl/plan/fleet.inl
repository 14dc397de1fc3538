// Definitions for fleet.hpp.
#pragma once

#include "halcfg/diff.hpp"
#include "halcfg/impl/plan/fallback_variant.hpp"
#include "halcfg/impl/plan/fleet_reader.hpp"
#include "halcfg/impl/plan/shared_device.hpp"

namespace halcfg {

namespace detail {

/// Describes each key in which `compiled` is less capable than `original`.
inline strings find_dropped_features(const device &original, const device &compiled) {
  const architecture *arch = original.get_executable().get_architecture();
  strings descriptions;
  for (difference &entry : diff(original, compiled)) {
    if (!entry.path.starts_with("executable.") || !entry.a)
      continue;
    const std::string path = entry.path.substr(entry.path.find('.') + 1);
    if (arch && path == cpu_key::features)
      entry.only_a = remove_unemitted_features(*arch, entry.only_a);
    if (!entry.only_a.empty())
      descriptions.push_back(path + ": " + join(entry.only_a, ", "));
    else if (!entry.a.is(value::kind::list) || entry.a.items()[0].is(value::kind::integer))
      descriptions.push_back(concat(
          {path, ": ", to_string(entry.a), entry.b ? ", and gets " + to_string(entry.b) : ""}));
  }
  return descriptions;
}

/// Returns the compiled device of the variant `name`, which must be among `variants`.
inline const device &get_compiled_device(const std::vector<fat_variant> &variants,
                                         const std::string &name) {
  const auto has_name = [&](const fat_variant &variant) { return variant.compiled.name == name; };
  return find_first(variants, has_name)->compiled;
}

/// Sets the `variants` and `dropped_features` of `member`, whose device was added to `shared`.
/// `shared_variants` are the variants of that module.
inline void assign_variants(fleet::member &member, const shared_device &shared,
                            const std::vector<fat_variant> &shared_variants) {
  // The features that a bundle drops for its own load conditions do not count.
  const auto originals = get_fat_variants(get_targets(member.hardware.devices[0].device).front());
  for (const device *leaf : get_leaf_devices(get_devices(member.hardware))) {
    const std::string &name = member.variants.emplace_back(shared.get_variant_name(*leaf));
    for (const std::string &dropped :
         find_dropped_features(get_compiled_device(*originals, leaf->name),
                               get_compiled_device(shared_variants, name)))
      member.dropped_features.push_back(
          originals->size() == 1 ? dropped : concat({leaf->name, ": ", dropped}));
  }
}

/// Sets the `module` of each of `members`. Returns the device of each module, or std::nullopt for a
/// module that cannot be shared.
inline std::vector<std::optional<shared_device>>
assign_modules(const catalogue &profiles, std::vector<fleet::member> &members) {
  std::vector<std::optional<shared_device>> modules;
  for (fleet::member &member : members) {
    const device &root = member.hardware.devices[0].device;
    const bool can_share = !member.is_machine && root.type != device::kind::select &&
                           !member.hardware.has_inline_execution_model();
    while (member.module < modules.size() &&
           !(can_share && modules[member.module] && modules[member.module]->try_add_device(root)))
      ++member.module;
    if (member.module < modules.size())
      continue;
    modules.emplace_back(shared_device(profiles, root));
    if (!can_share || !modules.back()->try_add_device(root))
      modules.back().reset();
  }
  return modules;
}

/// Adds a module for `compiled` to `plan`. If `base_name` is in use, the name gets a numeric
/// suffix.
inline void add_module(fleet &plan, const std::string &base_name, program compiled) {
  std::string name = base_name;
  const auto has_name = [&](const fleet::module_plan &other) {
    return to_lower(other.name) == to_lower(name);
  };
  for (int suffix = 2; any_of(plan.modules, has_name); ++suffix)
    name = base_name + '-' + std::to_string(suffix);
  plan.modules.push_back({name, std::move(compiled)});
}

/// Adds to `plan` the module that `members` share.
inline void add_shared_module(const catalogue &profiles, fleet &plan, const shared_device &shared,
                              const std::vector<fleet::member *> &members) {
  device root = shared.to_device();
  for (const fleet::member *member : members)
    for (const device *host : get_leaf_devices(get_devices(member->hardware)))
      add_fallback_variant(profiles, root, *host);
  add_module(plan, root.get_id() == "local" ? cpu_module_name : root.get_id(), program_of(root));
  const result<std::vector<fat_variant>> variants = get_fat_variants(get_targets(root).front());
  for (fleet::member *member : members)
    assign_variants(*member, shared, *variants);
}

} // namespace detail

HALCFG_INLINE strings fleet::get_members(std::size_t index) const {
  strings names;
  for (const member &entry : members)
    if (entry.module == index)
      names.push_back(entry.name);
  return names;
}

HALCFG_INLINE result<fleet> plan_fleet(const catalogue &profiles, std::string_view name) {
  using namespace detail;
  diagnostics errors = profiles.errors();
  if (!errors.empty())
    return errors;
  const definition *fleet_table = profiles.find(definition::kind::fleet, name);
  if (!fleet_table || fleet_table->type != definition::kind::fleet)
    return diagnostic{
        {}, "unknown fleet " + quote(name), suggest(name, profiles.names(definition::kind::fleet))};
  fleet plan{fleet_table->name(), fleet_table->table["description"].text,
             read_fleet_members(profiles, *fleet_table, errors)};
  if (!errors.empty())
    return errors;

  for (const std::optional<shared_device> &shared : assign_modules(profiles, plan.members)) {
    std::vector<fleet::member *> members;
    for (fleet::member &member : plan.members)
      if (member.module == plan.modules.size())
        members.push_back(&member);
    if (members.size() > 1) {
      add_shared_module(profiles, plan, *shared, members);
      continue;
    }
    fleet::member &member = *members[0];
    add_module(plan, member.name, member.hardware);
    for (const device *leaf : get_leaf_devices(get_devices(member.hardware)))
      if (!contains(member.variants, leaf->name))
        member.variants.push_back(leaf->name);
  }
  return plan;
}

} // namespace halcfg
