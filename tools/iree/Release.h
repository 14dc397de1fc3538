#ifndef HALCFG_TOOLS_IREE_RELEASE_H
#define HALCFG_TOOLS_IREE_RELEASE_H

#include "tools/support/Result.h"
#include "tools/support/Subprocess.h"

#include "halcfg/library.hpp"

namespace mlir::halcfg {

/// Returns the version of `compiler`, such as `3.14.0rc20260101 @ COMMIT`, or an empty string if it
/// reports none. The result is cached for each path.
std::string queryCompilerVersion(const std::string &compiler);

/// Returns the release of `findCompiler(requestedPath)`. It is 0.0 if there is no compiler, or if
/// the compiler reports no version, as a build from source may not.
///
///     queryCompilerRelease("").release == iree_release{3, 11}
model::release_choice queryCompilerRelease(llvm::StringRef requestedPath);

/// Fails if `compiler` reports a release other than the one that `profiles` target.
Result<> verifyRelease(model::library &profiles, llvm::StringRef compiler);

/// Fails if the pipeline in `options` names a pass that `release` lacks. IREE would then ignore the
/// whole pipeline.
Result<> verifyPassesExist(const model::value &options, model::iree_release release,
                           const model::catalogue &profiles);

/// Runs `compiler` to print an empty module with the devices that `flags` assign.
ProgramResult assignDevicesToEmptyModule(const std::string &compiler,
                                         const std::vector<std::string> &flags);

/// Fails if `compiler` is newer than every release that `profiles` list, and rejects `deviceFlags`.
Result<> diagnoseNewerRelease(model::library &profiles, const std::string &compiler,
                              const std::vector<std::string> &deviceFlags);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IREE_RELEASE_H
