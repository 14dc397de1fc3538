// The names of the `iree-compile` flags that affect halcfg's decisions, without leading dashes.

#ifndef HALCFG_TOOLS_IREE_FLAGNAMES_H
#define HALCFG_TOOLS_IREE_FLAGNAMES_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::halcfg::iree {

/// The flags that assign devices to a module.
inline constexpr llvm::StringRef kDeviceFlags[] = {
    "iree-hal-target-device", "iree-hal-target-backends", "iree-hal-local-target-device-backends"};
inline constexpr char kDefaultDeviceFlag[] = "iree-hal-default-device";
inline constexpr char kPassPipelineFlag[] = "iree-preprocessing-pass-pipeline";
inline constexpr char kTransformSpecFlag[] = "iree-preprocessing-transform-spec-filename";
inline constexpr char kEncoderOutputFlag[] = "iree-parameter-encoder-output-file";

/// Whether the flag `name` makes IREE write a parameter archive to its value, `[SCOPE=]FILE`.
inline bool isArchiveOutputFlag(llvm::StringRef name) {
  return llvm::is_contained({"iree-parameter-export", "iree-parameter-splat",
                             "iree-opt-export-parameters", "iree-opt-splat-parameters"},
                            name);
}

} // namespace mlir::halcfg::iree

#endif // HALCFG_TOOLS_IREE_FLAGNAMES_H
