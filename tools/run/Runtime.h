#ifndef HALCFG_TOOLS_RUN_RUNTIME_H
#define HALCFG_TOOLS_RUN_RUNTIME_H

#include "tools/iree/Arguments.h"
#include "tools/run/Tensor.h"
#include "tools/support/Subprocess.h"

namespace mlir::halcfg {

/// A `.vmfb`, and the flags that its profile gives `iree-run-module`.
struct RunnableModule {
  std::string path;
  std::vector<std::string> flags;
};

struct FunctionSignature {
  std::string name;
  /// In IREE's notation. The type of a null reference is empty.
  std::vector<std::string> resultTypes;
};

/// Runs modules with the programs of IREE's runtime. `arguments` are flags for `iree-run-module`
/// other than `--flagfile`, and override the module's flags. If a program fails, the error is an
/// `ErrorKind::RuntimeFailure` or an `ErrorKind::RuntimeTimeout`.
struct Runtime {
  /// The path of `iree-compile`. The programs are searched for in its directory, then on `PATH`.
  std::string compiler;
  /// A program that receives each command line as its arguments; empty to run commands directly.
  std::string runner;
  const ScratchDirectory &scratch;
  /// The reason and the standard error of the most recent program that failed.
  mutable std::string lastFailureOutput = {};

  /// Calls the function that `arguments` select, and returns its name and result types.
  Result<FunctionSignature> querySignature(const RunnableModule &module, Arguments arguments,
                                           Deadline deadline) const;

  /// Calls the function that `arguments` select, and returns its results.
  Result<std::vector<Tensor>> callFunction(const RunnableModule &module, Arguments arguments,
                                           const FunctionSignature &signature,
                                           Deadline deadline) const;

  /// Returns the seconds that one call takes, excluding the load. `arguments` need a `--function`.
  Result<double> benchmarkFunction(const RunnableModule &module, Arguments arguments,
                                   Deadline deadline) const;

private:
  /// Returns the standard output of `program`.
  Result<std::string> runTool(llvm::StringRef program, const RunnableModule &module,
                              Arguments arguments, Deadline deadline) const;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_RUN_RUNTIME_H
