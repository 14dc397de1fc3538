// Converts a program's devices and options to arguments for IREE's tools.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "halcfg/impl/resolve/program.hpp"

namespace halcfg {

/// Converts `opt-level = "O3"` to `--iree-opt-level=O3`, and a list to one flag per item.
strings to_flags(const value &options);

/// Returns the files and directories that the options of `source` make IREE read.
///
///     get_option_input_paths(program_of(znver3)).empty()
strings get_option_input_paths(const program &source);

/// Returns the arguments that define the devices of `source`, even if IREE cannot distinguish them.
/// They contain no whitespace, so that a shell can split them, unless a `{ mlir = "..." }` value
/// needs it.
///
///     get_device_flags(program_of(a100))[0].starts_with("--iree-hal-target-device=__device_0=")
strings get_device_flags(const program &source);

/// Returns the arguments that make `iree-run-module` open every device of `source`. The runtime
/// fails to start if a device is absent, so a select opens only its first alternative. It is an
/// error if a driver needs a device path that the machine lacks, or if the `run` tables conflict.
///
///     *run_flags(profiles, program_of(a100)) == strings{"--device=cuda"}
result<strings> run_flags(const catalogue &profiles, const program &source);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/emit/arguments.inl"
#endif
