// Writes resolved devices as frozen profiles, which need neither LLVM nor any other profile.
#pragma once

#include "halcfg/impl/resolve/program.hpp"
#include "halcfg/impl/support/mode.hpp"

namespace halcfg {

/// Returns a profile file that defines `root`. With `with_origins`, a comment gives the origin of
/// each value.
///
///     to_toml(a100).starts_with("version = 1\n\n[device.a100]")
std::string to_toml(const device &root, bool with_origins = false);

/// Returns a profile file that defines `machine` under `name`, and its devices.
///
///     to_toml(program_of(a100), "server").contains("[machine.server]")
std::string to_toml(const program &machine, const std::string &name, bool with_origins = false);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/emit/to_toml.inl"
#endif
