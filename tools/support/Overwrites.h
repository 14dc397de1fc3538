#ifndef HALCFG_TOOLS_SUPPORT_OVERWRITES_H
#define HALCFG_TOOLS_SUPPORT_OVERWRITES_H

#include "tools/support/Result.h"

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace mlir::halcfg {

/// Fails if one of `outputs` would replace one of `inputs` or another output, however they are
/// named. `-` is a standard stream, an empty path is ignored, and a directory among `inputs` means
/// the profile files in it. The error is an `ErrorKind::Usage`.
///
///     verifyNoOverwrite({"./p.toml"}, {"p.toml"}) // an output would replace the input ./p.toml
Result<> verifyNoOverwrite(llvm::ArrayRef<std::string> outputs, llvm::ArrayRef<std::string> inputs);

/// Like `verifyNoOverwrite`, for a program that rewrites `module`: `output` may replace `module`,
/// but `flagsFile` may not.
Result<> verifyOutputs(const std::string &module, const std::string &output,
                       const std::string &flagsFile, llvm::ArrayRef<std::string> otherInputs);

/// Returns the existing files that `arguments` refer to as `FILE`, `@FILE`, `--flag=FILE` or the
/// option of a pass. The list may be incomplete, so it cannot prove that a result is up to date.
std::vector<std::string> findReferencedFiles(llvm::ArrayRef<std::string> arguments);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_OVERWRITES_H
