#include "halcfg/IR/HALDialect.h"

#include "halcfg/IR/HALOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::halcfg;

#include "halcfg/IR/HALDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "halcfg/IR/HALTypes.cpp.inc"

#define GET_OP_CLASSES
#include "halcfg/IR/HALOps.cpp.inc"

namespace {

/// Long attributes are printed once, at the top of the file, under the names that IREE uses.
struct HALAsmInterface : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (auto device = dyn_cast<DeviceTargetAttr>(attr))
      os << "device_target_" << device.getSymbolNameFragment();
    else if (auto executable = dyn_cast<ExecutableTargetAttr>(attr))
      os << "executable_target_" << executable.getSymbolNameFragment();
    else if (isa<PipelineLayoutAttr>(attr))
      os << "pipeline_layout";
    else
      return AliasResult::NoAlias;
    return AliasResult::OverridableAlias;
  }
};

/// No `hal` operation prevents inlining. Affinities do, through the `util.call`.
struct HALInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Operation *, bool) const override { return true; }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override { return true; }
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const override { return true; }
};

} // namespace

void HALDialect::initialize() {
  registerAttributes();
  addTypes<
#define GET_TYPEDEF_LIST
#include "halcfg/IR/HALTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "halcfg/IR/HALOps.cpp.inc"
      >();
  addInterfaces<HALAsmInterface, HALInlinerInterface>();
  allowUnknownOperations(getContext()->allowsUnregisteredDialects());
}

Type HALDialect::parseType(DialectAsmParser &parser) const {
  StringRef mnemonic;
  Type type;
  if (!generatedTypeParser(parser, &mnemonic, type).has_value())
    parser.emitError(parser.getNameLoc(), "unknown HAL type: ") << mnemonic;
  return type;
}

void HALDialect::printType(Type type, DialectAsmPrinter &printer) const {
  (void)generatedTypePrinter(type, printer);
}

Operation *HALDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                           Location loc) {
  // A fold hook may return an index as an integer of any width.
  if (auto integer = dyn_cast<IntegerAttr>(value); integer && type.isIndex())
    if (std::optional<int64_t> index = integer.getValue().trySExtValue())
      value = builder.getIndexAttr(*index);
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

void DevicesCountOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), "device_count");
}

void DevicesGetOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  APInt index;
  bool isConstant = matchPattern(getIndex(), m_ConstantInt(&index));
  setName(getResult(), "device_" + (isConstant ? std::to_string(index.getSExtValue()) : "n"));
}

void DeviceQueryOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getOk(), "ok");
  setName(getValue(), "value");
}

LogicalResult DeviceQueryOp::verify() {
  TypedAttr defaultValue = getDefaultValueAttr();
  if (defaultValue && defaultValue.getType() != getValue().getType())
    return emitOpError("type mismatch between result and default value: ")
           << getValue().getType() << " and " << defaultValue.getType();
  return success();
}
