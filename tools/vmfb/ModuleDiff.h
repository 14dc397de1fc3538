#ifndef HALCFG_TOOLS_VMFB_MODULEDIFF_H
#define HALCFG_TOOLS_VMFB_MODULEDIFF_H

#include "tools/vmfb/Module.h"

#include "halcfg/diff.hpp"

namespace mlir::halcfg {

/// Returns the differences between two modules apart from their targets, at paths that start with
/// `module.`. The result is empty only if the files are identical.
std::vector<model::difference> diffContents(const Module &a, const Module &b,
                                            model::library &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_VMFB_MODULEDIFF_H
