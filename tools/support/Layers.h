#ifndef HALCFG_TOOLS_SUPPORT_LAYERS_H
#define HALCFG_TOOLS_SUPPORT_LAYERS_H

#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace mlir::halcfg {

inline constexpr char kReleaseHelp[] = "The release of IREE to write targets for";

/// Returns the paths to load profiles from, in order: the shipped directory, each entry of
/// `HALCFG_PATH`, then `configs`.
std::vector<std::string> getLayers(const char *argv0, llvm::ArrayRef<std::string> configs);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_LAYERS_H
