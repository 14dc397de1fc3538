#ifndef HALCFG_TOOLS_COMPILE_REWRITES_KERNELANALYSIS_H
#define HALCFG_TOOLS_COMPILE_REWRITES_KERNELANALYSIS_H

#include "tools/support/Result.h"

#include "halcfg/impl/support/element_types.hpp"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::halcfg {

/// What the kernels of a module require of their devices.
struct KernelAnalysis {
  /// The capabilities, such as `b8` and `int16`, that SPIR-V kernels need for types below 32 bits.
  model::type_capabilities capabilities = {};
  /// Whether a kernel reads tiled data in a layout that no kernel of the same device writes.
  bool sharesLayouts = false;
};

/// Fails unless the kernels of `module` have the form that IREEIRNames.h describes.
Result<> verifyKernels(Operation *module);

/// Analyzes the bindings and the arithmetic of `module`, which is after `Phase::ExecutableSources`.
/// Fails if a kernel has a form that IREE miscompiles.
Result<KernelAnalysis> analyzeKernels(Operation *module);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_REWRITES_KERNELANALYSIS_H
