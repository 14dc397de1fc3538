#include "tools/compile/rewrites/GenericOps.h"
#include "tools/compile/rewrites/Rewrites.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::halcfg {
namespace {

using Requirement = model::variant_plan::cpu_requirement;

/// The runtime reads the CPU's features when it first loads an executable, and runs none of its
/// kernels then. So the checks come directly after `load`.
void buildChecksAfter(Operation *load, const Requirement &requirement) {
  GenericBuilder builder(load);
  builder.setInsertionPointAfter(load);
  const auto queryFeature = [&](StringRef feature) {
    return builder.buildQuery(load->getOperand(0), iree::kCPUCategory, feature,
                              builder.getI1Type());
  };
  const Value trueValue = builder.buildConstant(builder.getBoolAttr(true));
  const bool isArm = get_architecture_name(requirement.cpu) == "aarch64";
  builder.buildIf(isArm ? queryFeature(iree::kUniversalArmFeature) : trueValue, [&] {
    for (const std::string &feature : requirement.features)
      builder.buildFailureIf(builder.buildBinaryOp("arith.xori", queryFeature(feature), trueValue),
                             llvm::formatv("this CPU lacks {0}, which a module for {1} needs",
                                           feature, requirement.cpu.name));
  });
}

/// Makes `module` fail to load on a CPU that lacks a feature of `requirements`, with a message that
/// names the feature.
Result<> addCPUChecks(ArrayRef<Requirement> requirements, GenericModule &module) {
  const SmallVector<Operation *> binaries = findOps(module.getRoot(), iree::kBinary);
  if (!requirements.empty() && binaries.empty() &&
      llvm::any_of(module.getRoot().getOps(),
                   [](Operation &op) { return isOp(&op, iree::kExecutable); }))
    return iree::makeFormError("no executable has a binary");

  DenseMap<Attribute, SmallVector<Operation *, 1>> loadsByBinary;
  for (Operation *load : findOps(module.getRoot(), iree::kLoad))
    if (load->getNumOperands() > 0)
      loadsByBinary[getProperties(load).get(iree::kLoadedBinary)].push_back(load);

  for (const Requirement &requirement : requirements) {
    for (Operation *binary : binaries) {
      if (getStringProperty(binary, iree::kFormat) != requirement.tag)
        continue;
      const SmallVector<Operation *, 1> loads = loadsByBinary.lookup(getBinarySymbol(binary));
      if (loads.empty())
        return iree::makeFormError("no " + iree::kLoad + " loads " + requirement.tag);
      for (Operation *load : loads) {
        buildChecksAfter(load, requirement);
        module.markChanged(load);
      }
      // An executable with no alternative in this format is always loaded, so one is enough.
      if (llvm::count_if(*binary->getBlock(), [&](Operation &sibling) {
            return getStringProperty(&sibling, iree::kFormat) == requirement.tag;
          }) == 1)
        break;
    }
  }
  return {};
}

bool isFormatQuery(Operation *op) {
  return isOp(op, iree::kQuery) &&
         getStringProperty(op, iree::kQueryCategory) == iree::kFormatCategory;
}

/// Returns the name of the global that `device` is loaded from, or an empty string.
StringRef getDeviceName(Value device) {
  Operation *load = device.getDefiningOp();
  auto global = isOp(load, iree::kGlobalLoad)
                    ? getProperties(load).getAs<FlatSymbolRefAttr>(iree::kGlobal)
                    : nullptr;
  return global ? global.getValue() : "";
}

/// Builds a copy of `load` for `device`, whose executable never runs. The runtime detects the CPU's
/// features when it first loads an executable, and until then reports none.
void buildPreload(GenericBuilder &builder, Value device, Operation *load) {
  const Value anyQueue = builder.buildConstant(-1);
  Operation *preload = builder.clone(*load);
  preload->setOperands({device, anyQueue});
  // IREE deletes a load that nothing uses.
  const Value executable = preload->getResult(0);
  const Value null = builder.buildValue(iree::kNull, {}, executable.getType());
  builder.buildFailureIf(builder.buildValue(iree::kEquals, {executable, null}, builder.getI1Type()),
                         "cannot load an executable");
}

/// Builds the conditions that `device` must meet to run `variant`.
SmallVector<Value> buildConditions(GenericBuilder &builder, Value device,
                                   const model::fat_variant &variant) {
  const auto queryInteger = [&](const auto &query) {
    return builder.buildQuery(device, query.category, query.key, builder.getI64Type());
  };
  SmallVector<Value> conditions;
  for (const std::string &feature : variant.features)
    conditions.push_back(
        builder.buildQuery(device, iree::kCPUCategory, feature, builder.getI1Type()));
  if (const auto &range = variant.capability) {
    const auto &queries = *variant.compiled.backend->at_load.version;
    const Value major = queryInteger(queries.major_number);
    const Value tens = builder.buildBinaryOp("arith.muli", major, builder.buildConstant(10));
    const Value version =
        builder.buildBinaryOp("arith.addi", tens, queryInteger(queries.minor_number));
    conditions.push_back(builder.buildRangeCheck(version, range->min, range->max));
  }
  const auto addCondition = [&](const model::device_query_condition &condition) {
    conditions.push_back(
        builder.buildRangeCheck(queryInteger(condition), condition.min, condition.max));
  };
  if (variant.subgroup_size)
    addCondition(*variant.subgroup_size);
  llvm::for_each(variant.limits, addCondition);
  return conditions;
}

/// Replaces the queries for the tags of a `variant_plan` with the conditions of its variants.
class FormatQueryRewriter {
public:
  FormatQueryRewriter(const model::variant_plan &plan, GenericModule &module)
      : plan(plan), module(module) {}

