#ifndef HALCFG_TOOLS_IMPORT_FLAGREADER_H
#define HALCFG_TOOLS_IMPORT_FLAGREADER_H

#include "tools/asm/TargetReader.h"
#include "tools/iree/Arguments.h"
#include "tools/support/Result.h"

namespace mlir::halcfg {

/// Returns the devices that the program `compiler` derives from `flags`, each with the options
/// among the flags. `flags` may be untrusted: none that names a file or a program is passed to
/// IREE.
Result<ModuleDevices> readFlags(const Arguments &flags, const std::string &compiler,
                                const model::catalogue &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IMPORT_FLAGREADER_H
