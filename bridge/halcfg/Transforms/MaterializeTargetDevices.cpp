#include "halcfg/Transforms/PassDetail.h"

namespace mlir::halcfg {

#define GEN_PASS_DEF_MATERIALIZETARGETDEVICESPASS
#include "halcfg/Transforms/Passes.h.inc"

namespace {

/// Returns the name of the global for the unnamed device at `index`.
StringAttr getIndexedName(MLIRContext *context, int64_t index) {
  return StringAttr::get(context, "__device_" + Twine(index));
}

/// Returns the device for an `entry` of `hal.device.targets`, which is a device or an array of
/// devices to select between. Returns null after emitting an error at `loc`.
Attribute getInitialValue(Attribute entry, Location loc) {
  if (isDeviceAttr(entry))
    return entry;
  if (auto array = dyn_cast<ArrayAttr>(entry); array && llvm::all_of(array, isDeviceAttr))
    return DeviceSelectAttr::getOrUnwrap(loc, array.getValue());
  emitError(loc, "invalid device targets specified: ")
      << entry << " is neither a !hal.device nor an array of them";
  return {};
}

/// Creates a global for each of `targets`. Returns the first name, or null if there is none.
FailureOr<StringAttr> createGlobals(ModuleOp module, Attribute targets) {
  MLIRContext *context = module.getContext();
  Location loc = module.getLoc();
  SmallVector<StringAttr> names;
  SmallVector<Attribute> values;
  if (auto array = dyn_cast<ArrayAttr>(targets)) {
    llvm::append_range(values, array);
    for (int64_t index : llvm::seq(std::ssize(values)))
      names.push_back(getIndexedName(context, index));
  } else if (auto dictionary = dyn_cast<DictionaryAttr>(targets)) {
    for (NamedAttribute entry : dictionary) {
      names.push_back(entry.getName());
      values.push_back(entry.getValue());
    }
  } else {
    return emitError(loc, "unexpected `hal.device.targets` attribute ")
           << targets << "; expected an array or a dictionary";
  }

  for (Attribute &value : values)
    value = getInitialValue(value, loc);
  if (llvm::is_contained(values, nullptr))
    return failure();

  auto builder = OpBuilder::atBlockBegin(module.getBody());
  StringAttr visibility = builder.getStringAttr("private");
  TypeAttr type = TypeAttr::get(builder.getType<DeviceType>());
  for (auto [name, value] : llvm::zip_equal(names, values))
    util::GlobalOp::create(builder, loc, visibility, name, type, /*is_mutable=*/nullptr,
                           cast<TypedAttr>(value), /*inlining_policy=*/nullptr);
  return names.empty() ? StringAttr() : names.front();
}

/// Removes `hal.device.default` from `module`. Returns the device that it names, or else the one
/// that `option` names, or else null.
FailureOr<StringAttr> takeRequestedDefault(ModuleOp module, StringRef option) {
  MLIRContext *context = module.getContext();
  if (Attribute attr = module->removeAttr(HALDialect::kDefaultDeviceAttrName)) {
    if (auto name = dyn_cast<StringAttr>(attr))
      return name;
    if (auto index = dyn_cast<IntegerAttr>(attr); index && index.getValue().isIntN(63))
      return getIndexedName(context, index.getValue().getSExtValue());
    return emitError(module.getLoc(), "invalid `hal.device.default` value ")
           << attr << "; expected a name or an index";
  }
  if (int64_t index = 0; !option.getAsInteger(/*Radix=*/10, index))
    return getIndexedName(context, index);
  return option.empty() ? StringAttr() : StringAttr::get(context, option);
}

/// Returns the dictionaries of a function's arguments or results, with `affinity` for each tensor
/// that has none. Setting them one at a time would copy the array each time.
SmallVector<Attribute> addDefaultAffinity(ArrayRef<Type> types, ArrayAttr dictionaries,
                                          AffinityAttr affinity) {
  SmallVector<Attribute> result;
  for (auto [i, type] : llvm::enumerate(types)) {
    NamedAttrList attrs(dictionaries ? cast<DictionaryAttr>(dictionaries[i]) : nullptr);
    if (isa<RankedTensorType>(type) && !attrs.get(HALDialect::kAffinityAttrName))
      attrs.set(HALDialect::kAffinityAttrName, affinity);
    result.push_back(attrs.getDictionary(affinity.getContext()));
  }
  return result;
}

void setDefaultDevice(ModuleOp module, StringAttr name) {
  auto affinity = DeviceAffinityAttr::get(module.getContext(), SymbolRefAttr::get(name), kAnyQueue);
  module->setAttr(HALDialect::kDefaultAffinityAttrName, affinity);
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (!function.isPublic())
      continue;
    function.setAllArgAttrs(
        addDefaultAffinity(function.getArgumentTypes(), function.getArgAttrsAttr(), affinity));
    function.setAllResultAttrs(
        addDefaultAffinity(function.getResultTypes(), function.getResAttrsAttr(), affinity));
  }
}

struct MaterializeTargetDevicesPass
    : impl::MaterializeTargetDevicesPassBase<MaterializeTargetDevicesPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    Attribute targets = module->removeAttr(HALDialect::kDeviceTargetsAttrName);
    FailureOr<StringAttr> firstName = targets ? createGlobals(module, targets) : StringAttr();
    FailureOr<StringAttr> requestedName = takeRequestedDefault(module, defaultDevice);
    if (failed(firstName) || failed(requestedName))
      return signalPassFailure();
    if (StringAttr name = *requestedName ? *requestedName : *firstName)
      setDefaultDevice(module, name);
    else if (!targets)
      markAllAnalysesPreserved();
  }
};

} // namespace

} // namespace mlir::halcfg
