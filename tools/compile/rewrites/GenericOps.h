// Reads and builds IREE's operations without their dialects, which need a newer MLIR.

#ifndef HALCFG_TOOLS_COMPILE_REWRITES_GENERICOPS_H
#define HALCFG_TOOLS_COMPILE_REWRITES_GENERICOPS_H

#include "tools/iree/IREEIRNames.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::halcfg {

/// Whether `op` is not null and has one of `names`.
bool isOp(Operation *op, const auto &...names) {
  return op && ((op->getName().getStringRef() == names) || ...);
}

/// Returns the operations in `root` that have one of `names`, in post-order.
SmallVector<Operation *> findOps(Operation *root, const auto &...names) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isOp(op, names...))
      ops.push_back(op);
  });
  return ops;
}

inline StringRef getDialectName(Operation *op) { return op->getName().getDialectNamespace(); }

inline DictionaryAttr getProperties(Operation *op) {
  auto properties = dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  return properties ? properties : DictionaryAttr::get(op->getContext());
}

/// Returns the string property `name` of `op`, or an empty string if there is none.
inline StringRef getStringProperty(Operation *op, StringRef name) {
  auto text = getProperties(op).getAs<StringAttr>(name);
  return text ? text.getValue() : "";
}

inline void setProperty(Operation *op, StringRef name, Attribute value) {
  NamedAttrList properties(getProperties(op));
  properties.set(name, value);
  std::ignore = op->setPropertiesFromAttribute(properties.getDictionary(op->getContext()), {});
}

inline void setStringProperty(Operation *op, StringRef name, StringRef text) {
  setProperty(op, name, StringAttr::get(op->getContext(), text));
}

/// Returns the variant that is or contains `op`, or null.
inline Operation *getVariant(Operation *op) {
  while (op && !isOp(op, iree::kVariant))
    op = op->getParentOp();
  return op;
}

/// Returns the text of the target of `getVariant(op)`, or an empty string.
inline StringRef getVariantTarget(Operation *op) {
  op = getVariant(op);
  auto target = op ? getProperties(op).getAs<OpaqueAttr>(iree::kTarget) : nullptr;
  return target ? target.getAttrData() : "";
}

/// Returns the backend of `getVariant(op)`, such as `vulkan-spirv`, or an empty string.
inline StringRef getVariantBackend(Operation *op) {
  return getVariantTarget(op).split('"').second.split('"').first;
}

/// Returns the symbol by which a load refers to the executable binary `binary`.
inline SymbolRefAttr getBinarySymbol(Operation *binary) {
  MLIRContext *context = binary->getContext();
  return SymbolRefAttr::get(
      context, getStringProperty(binary->getParentOp(), iree::kSymbolName),
      FlatSymbolRefAttr::get(context, getStringProperty(binary, iree::kSymbolName)));
}

class GenericBuilder : public ImplicitLocOpBuilder {
public:
  /// Inserts operations before `op`, with its location.
  explicit GenericBuilder(Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Operation *buildOp(StringRef name, ValueRange operands, TypeRange resultTypes = {},
                     ArrayRef<NamedAttribute> properties = {}, unsigned regionCount = 0) {
    OperationState state(getLoc(), name, operands, resultTypes);
    if (!properties.empty())
      state.propertiesAttr = getDictionaryAttr(properties);
    while (state.regions.size() < regionCount)
      state.addRegion();
    return OpBuilder::create(state);
  }

  /// Builds an operation that has one result, and returns that result.
  Value buildValue(StringRef name, ValueRange operands, Type type,
                   ArrayRef<NamedAttribute> properties = {}) {
    return buildOp(name, operands, type, properties)->getResult(0);
  }

  Value buildConstant(TypedAttr value) {
    return buildValue("arith.constant", {}, value.getType(), {{"value", value}});
  }

  Value buildConstant(int64_t value) { return buildConstant(getI64IntegerAttr(value)); }

  Value buildBinaryOp(StringRef name, Value left, Value right) {
    return buildValue(name, {left, right}, left.getType());
  }

  /// Builds `min <= number && number <= max`.
  Value buildRangeCheck(Value number, int64_t min, int64_t max) {
    const auto buildLessOrEqual = [&](Value left, Value right) {
      constexpr int64_t kSignedLessOrEqual = 3;
      return buildValue("arith.cmpi", {left, right}, getI1Type(),
                        {{"predicate", getI64IntegerAttr(kSignedLessOrEqual)}});
    };
    const Value isAtLeastMin = buildLessOrEqual(buildConstant(min), number);
    return buildBinaryOp("arith.andi", isAtLeastMin, buildLessOrEqual(number, buildConstant(max)));
  }

  /// Builds a query of `device`, whose result is 0 if the device does not know `key`.
  Value buildQuery(Value device, StringRef category, StringRef key, Type type) {
    return buildOp(iree::kQuery, device, {getI1Type(), type},
                   {{iree::kQueryCategory, getStringAttr(category)},
                    {iree::kQueryKey, getStringAttr(key)},
                    {iree::kQueryDefault, getZeroAttr(type)}})
        ->getResult(1);
  }

  void buildIf(Value condition, function_ref<void()> buildThen) {
    Operation *op = buildOp("scf.if", condition, {}, {}, /*regionCount=*/2);
    const InsertionGuard guard(*this);
    createBlock(&op->getRegion(0));
    buildThen();
    buildOp("scf.yield", {});
  }

  /// Makes the module fail to load if `condition` holds, with the status that IREE returns when no
  /// variant is supported.
  void buildFailureIf(Value condition, const Twine &message) {
    constexpr int32_t kStatusUnavailable = 14;
    buildIf(condition, [&] {
      buildOp(iree::kStatusCheck, buildConstant(getI32IntegerAttr(kStatusUnavailable)), {},
              {{iree::kStatusMessage, getStringAttr(message)}});
    });
  }
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_REWRITES_GENERICOPS_H