  Result<> rewriteQueries() {
    RETURN_IF_ERROR(verifyTagUses());
    for (Operation *binary : findOps(module.getRoot(), iree::kBinary))
      restoreFormat(binary);
    for (Operation *load : findOps(module.getRoot(), iree::kLoad))
      if (load->getNumOperands() == 2)
        loadByEntry.try_emplace(entryByBinary.lookup(getProperties(load).get(iree::kLoadedBinary)),
                                load);
    for (Operation *query : findOps(module.getRoot(), iree::kQuery))
      if (isFormatQuery(query))
        RETURN_IF_ERROR(rewriteQuery(query));
    for (const Entry *entry : llvm::make_second_range(entryByBinary))
      if (!queriedEntries.contains(entry))
        return iree::makeFormError("no device asks for the code of \"" +
                                   entry->variant.compiled.name + "\"");
    return {};
  }

private:
  using Entry = model::variant_plan::entry;

  /// Fails if a tag appears anywhere but in a binary or a format query. With such a tag, the module
  /// would never load, or would skip its conditions.
  Result<> verifyTagUses() const {
    Result<> result;
    module.getRoot().walk([&](Operation *op) {
      const StringRef tagProperty = isFormatQuery(op)         ? iree::kQueryKey
                                    : isOp(op, iree::kBinary) ? iree::kFormat
                                                              : iree::Name("");
      for (const DictionaryAttr entries : {getProperties(op), op->getRawDictionaryAttrs()})
        for (const NamedAttribute entry : entries)
          if (auto text = dyn_cast<StringAttr>(entry.getValue());
              text && plan.find(text.getValue()) && entry.getName() != iree::kSymbolName &&
              getProperties(op).get(tagProperty) != text)
            result = iree::makeFormError(op->getName().getStringRef() + " names a format");
    });
    return result;
  }

  void restoreFormat(Operation *binary) {
    const Entry *entry = plan.find(getStringProperty(binary, iree::kFormat));
    if (!entry)
      return;
    setStringProperty(binary, iree::kFormat, entry->variant.get_format());
    module.markChanged(binary);
    entryByBinary[getBinarySymbol(binary)] = entry;
  }

  /// Returns the last entry of `format` that the module loads and the device may run, or null. An
  /// empty `deviceName` matches any device.
  const Entry *findLastEntry(StringRef deviceName, StringRef format) const {
    for (const Entry &entry : llvm::reverse(plan.entries()))
      if (entry.variant.get_format() == format && loadByEntry.contains(&entry) &&
          (deviceName.empty() || entry.devices.contains(deviceName)))
        return &entry;
    return nullptr;
  }

