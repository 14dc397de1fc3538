// The rewrites that `halcfg compile` applies between IREE's phases. One that returns a `Result`
// fails if the module does not have the form that IREEIRNames.h describes.

#ifndef HALCFG_TOOLS_COMPILE_REWRITES_REWRITES_H
#define HALCFG_TOOLS_COMPILE_REWRITES_REWRITES_H

#include "tools/compile/rewrites/GenericModule.h"

#include "halcfg/impl/plan/variant_plan.hpp"

namespace mlir::halcfg {

// After `Phase::ExecutableSources`.

/// Gives each variant its own layout of tiled data. `devices` are those that have several
/// executables, as they were passed to IREE.
///
/// IREE lists a layout for each executable of a device, and sizes buffers for the largest. But
/// every variant uses the first, so the others repack whole operands on the stack and fail to
/// compile. A device runs one variant throughout, so the variants' layouts may differ.
Result<> separateLayouts(ArrayRef<model::device> devices, GenericModule &module);

/// Makes the operations of `variant` distribute each tensor over threads in the same way. It fuses
/// elementwise producers into their consumers, and orders loops like the shared tensor's
/// dimensions.
void alignLoops(Operation *variant);

/// Makes the kernels of `variant` extend each 8-bit and 16-bit integer through f32, which is exact.
/// IREE then neither drops a sign nor emits a dot product. With integer arithmetic instead, it
/// would no longer recognize a matrix product.
void rewriteIntegerExtensions(Operation *variant);

// After `Phase::HAL`.

/// Rewrites each query for a tag of `plan` to succeed only on a device that owns the variant and
/// meets its conditions, and restores each binary's real format. A CPU that lacks a feature in
/// `plan.get_cpu_requirements()` then fails to load the module.
Result<> addLoadConditions(const model::variant_plan &plan, GenericModule &module);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_REWRITES_REWRITES_H
