#include "halcfg/Transforms/PassDetail.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::halcfg {

#define GEN_PASS_DEF_INITIALIZEDEVICESPASS
#include "halcfg/Transforms/Passes.h.inc"

namespace {

/// `IREE_STATUS_INCOMPATIBLE` in the runtime.
constexpr int32_t kStatusIncompatible = 18;

/// Fills `initializer` with code that stores the device to `global`, or ends the program if there
/// is none.
void buildInitializer(util::InitializerOp initializer, util::GlobalOp global,
                      MatchPatternFn getMatchPattern) {
  auto initialValue = cast<DeviceInitializationAttrInterface>(global.getInitialValueAttr());
  std::string message;
  llvm::raw_string_ostream os(message);
  os << "HAL device `" << global.getSymName() << "` not found or unavailable: ";
  initialValue.printStatusDescription(os);

  Location loc = global.getLoc();
  auto builder = OpBuilder::atBlockEnd(initializer.addEntryBlock());
  Value device = initialValue.buildDeviceEnumeration(loc, getMatchPattern, builder);
  Value null = util::NullOp::create(builder, loc, device.getType());
  Value isMissing = util::CmpEQOp::create(builder, loc, device, null);
  scf::IfOp::create(builder, loc, isMissing, [&](OpBuilder &thenBuilder, Location) {
    Value status = arith::ConstantOp::create(thenBuilder, loc,
                                             thenBuilder.getI32IntegerAttr(kStatusIncompatible));
    util::StatusCheckOkOp::create(thenBuilder, loc, status, thenBuilder.getStringAttr(message));
    scf::YieldOp::create(thenBuilder, loc);
  });
  util::GlobalStoreOp::create(builder, loc, device,
                              FlatSymbolRefAttr::get(global.getSymNameAttr()));
  util::ReturnOp::create(builder, loc);
}

struct InitializeDevicesPass
    : RegistryPass<impl::InitializeDevicesPassBase<InitializeDevicesPass>> {
  using RegistryPass::RegistryPass;

  void runOnOperation() override {
    if (failed(verifyDeviceReferences(getOperation())))
      return signalPassFailure();

    OpBuilder builder(&getContext());
    SmallVector<std::pair<util::InitializerOp, util::GlobalOp>> initializers;
    for (util::GlobalOp global : getDeviceGlobals(getOperation())) {
      if (!isa_and_present<DeviceInitializationAttrInterface>(global.getInitialValueAttr()))
        continue;
      builder.setInsertionPointAfter(global);
      initializers.emplace_back(util::InitializerOp::create(builder, global.getLoc()), global);
    }

    // Initializers are isolated from each other, so their bodies can be built concurrently.
    forEachIndex(&getContext(), initializers.size(), [&](size_t i) {
      auto [initializer, global] = initializers[i];
      buildInitializer(initializer, global,
                       [&](StringRef id) { return registry.getMatchPattern(id); });
      global.removeInitialValueAttr();
    });
  }
};

} // namespace

std::unique_ptr<Pass> createInitializeDevicesPass(TargetRegistry registry) {
  return std::make_unique<InitializeDevicesPass>(std::move(registry));
}

} // namespace mlir::halcfg
