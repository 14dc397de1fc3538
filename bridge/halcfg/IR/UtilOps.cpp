#include "halcfg/IR/UtilOps.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace mlir::halcfg;
using namespace mlir::halcfg::util;

ParseResult mlir::halcfg::parseVisibility(OpAsmParser &parser, StringAttr &visibility) {
  StringRef keyword;
  if (succeeded(parser.parseOptionalKeyword(&keyword, {"public", "private", "nested"})))
    visibility = parser.getBuilder().getStringAttr(keyword);
  return success();
}

void mlir::halcfg::printVisibility(OpAsmPrinter &printer, Operation *, StringAttr visibility) {
  printer << (visibility ? visibility.getValue() : "public");
}

/// Unlike `lookupNearestSymbolFrom`, this searches outside the regions of unregistered operations,
/// which is how most of IREE's operations appear here.
template <typename OpT>
static OpT lookupSymbol(Operation *user, FlatSymbolRefAttr name, SymbolTableCollection &tables) {
  Operation *table = user->getParentWithTrait<OpTrait::SymbolTable>();
  return table ? tables.lookupSymbolIn<OpT>(table, name.getAttr()) : nullptr;
}

//===----------------------------------------------------------------------===//
// Globals
//===----------------------------------------------------------------------===//

/// `visibility? mutable? @name (<inlining_policy = policy>)? {attributes}? (: type)? (= value)?`
ParseResult GlobalOp::parse(OpAsmParser &parser, OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  if (parseVisibility(parser, properties.sym_visibility))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("mutable")))
    properties.is_mutable = parser.getBuilder().getUnitAttr();
  if (parser.parseSymbolName(properties.sym_name))
    return failure();
  if (succeeded(parser.parseOptionalLess()) &&
      (parser.parseKeyword("inlining_policy") || parser.parseEqual() ||
       parser.parseAttribute(properties.inlining_policy) || parser.parseGreater()))
    return failure();

  SMLoc attrsLoc = parser.getCurrentLocation();
  Type type;
  if (parser.parseOptionalAttrDict(state.attributes) ||
      failed(verifyInherentAttrs(state.name, state.attributes,
                                 [&] { return parser.emitError(attrsLoc); })) ||
      (succeeded(parser.parseOptionalColon()) && parser.parseType(type)) ||
      (succeeded(parser.parseOptionalEqual()) && parser.parseAttribute(properties.initial_value)))
    return failure();
  if (!type && !properties.initial_value)
    return parser.emitError(parser.getCurrentLocation(), "expected ':' or '='");
  properties.type = TypeAttr::get(type ? type : properties.initial_value.getType());
  return success();
}

/// Not declarative, because `attr-dict` interns a dictionary of each global's properties only to
/// omit them, which is a fifth of a run on many devices.
void GlobalOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printVisibility(printer, *this, getSymVisibilityAttr());
  printer << (getIsMutable() ? " mutable " : " ");
  printer.printSymbolName(getSymName());
  if (Attribute policy = getInliningPolicyAttr())
    printer << " <inlining_policy = " << policy << '>';
  printer.printOptionalAttrDict((*this)->getRawDictionaryAttrs().getValue());
  TypedAttr value = getInitialValueAttr();
  if (!value || value.getType() != getType())
    printer << " : " << getType();
  if (value)
    printer << " = " << value;
}

/// A shaped global holds values of any shape that its own allows.
static bool canHold(GlobalOp global, Type type) {
  Type globalType = global.getType();
  return globalType == type || (isa<ShapedType>(globalType) && isa<ShapedType>(type) &&
                                getElementTypeOrSelf(globalType) == getElementTypeOrSelf(type) &&
                                succeeded(verifyCompatibleShape(globalType, type)));
}

LogicalResult GlobalOp::verify() {
  TypedAttr value = getInitialValueAttr();
  if (value && !canHold(*this, value.getType()))
    return emitOpError("initial value type mismatch: the global is ")
           << getType() << " but the value is " << value.getType();
  return success();
}

