// Lists the differences between two devices.
#pragma once

#include "halcfg/device.hpp"
#include "halcfg/impl/support/mode.hpp"

namespace halcfg {

struct difference {
  /// The key path in a profile, such as `executable.gpu.wgp.compute`.
  std::string path;
  /// The value of each device at `path`, which may be absent. CPU features include implied ones.
  value a;
  value b;
  /// For features, flags and intrinsics, the items that only one device has. Both are empty if only
  /// the order differs.
  strings only_a = {};
  strings only_b = {};
};

/// Returns each value in which `a` and `b` differ, apart from their names and descriptions.
///
///     diff(haswell, znver3)[0].path == "executable.cpu"
std::vector<difference> diff(const device &a, const device &b);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/compatibility/diff.inl"
#endif
