#ifndef HALCFG_TOOLS_ASM_EXPAND_H
#define HALCFG_TOOLS_ASM_EXPAND_H

#include "tools/asm/Expander.h"

#include "halcfg/flags.hpp"
#include "halcfg/resolve.hpp"
#include "halcfg/resolve_program.hpp"

namespace mlir::halcfg {

/// Implements `halcfg expand`: copies a module to `out` with its aliases expanded, and returns the
/// flags that `iree-compile` needs for the result.
///
/// All the devices of the module count as one program. Copying stops at the first device that stock
/// IREE would miscompile, or that needs a flag when `hasFlagsFile` is false, so the output of a
/// rejected module is always incomplete.
Result<model::companion_flags> expandModule(llvm::StringRef file, ReadCallback read,
                                            model::library &profiles, bool hasFlagsFile,
                                            llvm::raw_ostream &out);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_ASM_EXPAND_H
