#ifndef HALCFG_TOOLS_IREE_PHASE_H
#define HALCFG_TOOLS_IREE_PHASE_H

#include "tools/iree/Arguments.h"

#include <algorithm>
#include <array>
#include <utility>

namespace mlir::halcfg {

/// The phases of `iree-compile`, in the order in which they run.
enum class Phase {
  Start,
  Input,
  ABI,
  Preprocessing,
  /// Stands for `global-optimization` to `stream`, and for any name that IREE will reject.
  Other,
  ExecutableSources,
  ExecutableConfigurations,
  ExecutableTargets,
  HAL,
  VM,
  End,
};

/// The values of `--compile-from` and `--compile-to`, indexed by `Phase`.
inline constexpr auto kPhaseNames = std::to_array<llvm::StringRef>(
    {"start", "input", "abi", "preprocessing", "", "executable-sources",
     "executable-configurations", "executable-targets", "hal", "vm", "end"});

inline std::string getPhaseName(Phase phase) {
  return kPhaseNames[std::to_underlying(phase)].str();
}

inline Phase parsePhase(llvm::StringRef name) {
  const auto *entry = std::ranges::find(kPhaseNames, name);
  return entry == kPhaseNames.end() ? Phase::Other
                                    : static_cast<Phase>(entry - kPhaseNames.begin());
}

/// Returns the last phase that the input has already been through, as `--compile-from` states.
inline Phase getInputPhase(const Arguments &arguments) {
  return parsePhase(arguments.find("compile-from").value_or("start"));
}

/// Returns the phase after which IREE stops, as `--compile-to` states.
inline Phase getOutputPhase(const Arguments &arguments) {
  return parsePhase(arguments.find("compile-to").value_or("end"));
}

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IREE_PHASE_H
