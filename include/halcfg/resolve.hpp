// Resolves a device: applies inheritance, derives the remaining values, and validates the result.
#pragma once

#include "halcfg/device.hpp"
#include "halcfg/library.hpp"

namespace halcfg {

/// Returns the device that has the name or alias `name`, or all the errors in its definition.
///
///     resolve(profiles, "znver3")->get<std::string>("executable.format") == "embedded-elf-x86_64"
result<device> resolve(const catalogue &profiles, std::string_view name);
result<device> resolve(library &profiles, const std::string &name);

/// Resolves `table` as if it defined the device `name` in a layer after those of `profiles`.
///
///     resolve(profiles, "mine", shorten(profiles, a100))->name == "mine"
result<device> resolve(const catalogue &profiles, const std::string &name, value table);

/// Returns a leaf that has `table` verbatim, for a target that IREE has already accepted. It gets
/// the backend that `executable.backend` names, or the empty backend if `profiles` has none.
device make_leaf_device(library &profiles, std::string name, value table);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/resolve/resolve.inl"
#endif
