// Runs IREE as a `CompilePlan` specifies.

#ifndef HALCFG_TOOLS_COMPILE_EXECUTE_EXECUTOR_H
#define HALCFG_TOOLS_COMPILE_EXECUTE_EXECUTOR_H

#include "tools/compile/execute/InputModule.h"
#include "tools/compile/plan/CompilePlan.h"

namespace mlir::halcfg {

/// Executes `plan`. It does not modify `input`, so one input can be compiled under several plans.
struct Executor {
  const CompilePlan &plan;
  const InputModule &input;
  model::library &profiles;

  /// Runs `plan.steps`, and returns the state from which IREE generates code.
  Result<CompilationState> runSteps() const;

  /// Runs `plan.steps`, and analyzes the kernels that IREE then forms.
  Result<KernelAnalysis> runKernelAnalysis() const;

  /// Runs IREE's remaining phases from `state`, and writes the result to the file `outputPath`.
  Result<> generateCode(const CompilationState &state, llvm::StringRef outputPath) const;

private:
  /// Makes a copy of `input`, with `edits` applied and its aliases expanded, the input of `state`.
  Result<> editSource(llvm::ArrayRef<TextEdit> edits, CompilationState &state) const;
  /// Writes the file `outputPath`, and returns whether IREE generated SPIR-V code in this run.
  Result<bool> runFinalPhases(llvm::StringRef outputPath, CompilationState state) const;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_EXECUTE_EXECUTOR_H
