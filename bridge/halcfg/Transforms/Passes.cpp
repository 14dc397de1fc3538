#include "halcfg/Transforms/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir::halcfg {

void buildDeviceAssignmentPipeline(OpPassManager &passes, const TargetRegistry &registry,
                                   const DeviceAssignmentOptions &options) {
  if (!options.legacyTargetBackends.empty())
    passes.addPass(createAssignLegacyTargetDevicesPass(registry, {options.legacyTargetBackends}));
  if (!options.targetDevices.empty())
    passes.addPass(createAssignTargetDevicesPass(
        registry, {options.targetDevices, /*keepDefault=*/!options.defaultDevice.empty()}));
  passes.addPass(createMaterializeTargetDevicesPass({options.defaultDevice}));
  passes.addPass(createResolveDevicePromisesPass());
  passes.addPass(createResolveDeviceAliasesPass(registry));
  passes.addPass(createVerifyDevicesPass(registry));
}

namespace {

struct DeviceAssignmentFlags : PassPipelineOptions<DeviceAssignmentFlags> {
  ListOption<std::string> legacyTargetBackends{*this, "legacy-target-backends",
                                               llvm::cl::desc("Backends, by preference.")};
  ListOption<std::string> targetDevices{
      *this, "target-devices",
      llvm::cl::desc("Devices, each as [name=]alias[[ordinal]][,fallback...].")};
  Option<std::string> defaultDevice{*this, "default-device",
                                    llvm::cl::desc("The name or index of the default device.")};
};

} // namespace

void registerPasses(const TargetRegistry &registry) {
  registerPass([&] { return createAssignLegacyTargetDevicesPass(registry); });
  registerPass([&] { return createAssignTargetDevicesPass(registry); });
  registerPass([] { return createMaterializeTargetDevicesPass(); });
  registerPass(createResolveDevicePromisesPass);
  registerPass([&] { return createResolveDeviceAliasesPass(registry); });
  registerPass([&] { return createVerifyDevicesPass(registry); });
  registerPass([&] { return createInitializeDevicesPass(registry); });
  registerPass(createMemoizeDeviceQueriesPass);

  PassPipelineRegistration<DeviceAssignmentFlags>(
      "iree-hal-device-assignment-pipeline", "Assigns, resolves and verifies a module's devices",
      [&](OpPassManager &passes, const DeviceAssignmentFlags &flags) {
        buildDeviceAssignmentPipeline(passes, registry,
                                      {llvm::to_vector(flags.legacyTargetBackends),
                                       llvm::to_vector(flags.targetDevices), flags.defaultDevice});
      });
}

} // namespace mlir::halcfg
