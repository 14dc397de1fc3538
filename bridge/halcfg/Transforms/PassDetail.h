#ifndef HALCFG_TRANSFORMS_PASSDETAIL_H
#define HALCFG_TRANSFORMS_PASSDETAIL_H

#include "halcfg/IR/Dialects.h"
#include "halcfg/IR/HALOps.h"
#include "halcfg/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Threading.h"

namespace mlir::halcfg {

/// Adds a registry to the generated base class of a pass.
template <typename Base> class RegistryPass : public Base {
public:
  template <typename... Options>
  explicit RegistryPass(TargetRegistry registry, Options... options)
      : Base(std::move(options)...), registry(std::move(registry)) {}

protected:
  TargetRegistry registry;
};

/// The base of a pass that parses device targets. They may hold attributes of any of the bridge's
/// dialects, and a dialect must not be loaded while passes run.
template <typename Base> class TargetParsingPass : public Base {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &dialects) const override {
    registerDialects(dialects);
  }
};

inline bool isDeviceAttr(Attribute attr) {
  auto typed = dyn_cast<TypedAttr>(attr);
  return typed && isa<DeviceType>(typed.getType());
}

inline auto getDeviceGlobals(ModuleOp module) {
  return llvm::make_filter_range(module.getOps<util::GlobalOp>(), [](util::GlobalOp global) {
    return isa<DeviceType>(global.getType());
  });
}

/// Returns whether `module` declares devices, which take precedence over those in pass options.
inline bool hasDevices(ModuleOp module) {
  return module->hasAttr(HALDialect::kDeviceTargetsAttrName) || !getDeviceGlobals(module).empty();
}

/// Calls `verify` on every alternative of every device global, and fails if any call fails. It
/// continues after a failure, so that one run reports every error.
inline LogicalResult
verifyAlternatives(ModuleOp module, function_ref<LogicalResult(util::GlobalOp, Attribute)> verify) {
  bool isValid = true;
  for (util::GlobalOp global : getDeviceGlobals(module))
    if (Attribute value = global.getInitialValueAttr())
      forEachAlternative(value,
                         [&](Attribute device) { isValid &= succeeded(verify(global, device)); });
  return success(isValid);
}

/// Calls `callback` on each index below `count`. It runs on the context's threads if the count is
/// large enough to amortize their start-up; diagnostics keep their order either way.
inline void forEachIndex(MLIRContext *context, size_t count, function_ref<void(size_t)> callback) {
  constexpr size_t kBatchSize = 512;
  parallelFor(context, 0, llvm::divideCeil(count, kBatchSize), [&](size_t batch) {
    llvm::for_each(llvm::seq(batch * kBatchSize, std::min(count, (batch + 1) * kBatchSize)),
                   callback);
  });
}

/// Reports each reference that prevents the initialization of a device global: an alias, or a
/// fallback to anything but an earlier device global.
LogicalResult verifyDeviceReferences(ModuleOp module);

} // namespace mlir::halcfg

#endif // HALCFG_TRANSFORMS_PASSDETAIL_H
