// Compares a Vulkan variant with a GPU by what its shaders use, not by what its target allows.

#ifndef HALCFG_TOOLS_VMFB_SHADERREQUIREMENTS_H
#define HALCFG_TOOLS_VMFB_SHADERREQUIREMENTS_H

#include "tools/support/ImportedDevice.h"
#include "tools/vmfb/Binary.h"

namespace mlir::halcfg {

/// Returns whether the kernels depend on a default subgroup size that they do not request.
bool assumesDefaultSubgroupSize(const KernelRequirements &requirements);

/// Reduces `gpu`, which is what IREE was allowed to use, to what the shaders do use.
void narrowToShaders(model::value &gpu, const KernelRequirements &requirements,
                     bool testsSubgroupSize);

/// Returns `device` normalized for comparison with the result of `narrowToShaders`: on Vulkan, its
/// matrix intrinsics have no vendor prefix. With `addsRequirableSizes`, its subgroup sizes include
/// `driver.subgroup_sizes`.
model::device normalizeForShaders(model::device device, bool addsRequirableSizes);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_VMFB_SHADERREQUIREMENTS_H
