#include "halcfg/Transforms/PassDetail.h"
#include "halcfg/impl/resolve/spec.hpp"
#include "mlir/AsmParser/AsmParser.h"

namespace mlir::halcfg {

#define GEN_PASS_DEF_ASSIGNTARGETDEVICESPASS
#include "halcfg/Transforms/Passes.h.inc"

namespace {

/// Returns the device attribute for `element`, or null after emitting an error at `loc`.
Attribute parseElement(const ::halcfg::spec::element &element, Location loc) {
  MLIRContext *context = loc.getContext();
  if (!element.is_attribute)
    return DeviceAliasAttr::get(context, StringAttr::get(context, element.text), element.ordinal,
                                /*configuration=*/nullptr);

  size_t length = 0;
  Attribute attr = parseAttribute(element.text, context, /*type=*/nullptr, &length);
  if (!attr)
    emitError(loc, "failed to parse target spec prefix `") << element.text << "`";
  else if (length != element.text.size())
    emitError(loc, "unexpected additional characters after a target: `")
        << element.text.substr(length) << "`";
  else if (!isDeviceAttr(attr))
    emitError(loc, "unexpected target attribute type: ") << attr << " is not a !hal.device";
  else
    return attr;
  return {};
}

struct NamedDevice {
  std::string name;
  Attribute value;
};

FailureOr<NamedDevice> parseDevice(StringRef text, Location loc) {
  ::halcfg::result<::halcfg::spec> spec = ::halcfg::parse_spec(text);
  if (!spec) {
    for (const ::halcfg::diagnostic &diagnostic : spec.errors())
      emitError(loc, diagnostic.message)
          << (diagnostic.hint.empty() ? "" : "; ") << diagnostic.hint;
    return failure();
  }
  auto elements = llvm::map_to_vector(
      spec->elements, [&](const auto &element) { return parseElement(element, loc); });
  if (llvm::is_contained(elements, nullptr))
    return failure();
  if (Attribute value = DeviceSelectAttr::getOrUnwrap(loc, elements))
    return NamedDevice{spec->name, value};
  return failure();
}

struct AssignTargetDevicesPass
    : TargetParsingPass<RegistryPass<impl::AssignTargetDevicesPassBase<AssignTargetDevicesPass>>> {
  using TargetParsingPass::TargetParsingPass;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (targetDevices.empty() || hasDevices(module))
      return markAllAnalysesPreserved();
    if (targetDevices.size() == 1 && registry.isMachine(targetDevices.front()))
      return assignMachine(module, targetDevices.front());

    SmallVector<Attribute> unnamedDevices;
    llvm::StringMap<Attribute> namedDevices;
    for (const std::string &text : targetDevices) {
      FailureOr<NamedDevice> device = parseDevice(text, module.getLoc());
      if (failed(device))
        signalPassFailure();
      else if (device->name.empty())
        unnamedDevices.push_back(device->value);
      else
        namedDevices[device->name] = device->value;
    }
    if (!namedDevices.empty() && !unnamedDevices.empty()) {
      emitError(module.getLoc(), "if any target device has a name, all must be named");
      return signalPassFailure();
    }

    Builder builder(module);
    Attribute devices = builder.getArrayAttr(unnamedDevices);
    if (!namedDevices.empty())
      devices = builder.getDictionaryAttr(llvm::map_to_vector(namedDevices, [&](const auto &entry) {
        return builder.getNamedAttr(entry.getKey(), entry.getValue());
      }));
    module->setAttr(HALDialect::kDeviceTargetsAttrName, devices);
  }

  /// Sets the attributes of the machine `name`, except those that `module` already has.
  void assignMachine(ModuleOp module, StringRef name) {
    FailureOr<DictionaryAttr> machine = registry.resolveMachine(name, module.getLoc(), module);
    if (failed(machine))
      return signalPassFailure();
    for (NamedAttribute attr : *machine)
      if (!module->hasAttr(attr.getName()) &&
          !(keepDefault && attr.getName() == HALDialect::kDefaultDeviceAttrName))
        module->setAttr(attr.getName(), attr.getValue());
  }
};

} // namespace

std::unique_ptr<Pass> createAssignTargetDevicesPass(TargetRegistry registry,
                                                    AssignTargetDevicesPassOptions options) {
  return std::make_unique<AssignTargetDevicesPass>(std::move(registry), std::move(options));
}

} // namespace mlir::halcfg
