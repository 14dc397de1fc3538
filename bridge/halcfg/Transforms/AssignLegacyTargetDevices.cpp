#include "halcfg/Transforms/PassDetail.h"

namespace mlir::halcfg {

#define GEN_PASS_DEF_ASSIGNLEGACYTARGETDEVICESPASS
#include "halcfg/Transforms/Passes.h.inc"

namespace {

/// The only backend of IREE's `inline-static` execution model, and it supports no other model.
constexpr StringRef kInlineBackend = "vmvx-inline";

struct AssignLegacyTargetDevicesPass
    : TargetParsingPass<
          RegistryPass<impl::AssignLegacyTargetDevicesPassBase<AssignLegacyTargetDevicesPass>>> {
  using TargetParsingPass::TargetParsingPass;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (targetBackends.empty() || hasDevices(module))
      return markAllAnalysesPreserved();

    SetVector<Attribute> targets;
    SmallVector<StringRef> aliases;
    bool isValid = true;
    for (const std::string &backend : targetBackends) {
      FailureOr<StringRef> alias = registry.getDefaultAlias(backend, module.getLoc());
      FailureOr<Attribute> target = failure();
      if (succeeded(alias))
        target = registry.resolveAlias(*alias, module.getLoc());
      if (succeeded(target) && targets.insert(*target))
        aliases.push_back(*alias);
      isValid &= succeeded(target);
    }
    // IREE's pass accepts this combination, and no flag makes `iree-compile` produce a module from
    // it. So there is no wrong module to prevent, and no flag to forward.
    if (isValid && targets.size() > 1 && llvm::is_contained(targetBackends, kInlineBackend))
      emitWarning(module.getLoc()) << "iree-compile rejects target backend '" << kInlineBackend
                                   << "' together with any other, in every execution model";
    else
      isValid = isValid && succeeded(registry.verifyProgram(aliases, {}, module.getLoc(), module));
    Attribute device =
        isValid ? DeviceSelectAttr::getOrUnwrap(module.getLoc(), targets.getArrayRef()) : nullptr;
    if (!device)
      return signalPassFailure();
    module->setAttr(HALDialect::kDeviceTargetsAttrName, ArrayAttr::get(&getContext(), device));
  }
};

} // namespace

std::unique_ptr<Pass>
createAssignLegacyTargetDevicesPass(TargetRegistry registry,
                                    AssignLegacyTargetDevicesPassOptions options) {
  return std::make_unique<AssignLegacyTargetDevicesPass>(std::move(registry), std::move(options));
}

} // namespace mlir::halcfg
