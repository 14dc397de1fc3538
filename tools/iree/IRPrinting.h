// Runs IREE's programs to get the text of a module's IR.

#ifndef HALCFG_TOOLS_IREE_IRPRINTING_H
#define HALCFG_TOOLS_IREE_IRPRINTING_H

#include "tools/iree/Compiler.h"
#include "tools/iree/Phase.h"
#include "tools/support/InputFile.h"

namespace mlir::halcfg {

/// Returns the flags that omit each constant with more than `maxElementCount` elements.
Arguments getElisionFlags(unsigned maxElementCount);

/// Returns `arguments` for a run that stops after `phase`, without the flags that format the final
/// output.
Arguments getArgumentsUpTo(Phase phase, const Arguments &arguments);

/// Runs `compiler` with `arguments`, and returns the contents of its output file.
Result<Buffer> printIR(const Compiler &compiler, const Arguments &arguments);

/// Like `printIR`, in generic form and with every location.
Result<Buffer> printGenericIR(const Compiler &compiler, Arguments arguments);

/// Like `printGenericIR`, for a run whose result is only inspected. It writes none of the user's
/// dump files, and its messages are captured only if it fails: the real run repeats the warnings.
Result<Buffer> inspectIR(const Compiler &compiler, const Arguments &arguments,
                         bool includesWeights = false);

/// Returns the files that IREE has written for `--mlir-print-ir-tree-dir=directory`.
Result<std::vector<std::string>> listIRDumps(llvm::StringRef directory);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IREE_IRPRINTING_H
