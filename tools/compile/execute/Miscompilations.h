// Detects what IREE miscompiles, and repairs it where that is possible.

#ifndef HALCFG_TOOLS_COMPILE_EXECUTE_MISCOMPILATIONS_H
#define HALCFG_TOOLS_COMPILE_EXECUTE_MISCOMPILATIONS_H

#include "tools/compile/execute/InputModule.h"

namespace mlir::halcfg {

// IREE's frontends extend the unsigned and boolean operands of some products as if they were
// signed. `fileName` is the name of the input in messages.

/// Fails if `input` has an unsigned quantized StableHLO type. IREE lowers such a type to a signed
/// integer, so no later IR shows the miscompilation.
Result<> verifyQuantizedTypes(const InputModule &input);

/// If IREE would miscompile a StableHLO product, makes a repaired module the input of `state`.
/// Fails if the repair has no effect.
Result<> repairStableHLOProducts(llvm::StringRef fileName, CompilationState &state);

/// Fails if IREE sign-extends an unsigned operand of a PyTorch or ONNX product.
Result<> verifyTorchProducts(llvm::StringRef fileName, const CompilationState &state);

/// Fails if one of `model::unsound_passes` in the preprocessing pipeline of `state` rewrites an
/// operation that violates its assumption. For each such pass, IREE prints the module before it
/// and, if that has such operations, after it. The error is reported at `pipelineLocation`.
Result<> verifyPassAssumptions(const CompilationState &state,
                               const model::location &pipelineLocation);

/// Runs IREE's remaining phases from a state, and returns whether the result has SPIR-V code that
/// IREE generated in that run.
using FinalPhases = llvm::function_ref<Result<bool>(const CompilationState &)>;

/// Calls `runFinalPhases` with flags that dump the SPIR-V kernels, and inspects the dumps. If a
/// kernel is miscompiled, repairs its source and starts again from `state`. Fails if no repair is
/// left to try, or if IREE generates SPIR-V code without dumping it.
Result<> compileWithSPIRVInspection(const CompilationState &state, FinalPhases runFinalPhases);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_EXECUTE_MISCOMPILATIONS_H