/// `type` is that of the value read or written, and null if there is none.
static LogicalResult verifyAccess(Operation *op, FlatSymbolRefAttr name, Type type,
                                  bool isImmutable, SymbolTableCollection &tables) {
  auto global = lookupSymbol<GlobalOp>(op, name, tables);
  if (!global)
    return op->emitOpError("undefined global: ") << name;
  if (type && !canHold(global, type))
    return op->emitOpError("global type mismatch: ")
           << name << " is " << global.getType() << " but is accessed as " << type;
  if (isImmutable && global.getIsMutable())
    return op->emitOpError("is marked as immutable but ") << name << " is mutable";
  return success();
}

LogicalResult GlobalLoadOp::verifySymbolUses(SymbolTableCollection &tables) {
  return verifyAccess(*this, getGlobalAttr(), getType(), getIsImmutable(), tables);
}

void GlobalLoadOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), getGlobal());
}

void GlobalLoadOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (!getIsImmutable())
    effects.emplace_back(MemoryEffects::Read::get());
}

LogicalResult GlobalStoreOp::verifySymbolUses(SymbolTableCollection &tables) {
  return verifyAccess(*this, getGlobalAttr(), getValue().getType(), /*isImmutable=*/false, tables);
}

/// Erases a store of the value that the global already holds.
LogicalResult GlobalStoreOp::canonicalize(GlobalStoreOp store, PatternRewriter &rewriter) {
  auto load = store.getValue().getDefiningOp<GlobalLoadOp>();
  if (!load || load.getGlobalAttr() != store.getGlobalAttr() ||
      load->getBlock() != store->getBlock())
    return failure();
  for (Operation *op = load->getNextNode(); op && op != store; op = op->getNextNode()) {
    auto other = dyn_cast<GlobalStoreOp>(op);
    if (other ? other.getGlobalAttr() == store.getGlobalAttr()
              : !isa<GlobalLoadOp>(op) && !isMemoryEffectFree(op))
      return failure();
  }
  rewriter.eraseOp(store);
  return success();
}

LogicalResult GlobalAddressOp::verifySymbolUses(SymbolTableCollection &tables) {
  return verifyAccess(*this, getGlobalAttr(), /*type=*/nullptr, getIsImmutable(), tables);
}

void GlobalAddressOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), ("ptr_" + getGlobal()).str());
}

//===----------------------------------------------------------------------===//
// Tied results
//===----------------------------------------------------------------------===//

static constexpr int64_t kUntied = -1;

/// No array at all means that no result is tied.
static int64_t getTiedOperand(ArrayAttr ties, size_t result) {
  return ties ? cast<IntegerAttr>(ties[result]).getInt() : kUntied;
}

static LogicalResult verifyTies(Operation *op, ArrayAttr ties, size_t operandCount,
                                size_t resultCount) {
  if (ties && ties.size() != resultCount)
    return op->emitOpError("has ") << resultCount << " results but " << ties.size() << " ties";
  for (size_t i = 0; i < resultCount; ++i)
    if (int64_t tie = getTiedOperand(ties, i);
        tie < kUntied || std::cmp_greater_equal(tie, operandCount))
      return op->emitOpError("ties result ") << i << " to operand " << tie << ", which it lacks";
  return success();
}

/// One result, or a list in parentheses. Each is `type`, `%operand` or `%operand as type`; in a
/// list, attributes may follow it if `attrs` is given.
static ParseResult parseResults(OpAsmParser &parser,
                                ArrayRef<OpAsmParser::UnresolvedOperand> operands,
                                ArrayRef<Type> operandTypes, SmallVectorImpl<Type> &types,
                                ArrayAttr &tiesAttr, SmallVectorImpl<DictionaryAttr> *attrs) {
  SmallVector<int64_t> ties;
  auto parseResult = [&]() -> ParseResult {
    OpAsmParser::UnresolvedOperand tied;
    OptionalParseResult isTied = parser.parseOptionalOperand(tied);
    if (!isTied.has_value()) {
      ties.push_back(kUntied);
      return parser.parseType(types.emplace_back());
    }
    if (failed(*isTied))
      return failure();
    int64_t tie = llvm::find_if(operands,
                                [&](const auto &operand) {
                                  return operand.name == tied.name && operand.number == tied.number;
                                }) -
                  operands.begin();
    if (std::cmp_greater_equal(tie, std::min(operands.size(), operandTypes.size())))
      return parser.emitError(tied.location, "a result can only be tied to an operand");
    ties.push_back(tie);
    types.push_back(operandTypes[tie]);
    return failed(parser.parseOptionalKeyword("as")) ? success() : parser.parseType(types.back());
  };
  auto parseListedResult = [&]() -> ParseResult {
    NamedAttrList list;
    if (parseResult() || (attrs && parser.parseOptionalAttrDict(list)))
      return failure();
    if (attrs)
      attrs->push_back(list.getDictionary(parser.getContext()));
    return success();
  };

  if (failed(parser.parseOptionalLParen())) {
    if (parseResult())
      return failure();
  } else if (failed(parser.parseOptionalRParen())) {
    if (parser.parseCommaSeparatedList(parseListedResult) || parser.parseRParen())
      return failure();
  }
  if (llvm::any_of(ties, [](int64_t tie) { return tie != kUntied; }))
    tiesAttr = parser.getBuilder().getIndexArrayAttr(ties);
  return success();
}

