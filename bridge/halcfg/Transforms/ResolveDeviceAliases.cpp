#include "halcfg/Transforms/PassDetail.h"

#include <map>

namespace mlir::halcfg {

#define GEN_PASS_DEF_RESOLVEDEVICEALIASESPASS
#include "halcfg/Transforms/Passes.h.inc"

namespace {

/// Maps the name of each alias to its target or select.
using ResolvedAliases = DenseMap<StringAttr, Attribute>;

/// Resolves each name once. A failure is not cached, so that every use gets its own error.
FailureOr<ResolvedAliases> resolveAliases(ModuleOp module, const TargetRegistry &registry) {
  ResolvedAliases resolved;
  LogicalResult result = verifyAlternatives(module, [&](util::GlobalOp global, Attribute device) {
    auto alias = dyn_cast<DeviceAliasAttr>(device);
    if (!alias)
      return success();
    Attribute &target = resolved[alias.getDeviceID()];
    if (!target)
      target = registry.resolveAlias(alias.getDeviceID(), global.getLoc()).value_or(nullptr);
    return success(target != nullptr);
  });
  if (failed(result))
    return failure();
  return resolved;
}

/// Verifies the devices of `module` as one program. Two devices with the same aliases are enough to
/// expose any conflict between them, so further ones are skipped.
LogicalResult verifyProgram(ModuleOp module, const ResolvedAliases &resolved,
                            const TargetRegistry &registry) {
  SmallVector<SmallVector<StringRef>> devices;
  std::map<SmallVector<StringRef>, unsigned> counts;
  SetVector<ExecutableTargetAttr> explicitTargets;
  for (util::GlobalOp global : getDeviceGlobals(module)) {
    SmallVector<StringRef> aliases;
    if (Attribute value = global.getInitialValueAttr())
      forEachAlternative(value, [&](Attribute device) {
        if (auto alias = dyn_cast<DeviceAliasAttr>(device))
          aliases.push_back(alias.getDeviceID());
        else if (auto target = dyn_cast<DeviceTargetAttr>(device))
          target.getExecutableTargets(explicitTargets);
      });
    if (!aliases.empty() && ++counts[aliases] <= 2)
      devices.push_back(aliases);
  }

  SetVector<ExecutableTargetAttr> profileTargets;
  for (Attribute device : llvm::make_second_range(resolved))
    forEachAlternative(device, [&](Attribute target) {
      cast<DeviceTargetAttr>(target).getExecutableTargets(profileTargets);
    });
  explicitTargets.set_subtract(profileTargets);
  return registry.verifyProgram(devices, llvm::to_vector_of<Attribute>(explicitTargets),
                                module.getLoc(), module);
}

/// Returns `device` with its aliases replaced, or null after emitting an error at `loc`.
Attribute expandAliases(Attribute device, const ResolvedAliases &resolved, Location loc) {
  if (auto alias = dyn_cast<DeviceAliasAttr>(device))
    return alias.applyTo(resolved.at(alias.getDeviceID()));
  auto select = dyn_cast<DeviceSelectAttr>(device);
  if (!select)
    return device;
  auto devices = llvm::map_to_vector(select.getDevices(), [&](Attribute alternative) {
    return expandAliases(alternative, resolved, loc);
  });
  if (llvm::is_contained(devices, nullptr))
    return nullptr;
  // An alias may resolve to a select, which can make this one too large.
  return DeviceSelectAttr::getChecked([&] { return emitError(loc); }, loc.getContext(),
                                      ArrayRef(devices));
}

struct ResolveDeviceAliasesPass
    : TargetParsingPass<
          RegistryPass<impl::ResolveDeviceAliasesPassBase<ResolveDeviceAliasesPass>>> {
  using TargetParsingPass::TargetParsingPass;

  void runOnOperation() override {
    FailureOr<ResolvedAliases> resolved = resolveAliases(getOperation(), registry);
    if (failed(resolved))
      return signalPassFailure();
    if (resolved->empty())
      return markAllAnalysesPreserved();
    if (failed(verifyProgram(getOperation(), *resolved, registry)))
      return signalPassFailure();

    auto globals = llvm::to_vector(getDeviceGlobals(getOperation()));
    std::atomic<bool> isValid = true;
    forEachIndex(&getContext(), globals.size(), [&](size_t i) {
      util::GlobalOp global = globals[i];
      if (!global.getInitialValue())
        return;
      if (Attribute device =
              expandAliases(global.getInitialValueAttr(), *resolved, global.getLoc()))
        global.setInitialValueAttr(cast<TypedAttr>(device));
      else
        isValid = false;
    });
    if (!isValid)
      signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> createResolveDeviceAliasesPass(TargetRegistry registry) {
  return std::make_unique<ResolveDeviceAliasesPass>(std::move(registry));
}

} // namespace mlir::halcfg
