#include "halcfg/IR/HALAttrs.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::halcfg;

static constexpr int kQueueCount = 64;

/// Parses `, [0, 2]`. Without a list, every queue is allowed.
static ParseResult parseQueueMask(AsmParser &parser, int64_t &mask) {
  mask = kAnyQueue;
  if (failed(parser.parseOptionalComma()))
    return success();
  mask = 0;
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&]() -> ParseResult {
    SMLoc loc = parser.getCurrentLocation();
    int64_t queue = 0;
    if (parser.parseInteger(queue))
      return failure();
    if (queue < 0 || queue >= kQueueCount)
      return parser.emitError(loc, "queue ") << queue << " is not in 0 to " << kQueueCount - 1;
    mask |= int64_t{1} << queue;
    return success();
  });
}

static void printQueueMask(AsmPrinter &printer, int64_t mask) {
  if (mask == kAnyQueue)
    return;
  auto isAllowed = [&](int queue) { return (mask >> queue & 1) != 0; };
  printer << ", [";
  llvm::interleaveComma(llvm::make_filter_range(llvm::seq(kQueueCount), isAllowed), printer);
  printer << ']';
}

/// Parses `@name` into a string, so that it does not count as a symbol use.
static ParseResult parseDeviceName(AsmParser &parser, StringAttr &name) {
  return parser.parseSymbolName(name);
}

static void printDeviceName(AsmPrinter &printer, StringAttr name) { printer.printSymbolName(name); }

#include "halcfg/IR/HALEnums.cpp.inc"
#include "halcfg/IR/HALInterfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "halcfg/IR/HALAttrs.cpp.inc"

void HALDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "halcfg/IR/HALAttrs.cpp.inc"
      >();
}

Attribute HALDialect::parseAttribute(DialectAsmParser &parser, Type type) const {
  StringRef mnemonic;
  Attribute attr;
  if (!generatedAttributeParser(parser, &mnemonic, type, attr).has_value())
    parser.emitError(parser.getNameLoc(), "unknown HAL attribute: ") << mnemonic;
  return attr;
}

void HALDialect::printAttribute(Attribute attr, DialectAsmPrinter &printer) const {
  (void)generatedAttributePrinter(attr, printer);
}

std::string mlir::halcfg::sanitizeSymbolName(StringRef text) {
  std::string name = text.str();
  std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
  return name;
}

uint32_t CollectiveAttr::getEncodedValue() const {
  return llvm::to_underlying(getKind()) |
         llvm::to_underlying(getReduction().value_or(CollectiveReductionOp::None)) << 8 |
         llvm::to_underlying(getElementType()) << 16;
}

PipelineBindingAttr PipelineLayoutAttr::getBinding(int64_t ordinal) const {
  return ordinal >= 0 && ordinal < std::ssize(getBindings()) ? getBindings()[ordinal] : nullptr;
}
