// The only printer of targets. It uses IREE's own syntax and key order.
#pragma once

#include "halcfg/impl/resolve/program.hpp"
#include "halcfg/impl/support/mode.hpp"

namespace halcfg {

/// Returns `#hal.device.target<...> : !hal.device`.
std::string to_mlir(const device_target &target);

/// Returns the target of `root`, or a `#hal.device.select` if it has several.
///
///     to_mlir(a100).starts_with("#hal.device.target<\"cuda\"")
std::string to_mlir(const device &root);

/// Returns `#hal.device.topology<...>`.
std::string to_mlir(const std::vector<program::link> &links);

/// Returns the dictionary of attributes that give a module the devices of `source`.
///
///     to_mlir(program_of(a100)).starts_with("{hal.device.")
std::string to_mlir(const program &source);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/emit/to_mlir.inl"
#endif