  Result<> rewriteQuery(Operation *query) {
    if (query->getNumOperands() != 1 || query->getNumResults() != 2)
      return iree::makeFormError(iree::kQuery + " has other operands or results");
    const Value device = query->getOperand(0);
    const StringRef deviceName = getDeviceName(device);
    const StringRef tag = getStringProperty(query, iree::kQueryKey);
    const Entry *entry = plan.find(tag);
    if (!entry && !deviceName.empty() && findLastEntry(deviceName, tag))
      return iree::makeFormError("the module has " + tag + " code that comes from no profile");
    if (!entry)
      return {};

    const model::fat_variant &variant = entry->variant;
    module.markChanged(query);
    setStringProperty(query, iree::kQueryKey, variant.get_format());
    // The device search checks only the format, unless a select has another device to try.
    const bool isSearch = isOp(device.getDefiningOp(), iree::kDeviceSearch);
    if (isSearch && (!entry->decides_device || !loadByEntry.contains(entry)))
      return {};
    if (!isSearch && deviceName.empty())
      return iree::makeFormError("code runs on a device that is not known until run time");

    GenericBuilder builder(query);
    Value isSupported = builder.buildConstant(builder.getBoolAttr(false));
    if (isSearch || entry->devices.contains(deviceName)) {
      if (!isSearch)
        queriedEntries.insert(entry);
      isSupported = builder.buildQuery(device, iree::kFormatCategory, variant.get_format(),
                                       builder.getI1Type());
      const Entry *lastEntry = findLastEntry(deviceName, variant.get_format());
      if (!lastEntry && variant.has_conditions())
        return iree::makeFormError("no " + iree::kLoad + " loads " + variant.get_format());
      if (!variant.features.empty() &&
          preloads.insert({query->getBlock(), device, lastEntry}).second)
        builder.buildIf(isSupported,
                        [&] { buildPreload(builder, device, loadByEntry.lookup(lastEntry)); });
      if (variant.subgroup_size && entry == lastEntry && !isSearch)
        builder.buildIf(isSupported, [&] { buildSubgroupSizeCheck(builder, device, variant); });
      for (const Value condition : buildConditions(builder, device, variant))
        isSupported = builder.buildBinaryOp("arith.andi", isSupported, condition);
    }
    query->getResult(1).replaceAllUsesWith(isSupported);
    return {};
  }

  /// Makes loading fail if no variant has the subgroup size of `device`, with a message that gives
  /// the actual and the supported sizes. A message is a constant, so there is one for each size
  /// that Vulkan allows.
  void buildSubgroupSizeCheck(GenericBuilder &builder, Value device,
                              const model::fat_variant &lastVariant) const {
    const StringRef deviceName = getDeviceName(device);
    std::set<int64_t> supportedSizes;
    for (const Entry &entry : plan.entries()) {
      if (entry.variant.get_format() != lastVariant.get_format() ||
          !entry.devices.contains(deviceName))
        continue;
      if (!entry.variant.subgroup_size)
        return;
      supportedSizes.insert(entry.variant.subgroup_size->min);
    }
    const model::device_query_condition &condition = *lastVariant.subgroup_size;
    const Value actualSize =
        builder.buildQuery(device, condition.category, condition.key, builder.getI64Type());
    constexpr int64_t kMaxSubgroupSize = 128;
    for (int64_t size = 1; size <= kMaxSubgroupSize; size *= 2)
      if (!supportedSizes.contains(size))
        builder.buildFailureIf(builder.buildRangeCheck(actualSize, size, size),
                               llvm::formatv("HAL device `{0}` has subgroups of {1}, but this "
                                             "module was compiled for subgroups of {2:$[ or ]}",
                                             deviceName, size,
                                             llvm::iterator_range(supportedSizes)));
  }

  const model::variant_plan &plan;
  GenericModule &module;
  /// Keyed by the binary's symbol.
  llvm::MapVector<Attribute, const Entry *> entryByBinary;
  /// The first operation that loads each entry's binary.
  DenseMap<const Entry *, Operation *> loadByEntry;
  DenseSet<const Entry *> queriedEntries;
  /// The block, the device and the entry of each `buildPreload` so far.
  DenseSet<std::tuple<Block *, Value, const Entry *>> preloads;
};

} // namespace

Result<> addLoadConditions(const model::variant_plan &plan, GenericModule &module) {
  RETURN_IF_ERROR(addCPUChecks(plan.get_cpu_requirements(), module));
  return plan.entries().empty() ? Result<>() : FormatQueryRewriter(plan, module).rewriteQueries();
}

} // namespace mlir::halcfg