static void printResults(OpAsmPrinter &printer, function_ref<void(int64_t)> printOperand,
                         TypeRange operandTypes, TypeRange types, ArrayAttr ties, ArrayAttr attrs) {
  bool isList = types.size() != 1 || attrs || isa<FunctionType>(types.front());
  printer << (isList ? "(" : "");
  llvm::interleaveComma(llvm::seq(types.size()), printer, [&](size_t i) {
    if (int64_t tie = getTiedOperand(ties, i); tie == kUntied) {
      printer << types[i];
    } else {
      printOperand(tie);
      if (types[i] != operandTypes[tie])
        printer << " as " << types[i];
    }
    if (attrs)
      printer.printOptionalAttrDict(cast<DictionaryAttr>(attrs[i]).getValue());
  });
  printer << (isList ? ")" : "");
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

static ParseResult parseEmptySignature(OpAsmParser &parser, TypeAttr &type) {
  type = TypeAttr::get(parser.getBuilder().getFunctionType({}, {}));
  return success();
}

static void printEmptySignature(OpAsmPrinter &, Operation *, TypeAttr) {}

LogicalResult InitializerOp::canonicalize(InitializerOp op, PatternRewriter &rewriter) {
  if (!isa<ReturnOp>(op.getBody().front().front()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

/// `%name: type`, or in a declaration just `type`; either may have attributes.
static ParseResult parseArgument(OpAsmParser &parser, OpAsmParser::Argument &argument) {
  OptionalParseResult isNamed =
      parser.parseOptionalArgument(argument, /*allowType=*/true, /*allowAttrs=*/true);
  if (isNamed.has_value())
    return *isNamed;
  argument.ssaName.location = parser.getCurrentLocation();
  NamedAttrList attrs;
  if (parser.parseType(argument.type) || parser.parseOptionalAttrDict(attrs))
    return failure();
  argument.attrs = attrs.getDictionary(parser.getContext());
  return success();
}

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  SmallVector<OpAsmParser::Argument> arguments;
  if (parseVisibility(parser, properties.sym_visibility) ||
      parser.parseSymbolName(properties.sym_name) ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
        return parseArgument(parser, arguments.emplace_back());
      }))
    return failure();

  auto names = llvm::map_to_vector(arguments, [](auto &argument) { return argument.ssaName; });
  auto inputs = llvm::map_to_vector(arguments, [](auto &argument) { return argument.type; });
  SmallVector<Type> results;
  SmallVector<DictionaryAttr> resultAttrs;
  if (succeeded(parser.parseOptionalArrow()) &&
      parseResults(parser, names, inputs, results, properties.tied_operands, &resultAttrs))
    return failure();
  Builder &builder = parser.getBuilder();
  properties.function_type = TypeAttr::get(builder.getFunctionType(inputs, results));

  SMLoc attrsLoc = parser.getCurrentLocation();
  if (parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
      failed(verifyInherentAttrs(state.name, state.attributes,
                                 [&] { return parser.emitError(attrsLoc); })))
    return failure();
  call_interface_impl::addArgAndResultAttrs(builder, state, arguments, resultAttrs,
                                            getArgAttrsAttrName(state.name),
                                            getResAttrsAttrName(state.name));

  // Only a body needs the names, so a list with unnamed arguments is that of a declaration.
  Region *body = state.addRegion();
  if (llvm::any_of(names, [](auto &name) { return name.name.empty(); }))
    return success();
  OptionalParseResult hasBody = parser.parseOptionalRegion(*body, arguments);
  return hasBody.has_value() ? *hasBody : success();
}

void FuncOp::print(OpAsmPrinter &printer) {
  // A declaration has no values to print, but its ties need names to refer to.
  auto printArgument = [&](int64_t i) {
    if (isExternal())
      printer << "%arg" << i;
    else
      printer << getArgument(i);
  };

  printer << ' ';
  printVisibility(printer, *this, getSymVisibilityAttr());
  printer << ' ';
  printer.printSymbolName(getSymName());
  printer << '(';
  llvm::interleaveComma(llvm::seq(getNumArguments()), printer, [&](unsigned i) {
    ArrayRef<NamedAttribute> attrs = function_interface_impl::getArgAttrs(*this, i);
    if (!isExternal())
      return printer.printRegionArgument(getArgument(i), attrs);
    printArgument(i);
    printer << ": " << getArgumentTypes()[i];
    printer.printOptionalAttrDict(attrs);
  });
  printer << ')';
  if (getNumResults() != 0) {
    printer << " -> ";
    printResults(printer, printArgument, getArgumentTypes(), getResultTypes(),
                 getTiedOperandsAttr(), getResAttrsAttr());
  }
  function_interface_impl::printFunctionAttributes(
      printer, *this,
      {getFunctionTypeAttrName(), getTiedOperandsAttrName(), getSymVisibilityAttrName(),
       getArgAttrsAttrName(), getResAttrsAttrName()});
  if (!isExternal()) {
    printer << ' ';
    printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
  }
}

LogicalResult FuncOp::verify() {
  return verifyTies(*this, getTiedOperandsAttr(), getNumArguments(), getNumResults());
}

static ParseResult parseCallSignature(OpAsmParser &parser,
                                      ArrayRef<OpAsmParser::UnresolvedOperand> operands,
                                      SmallVectorImpl<Type> &operandTypes,
                                      SmallVectorImpl<Type> &types, ArrayAttr &ties) {
  auto parseOperandType = [&] { return parser.parseType(operandTypes.emplace_back()); };
  return failure(parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseOperandType) ||
                 parser.parseArrow() ||
                 parseResults(parser, operands, operandTypes, types, ties, /*attrs=*/nullptr));
}

