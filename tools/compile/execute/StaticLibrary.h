#ifndef HALCFG_TOOLS_COMPILE_EXECUTE_STATICLIBRARY_H
#define HALCFG_TOOLS_COMPILE_EXECUTE_STATICLIBRARY_H

#include "halcfg/flags.hpp"
#include "tools/support/Result.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>
#include <vector>

namespace mlir::halcfg {

/// The object files and headers that IREE writes in place for the static builds of a program.
class StaticLibraryFiles {
public:
  /// `objectOverride` is the value of `--object`; if it is empty, the profiles give the paths.
  StaticLibraryFiles(const model::program &program, llvm::StringRef objectOverride);

  /// Fails if one of these files or of `otherOutputs` would replace one of `inputs`, another output
  /// or a file that IREE did not generate, or if a profile's path leaves the working directory.
  Result<> verifyOutputs(llvm::ArrayRef<std::string> otherOutputs,
                         llvm::ArrayRef<std::string> inputs) const;

  /// Calls `compile`, and restores the previous state of the files if it fails or is interrupted.
  Result<> runWithRollback(llvm::function_ref<Result<>()> compile) const;

private:
  std::vector<std::string> getPaths() const;

  /// The path of each object file, without its `.o`.
  std::vector<std::string> stems;
  bool hasObjectOverride;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_EXECUTE_STATICLIBRARY_H
