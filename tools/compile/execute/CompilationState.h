#ifndef HALCFG_TOOLS_COMPILE_EXECUTE_COMPILATIONSTATE_H
#define HALCFG_TOOLS_COMPILE_EXECUTE_COMPILATIONSTATE_H

#include "tools/iree/IRPrinting.h"
#include "tools/support/OutputFile.h"

#include <memory>

namespace mlir::halcfg {

/// A temporary file, which is removed with its last owner.
using TemporaryFile = std::shared_ptr<const OutputFile>;
using FileWriter = llvm::function_ref<Result<>(llvm::raw_ostream &)>;

/// Creates a temporary file, and calls `write` to fill it.
Result<TemporaryFile> writeTemporaryFile(FileWriter write);

/// The input and the arguments of the next run of IREE. A copy continues independently from the
/// same point, and shares only the captured output.
///
///     state.editAfter(Phase::HAL, edit);
///     state.compiler.run(state.arguments, "m.vmfb"); // Continues from the edited module.
struct CompilationState {
  Compiler compiler;
  Arguments arguments = {};
  /// The phase of the last `editAfter`, whose result is the compiler's input.
  std::optional<Phase> editedPhase = {};
  std::vector<TemporaryFile> temporaryFiles = {};

  /// Returns the path of a new file that exists as long as this state or a copy of it.
  Result<std::string> addTemporaryFile(FileWriter write);

  /// Runs IREE up to `phase`, and makes the output of `edit` the input of the next run. `edit`
  /// receives the module in generic form.
  Result<> editAfter(Phase phase,
                     llvm::function_ref<Result<>(llvm::StringRef, llvm::raw_ostream &)> edit);

  /// Returns the module after `phase` without its weights, from a separate run of IREE.
  Result<Buffer> inspectAfter(Phase phase) const {
    return inspectIR(compiler, getArgumentsUpTo(phase, arguments));
  }
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_EXECUTE_COMPILATIONSTATE_H
