#ifndef HALCFG_TRANSFORMS_PASSES_H
#define HALCFG_TRANSFORMS_PASSES_H

#include "halcfg/Target/TargetRegistry.h"
#include "mlir/Pass/Pass.h"

namespace mlir::halcfg {

// Passes.td describes the passes, which all run on a module. Those that need no registry are
// declared here, as `createMaterializeTargetDevicesPass(options)` and so on.
#define GEN_PASS_DECL
#include "halcfg/Transforms/Passes.h.inc"

std::unique_ptr<Pass>
createAssignLegacyTargetDevicesPass(TargetRegistry registry,
                                    AssignLegacyTargetDevicesPassOptions options = {});
std::unique_ptr<Pass> createAssignTargetDevicesPass(TargetRegistry registry,
                                                    AssignTargetDevicesPassOptions options = {});
std::unique_ptr<Pass> createResolveDeviceAliasesPass(TargetRegistry registry);
std::unique_ptr<Pass> createVerifyDevicesPass(TargetRegistry registry);
std::unique_ptr<Pass> createInitializeDevicesPass(TargetRegistry registry);

struct DeviceAssignmentOptions {
  SmallVector<std::string> legacyTargetBackends = {};
  SmallVector<std::string> targetDevices = {};
  std::string defaultDevice = {};
};

/// Adds the passes that leave a module with verified device globals, and no aliases or promises.
void buildDeviceAssignmentPipeline(OpPassManager &passes, const TargetRegistry &registry,
                                   const DeviceAssignmentOptions &options = {});

/// Registers the passes and the pipeline by name for the whole process, for an `opt` tool.
///
/// `registry` must outlive all use of those names. Each pass copies it when the pass is created, so
/// a tool may still assign to it after parsing its command line.
void registerPasses(const TargetRegistry &registry);

} // namespace mlir::halcfg

#endif // HALCFG_TRANSFORMS_PASSES_H
