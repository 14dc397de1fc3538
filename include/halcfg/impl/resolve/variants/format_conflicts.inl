// Definitions for format_conflicts.hpp.
#pragma once

#include "halcfg/impl/resolve/conflict.hpp"
#include "halcfg/impl/resolve/gpu/amd.hpp"
#include "halcfg/impl/schema/print.hpp"

#include <map>

namespace halcfg {

HALCFG_INLINE bool is_same_code(const device &a, const device &b) {
  const executable_target first(a), second(b);
  return first == second ||
         (first.get_format() == second.get_format() && !a.is_opaque && !b.is_opaque &&
          detail::print_executable(first.get_table(), a.backend->executable) ==
              detail::print_executable(second.get_table(), b.backend->executable));
}

HALCFG_INLINE std::vector<format_conflict>
find_format_conflicts(const std::vector<const device *> &devices) {
  using kind = format_conflict::kind;
  struct occurrence {
    const device *leaf;
    const device *root;
    std::size_t target_index;
  };
  std::vector<occurrence> distinct;
  std::vector<format_conflict> conflicts;
  std::size_t target_index = 0;
  for (const device *root : devices) {
    for (const device_target &target : get_targets(*root)) {
      for (const executable_target &executable : target.executables) {
        const device *leaf = &executable.get_device();
        const auto is_duplicate = [&](const occurrence &earlier) {
          return is_same_code(*earlier.leaf, *leaf);
        };
        const occurrence *other = detail::find_first(distinct, [&](const occurrence &earlier) {
          return earlier.leaf->get_executable().get_format() == executable.get_format() &&
                 !is_duplicate(earlier);
        });
        if (other && other->target_index == target_index)
          conflicts.push_back({kind::bundle, other->leaf, leaf, target.where});
        else if (other && other->root == root)
          conflicts.push_back({kind::select, other->leaf, leaf, root->where});
        else if (other)
          conflicts.push_back({kind::devices, other->leaf, leaf, {}});
        if (!detail::any_of(distinct, is_duplicate))
          distinct.push_back({leaf, root, target_index});
      }
      ++target_index;
    }
  }
  return conflicts;
}

HALCFG_INLINE std::vector<format_conflict>
find_cross_device_conflicts(const std::vector<const device *> &devices) {
  using namespace detail;
  std::map<std::string, const device *> first_by_format;
  for (const device *leaf : get_leaf_devices(devices))
    if (!leaf->is_opaque && !has_target_id_format(leaf->get_executable_table()))
      first_by_format.try_emplace(leaf->get_executable().get_format(), leaf);

  std::vector<format_conflict> conflicts;
  for (const device *root : devices) {
    const std::vector<const device *> leaves = get_leaf_devices({root});
    for (const auto &[format, other] : first_by_format) {
      const std::string other_arch = get_architecture_name(*other);
      const auto can_load_other = [&](const device *leaf) {
        const std::string arch = get_architecture_name(*leaf);
        return leaf->get_id() == other->get_id() &&
               (arch.empty() || other_arch.empty() || arch == other_arch);
      };
      const auto has_format = [&](const device *leaf) {
        return leaf->get_executable().get_format() == format;
      };
      if (const auto *leaf = find_first(leaves, can_load_other);
          leaf && !any_of(leaves, has_format))
        conflicts.push_back({format_conflict::kind::devices, *leaf, other, {}});
    }
  }
  return conflicts;
}

HALCFG_INLINE diagnostic to_diagnostic(const format_conflict &conflict) {
  using namespace detail;
  constexpr const char *hints[] = {
      "only `halcfg compile` makes such a bundle select the correct code at load",
      "a select cannot choose between them: put them in a bundle, and build with `halcfg compile`",
      "only `halcfg compile` gives each of these devices its own code",
  };
  const device &first = *conflict.first, &second = *conflict.second;
  const std::string &format = first.get_executable().get_format();
  return make_device_pair_error(
      conflict.where, first, second,
      concat({quote(first.name), " and ", quote(second.name), " are different executables ",
              format == second.get_executable().get_format() ? "of the format " + quote(format)
                                                             : "for one runtime",
              ", which IREE cannot distinguish at load"}),
      hints[static_cast<std::size_t>(conflict.type)]);
}

} // namespace halcfg