static void printCallSignature(OpAsmPrinter &printer, Operation *, OperandRange operands,
                               TypeRange operandTypes, TypeRange types, ArrayAttr ties) {
  auto printOperand = [&](int64_t i) { printer << operands[i]; };
  printer << '(' << operandTypes << ") -> ";
  printResults(printer, printOperand, operandTypes, types, ties, /*attrs=*/nullptr);
}

LogicalResult CallOp::verify() {
  return verifyTies(*this, getTiedOperandsAttr(), getNumOperands(), getNumResults());
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &tables) {
  auto callee = lookupSymbol<FuncOp>(*this, getCalleeAttr(), tables);
  if (!callee)
    return emitOpError() << getCalleeAttr() << " is not a util.func";
  if (!llvm::equal(getOperandTypes(), callee.getArgumentTypes()) ||
      !llvm::equal(getResultTypes(), callee.getResultTypes()))
    return emitOpError("function type mismatch: ")
           << getCalleeAttr() << " is " << callee.getFunctionType();
  for (unsigned i = 0; i < getNumResults(); ++i)
    if (getTiedOperand(getTiedOperandsAttr(), i) != getTiedOperand(callee.getTiedOperandsAttr(), i))
      return emitOpError("ties result ") << i << " differently from " << getCalleeAttr();
  return success();
}

LogicalResult ReturnOp::verify() {
  ArrayRef<Type> expected = cast<FunctionOpInterface>((*this)->getParentOp()).getResultTypes();
  if (!llvm::equal(getOperandTypes(), expected))
    return emitOpError("must return (") << expected << ")";
  return success();
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

OpFoldResult NullOp::fold(FoldAdaptor) { return NullAttr::get(getContext(), getType()); }

/// Never folds to false: different constants may still refer to one object.
OpFoldResult CmpEQOp::fold(FoldAdaptor constants) {
  if (getLhs() == getRhs() || (constants.getLhs() && constants.getLhs() == constants.getRhs()))
    return BoolAttr::get(getContext(), true);
  return {};
}

#define GET_OP_CLASSES
#include "halcfg/IR/UtilOps.cpp.inc"
