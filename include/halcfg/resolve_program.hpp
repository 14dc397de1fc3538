// Resolves device specs from a command line to the devices of a program.
#pragma once

#include "halcfg/impl/resolve/program.hpp"
#include "halcfg/impl/resolve/spec.hpp"
#include "halcfg/library.hpp"

namespace halcfg {

/// Returns the program for `specs`, which is one machine name or one spec per device. An unnamed
/// device is `__device_N`, as in IREE, and the first device is the default.
///
///     resolve_program(profiles, {"gpu=a100[1]", "cpu=znver3"})->default_device == "gpu"
result<program> resolve_program(const catalogue &profiles, const strings &specs);
result<program> resolve_program(library &profiles, const strings &specs);

/// Returns the program of `devices`, such as those that a module declares. The first device is the
/// default, and `options` override the options of the devices.
///
///     make_program({{"gpu", a100}, {"cpu", znver3}})->default_device == "gpu"
result<program> make_program(std::vector<program::named_device> devices, const value &options = {});

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/resolve/resolve_program.inl"
#endif
