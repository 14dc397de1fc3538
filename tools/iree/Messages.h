// Parsers for the text that IREE's programs print, other than IR.

#ifndef HALCFG_TOOLS_IREE_MESSAGES_H
#define HALCFG_TOOLS_IREE_MESSAGES_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::halcfg {

/// Whether `messages` report an error. IREE continues after some errors and exits with status 0:
/// those of LLVM's code generators, of some passes, and of the pass pipeline parser.
bool hasError(llvm::StringRef messages);

/// Returns the first error in `messages`, or else their first line, truncated to 300 bytes.
std::string summarizeErrors(llvm::StringRef messages);

/// Returns the version in the output of `iree-compile --version`, or an empty string.
llvm::StringRef parseCompilerVersion(llvm::StringRef output);

/// Returns the name of the query function that the static library's `header` declares, or an empty
/// string if IREE did not generate `header`.
std::string parseLibraryQueryFunction(llvm::StringRef header);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IREE_MESSAGES_H
