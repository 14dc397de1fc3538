// Computes the flags that stock IREE needs to compile a program correctly.
#pragma once

#include "halcfg/impl/emit/arguments.hpp"
#include "halcfg/impl/support/element_types.hpp"

namespace halcfg {

/// Returns the options of `source`, plus those that keep IREE from dropping code or mixing layouts.
/// It is an error if an option of `source` would cause either fault.
///
///     (*resolve_compile_options(cpu_and_gpu))["hal-link-executables"].as<bool>() == false
result<value> resolve_compile_options(const program &source);

/// Returns whether `options` enable one of IREE's kinds of data tiling.
///
///     !enables_data_tiling(znver3.get_options())
bool enables_data_tiling(const value &options);

/// Returns whether two devices of `source` may need different layouts of one tensor. If hoisting is
/// enabled, IREE then tiles a constant that they share for only one of them.
///
///     may_mix_layouts(cpu_and_gpu) && !may_mix_layouts(program_of(znver3))
bool may_mix_layouts(const program &source);

/// The flags that must accompany a program's targets, when a tool other than `halcfg compile`
/// passes them to IREE.
struct companion_flags {
  /// The flags without which the module may compute incorrect results.
  strings needed;
  /// The program's options that affect only performance.
  strings for_speed;
  /// Both lists, and the flags that are needed only if the user's own flags enable data tiling.
  strings all;

  /// Returns the error for an output that cannot carry flags; std::nullopt if `needed` is empty.
  std::optional<diagnostic> get_error_if_dropped() const;
  /// Returns the warning for such an output; empty if `for_speed` is empty.
  std::string get_warning_if_dropped() const;
};

/// Returns the flags that stock IREE needs with the targets of `source`, or an error if no flags
/// make those targets correct. `capabilities` is the result of `find_capabilities` for the module.
/// Without it, `all` has the flags for every element type, and `needed` has none of those.
///
///     flags_beside(cpu_and_gpu)->needed == strings{"--iree-hal-link-executables=false"}
result<companion_flags>
flags_beside(const program &source,
             const std::optional<type_capabilities> &capabilities = std::nullopt);

/// Returns all the arguments for `iree-compile`, or an error if flags cannot express `source`.
///
///     compile_flags(program_of(znver3)) && !compile_flags(program_of(x86_64_fat))
result<strings> compile_flags(const program &source);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/plan/flags.inl"
#endif
