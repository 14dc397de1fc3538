// Determines which executable of a bundle a device loads.
//
// A module from `halcfg compile` tries a bundle's variants in order, and loads the first whose
// conditions the device satisfies. The backend's table lists the conditions that can be evaluated.
#pragma once

#include "halcfg/impl/resolve/variants/format_conflicts.hpp"
#include "halcfg/impl/resolve/variants/variant.hpp"

namespace halcfg {

/// Returns whether a module tries `a` before `b`. IREE sorts formats by name.
bool is_tried_before(const fat_variant &a, const fat_variant &b);

/// Returns the format and the conditions of `variant`, as text for display.
///
///     describe_conditions(get_fat_variants(get_targets(x86_64_fat)[0])->back()) ==
///         "embedded-elf-x86_64"
std::string describe_conditions(const fat_variant &variant);

/// Returns the executables of `target` in the order that they are tried, whatever their source
/// order. A target that is not a bundle and has no fallback gets only a subgroup size condition.
///
///     get_fat_variants(get_targets(x86_64_fat)[0])->front().compiled.name == "x86-64-v4"
result<std::vector<fat_variant>> get_fat_variants(const device_target &target);

/// Returns the variant that `leaf` would be as a member of a bundle.
result<fat_variant> get_bundle_variant(const device &leaf);

/// Returns the errors that keep even `halcfg compile` from loading the correct code of `root`.
///
///     check_variant_selection(x86_64_fat).empty()
diagnostics check_variant_selection(const device &root);

/// Returns an error for each way in which stock IREE would load the wrong code for `devices`.
///
///     check_variants({&znver3}).empty() && !check_variants({&x86_64_fat}).empty()
diagnostics check_variants(const std::vector<const device *> &devices);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/resolve/variants/selection.inl"
#endif
