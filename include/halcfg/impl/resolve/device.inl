// Definitions for device.hpp.
#pragma once

#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/resolve/cpu/triple.hpp"
#include "halcfg/impl/support/value_builder.hpp"

namespace halcfg {

namespace detail {

/// Returns false if `a` and `b` are for CPUs of different architectures.
HALCFG_COLD bool may_share_host(const device_target &a, const device_target &b) {
  const auto get_prefix = [](const executable_target &executable) {
    const std::string &triple = executable.get_cpu().triple.text;
    return triple.substr(0, triple.find('-'));
  };
  for (const executable_target &first : a.executables)
    for (const executable_target &second : b.executables)
      if (get_prefix(first).empty() || get_prefix(second).empty() ||
          get_prefix(first) == get_prefix(second))
        return true;
  return false;
}

/// Sets `has_fallback` where a later alternative has different code for the same host. An earlier
/// one with the same id counts too: one device then gets both, and IREE tries them by format name.
HALCFG_COLD void mark_fallbacks(std::vector<device_target> &alternatives) {
  for (device_target &target : alternatives)
    target.has_fallback |= any_of(alternatives, [&](const device_target &other) {
      return target.executables[0] != other.executables[0] &&
             (&other > &target || other.id == target.id) && may_share_host(target, other);
    });
}

} // namespace detail

HALCFG_INLINE const std::shared_ptr<const backend> &get_empty_backend() {
  static const std::shared_ptr<const backend> empty = std::make_shared<backend>();
  return empty;
}

HALCFG_INLINE const architecture *executable_target::get_architecture() const {
  return is_cpu() ? find_architecture(get_backend(), get_cpu().triple.text) : nullptr;
}

HALCFG_INLINE std::int64_t device_target::get_ordinal() const {
  return read_ordinal(config["ordinal"]).value_or(0);
}

HALCFG_INLINE device make_composite_device(device::kind type, std::string name,
                                           device::member_list members, value table) {
  for (const char *field : {"id", "config"})
    if (type == device::kind::bundle && !members.empty() && !table[field])
      table.set(field, members[0]->table[field]);
  return {.type = type,
          .name = std::move(name),
          .table = std::move(table),
          .members = std::move(members)};
}

HALCFG_INLINE device make_opaque_device(std::string backend_name, const std::string &format,
                                        std::string text) {
  device leaf{.name = format, .is_opaque = true};
  set_at(leaf.table, "executable.backend", std::move(backend_name));
  set_at(leaf.table, "executable.format", format);
  set_at(leaf.table, "executable.extra", std::move(text));
  return leaf;
}

HALCFG_INLINE std::vector<const device *> get_members(const device &composite) {
  std::vector<const device *> members;
  members.reserve(composite.members.size());
  for (const auto &member : composite.members)
    members.push_back(member.get());
  return members;
}

HALCFG_INLINE std::vector<device_target> get_targets(const device &root) {
  const value &config = root.table["config"];
  if (root.is_leaf())
    return {{root.get_id(), config, {root.get_executable()}}};
  std::vector<device_target> member_targets;
  for (const auto &member : root.members) {
    for (device_target &target : get_targets(*member)) {
      target.config = merge(target.config, config);
      member_targets.push_back(std::move(target));
    }
  }
  if (root.type == device::kind::select) {
    detail::mark_fallbacks(member_targets);
    return member_targets;
  }
  device_target bundle{
      .id = root.get_id(), .config = config, .is_bundle = true, .where = root.where};
  for (const device_target &target : member_targets)
    for (const executable_target &executable : target.executables)
      if (!detail::any_of(bundle.executables, [&](auto &other) { return other == executable; }))
        bundle.executables.push_back(executable);
  return {std::move(bundle)};
}

HALCFG_INLINE std::vector<const device *>
get_leaf_devices(const std::vector<const device *> &devices) {
  std::vector<const device *> leaves;
  for (const device *root : devices)
    for (const device_target &target : get_targets(*root))
      for (const executable_target &executable : target.executables)
        leaves.push_back(&executable.get_device());
  return leaves;
}

HALCFG_INLINE std::string get_architecture_name(const device &leaf) {
  const architecture *arch = leaf.get_executable().get_architecture();
  return arch ? arch->name : "";
}

HALCFG_INLINE std::optional<std::int64_t> read_ordinal(const value &ordinal) {
  using namespace detail;
  if (ordinal.is(value::kind::attribute))
    return parse_natural(trim(std::string_view(ordinal.text).substr(0, ordinal.text.find(':'))));
  return ordinal.integer < 0 ? std::nullopt : ordinal.as<std::int64_t>();
}

HALCFG_INLINE device with_ordinal(device base, std::int64_t ordinal) {
  set_at(base.table, "config.ordinal", value::attribute(std::to_string(ordinal) + " : index"));
  return base;
}

} // namespace halcfg
