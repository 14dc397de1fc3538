#ifndef HALCFG_TOOLS_SUPPORT_ENCODING_H
#define HALCFG_TOOLS_SUPPORT_ENCODING_H

#include "tools/support/Result.h"

#include "llvm/ADT/StringRef.h"

namespace mlir::halcfg {

/// Windows editors prepend this to UTF-8 files, and MLIR rejects it.
inline constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

/// Returns whether a file that begins with `start` is MLIR bytecode.
inline bool isBytecode(llvm::StringRef start) { return start.starts_with("ML\xEFR"); }

/// Fails unless the file at `path`, which begins with `start`, is in an encoding that MLIR parses.
Result<> verifyIsText(llvm::StringRef path, llvm::StringRef start);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_ENCODING_H
