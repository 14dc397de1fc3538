#include "halcfg/Transforms/PassDetail.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::halcfg {

#define GEN_PASS_DEF_VERIFYDEVICESPASS
#include "halcfg/Transforms/Passes.h.inc"

static LogicalResult verifyReference(util::GlobalOp global, Attribute device,
                                     SymbolTableCollection &symbols) {
  if (auto alias = dyn_cast<DeviceAliasAttr>(device))
    return emitError(global.getLoc(), "unresolved device alias ")
           << alias.getDeviceID() << "; run --iree-hal-resolve-device-aliases first";
  auto fallback = dyn_cast<DeviceFallbackAttr>(device);
  if (!fallback)
    return success();

  auto referenced =
      symbols.lookupSymbolIn<util::GlobalOp>(global->getParentOp(), fallback.getName());
  if (!referenced || !isa<DeviceType>(referenced.getType()))
    return emitError(global.getLoc(), "fallback ")
           << fallback.getName() << " is not a device global";
  if (referenced->isBeforeInBlock(global))
    return success();
  InFlightDiagnostic error = emitError(global.getLoc(), "fallback ")
                             << fallback.getName() << " must be declared before it is used";
  error.attachNote(referenced.getLoc()) << "declared here";
  return error;
}

LogicalResult verifyDeviceReferences(ModuleOp module) {
  SymbolTableCollection symbols;
  return verifyAlternatives(module, [&](util::GlobalOp global, Attribute device) {
    return verifyReference(global, device, symbols);
  });
}

namespace {

struct VerifyDevicesPass : RegistryPass<impl::VerifyDevicesPassBase<VerifyDevicesPass>> {
  using RegistryPass::RegistryPass;

  void runOnOperation() override {
    markAllAnalysesPreserved();

    SymbolTableCollection symbols;
    DeviceTargetAttr lastValid;
    if (failed(verifyAlternatives(getOperation(), [&](util::GlobalOp global, Attribute device) {
          auto target = dyn_cast<DeviceTargetAttr>(device);
          if (!target)
            return verifyReference(global, device, symbols);
          // Consecutive devices often differ only in their configuration.
          if (lastValid && lastValid.getDeviceID() == target.getDeviceID() &&
              lastValid.getExecutableTargets() == target.getExecutableTargets())
            return success();
          lastValid = succeeded(verifyTarget(target, global.getLoc())) ? target : nullptr;
          return success(lastValid != nullptr);
        })))
      signalPassFailure();
  }

  LogicalResult verifyTarget(DeviceTargetAttr target, Location loc) const {
    StringAttr id = target.getDeviceID();
    bool isValid = true;
    auto reportError = [&](StringRef message) {
      isValid = false;
      return emitError(loc, message);
    };

    // Listing the ids loads every profile, which a valid target does not need.
    auto supportsID = [&](ExecutableTargetAttr executable) {
      return llvm::is_contained(registry.getDeviceIDsForBackend(executable.getBackend()),
                                id.getValue());
    };
    bool isKnown = llvm::any_of(target.getExecutableTargets(), supportsID) ||
                   llvm::is_contained(registry.getDeviceIDs(), id.getValue());
    if (!isKnown)
      reportError("unregistered target device ")
          << id << "; the known ids are " << llvm::join(registry.getDeviceIDs(), ", ");
    for (ExecutableTargetAttr executable : target.getExecutableTargets()) {
      ArrayRef<std::string> supportedIDs = registry.getDeviceIDsForBackend(executable.getBackend());
      if (supportedIDs.empty())
        reportError("unregistered target backend ")
            << executable.getBackend() << "; the known backends are "
            << llvm::join(registry.getBackends(), ", ");
      else if (isKnown && !llvm::is_contained(supportedIDs, id.getValue()))
        reportError("device ") << id << " cannot run backend " << executable.getBackend()
                               << ", which compiles for " << llvm::join(supportedIDs, ", ");
    }
    return success(isValid);
  }
};

} // namespace

std::unique_ptr<Pass> createVerifyDevicesPass(TargetRegistry registry) {
  return std::make_unique<VerifyDevicesPass>(std::move(registry));
}

} // namespace mlir::halcfg
