#include "halcfg/IR/UtilDialect.h"

#include "halcfg/IR/UtilOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::halcfg::util;

#include "halcfg/IR/UtilDialect.cpp.inc"
#include "halcfg/IR/UtilInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "halcfg/IR/UtilAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "halcfg/IR/UtilTypes.cpp.inc"

namespace {

struct UtilInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  /// Any attribute of the callee may prevent inlining: its inlining policy, or an affinity.
  bool isLegalToInline(Operation *call, Operation *callable, bool) const override {
    return llvm::all_of(callable->getAttrDictionary(), [&](NamedAttribute attr) {
      auto policy = dyn_cast<InliningPolicyAttrInterface>(attr.getValue());
      return !policy || policy.isLegalToInline(call, callable);
    });
  }

  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override { return true; }
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const override { return true; }

  void handleTerminator(Operation *op, ValueRange callResults) const override {
    for (auto [result, returned] : llvm::zip_equal(callResults, op->getOperands()))
      result.replaceAllUsesWith(returned);
  }

  void handleTerminator(Operation *op, Block *continuation) const override {
    if (!isa<ReturnOp>(op))
      return;
    OpBuilder builder(op);
    cf::BranchOp::create(builder, op->getLoc(), continuation, op->getOperands());
    op->erase();
  }
};

} // namespace

void UtilDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "halcfg/IR/UtilAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "halcfg/IR/UtilTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "halcfg/IR/UtilOps.cpp.inc"
      >();
  addInterfaces<UtilInlinerInterface>();
  allowUnknownOperations(getContext()->allowsUnregisteredDialects());
}

Attribute UtilDialect::parseAttribute(DialectAsmParser &parser, Type type) const {
  StringRef mnemonic;
  Attribute attr;
  if (generatedAttributeParser(parser, &mnemonic, type, attr).has_value())
    return attr;
  if (allowsUnknownOperations())
    return OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec(), type ? type : NoneType::get(getContext()));
  parser.emitError(parser.getNameLoc(), "unknown util attribute: ") << mnemonic;
  return {};
}

void UtilDialect::printAttribute(Attribute attr, DialectAsmPrinter &printer) const {
  (void)generatedAttributePrinter(attr, printer);
}

Type UtilDialect::parseType(DialectAsmParser &parser) const {
  StringRef mnemonic;
  Type type;
  if (generatedTypeParser(parser, &mnemonic, type).has_value())
    return type;
  if (allowsUnknownOperations())
    return OpaqueType::get(StringAttr::get(getContext(), getNamespace()),
                           parser.getFullSymbolSpec());
  parser.emitError(parser.getNameLoc(), "unknown util type: ") << mnemonic;
  return {};
}

void UtilDialect::printType(Type type, DialectAsmPrinter &printer) const {
  (void)generatedTypePrinter(type, printer);
}

Operation *UtilDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                            Location loc) {
  if (isa<NullAttr>(value))
    return NullOp::create(builder, loc, type);
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
