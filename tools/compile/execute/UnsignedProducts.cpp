#include "tools/asm/SourceLocation.h"
#include "tools/compile/execute/Miscompilations.h"
#include "tools/compile/rewrites/GenericModule.h"
#include "tools/compile/rewrites/LinalgOp.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <algorithm>

namespace mlir::halcfg {

static model::diagnostic makeSignError(StringRef fileName, Operation *product, StringRef hint) {
  std::string subject(isOp(product, "torch.operator") ? getStringProperty(product, "name")
                                                      : product->getName().getStringRef());
  if (auto location = product->getLoc()->findInstanceOf<FileLineColLoc>())
    subject += llvm::formatv(" at {0}:{1}:{2}", location.getFilename().getValue(),
                             location.getLine(), location.getColumn());
  return makeFileError(
      fileName, "IREE would treat the unsigned operands of " + subject + " as signed", hint.str());
}

/// Whether `text` starts with an unsigned quantized type. VHLO's last field is 1 for a signed one.
static bool isUnsignedQuantizedType(StringRef text) {
  return text.starts_with("quant.uniform<u") ||
         ((text.starts_with("quant_v1<") || text.starts_with("quant_per_axis_v1<")) &&
          text.split('>').first.rsplit(',').second.trim() == "0");
}

Result<> verifyQuantizedTypes(const InputModule &input) {
  const StringRef text = input.searchableText;
  for (size_t index = text.find("quant"); index != StringRef::npos;
       index = text.find("quant", index + 1)) {
    if (!isUnsignedQuantizedType(text.drop_front(index)))
      continue;
    const size_t start = text.rfind('!', index);
    if (start != StringRef::npos && !text.slice(text.rfind('\n', index) + 1, index).contains("//"))
      return model::diagnostic{
          input.text.empty() ? locateFile(input.name)
                             : SourceLocation{input.name, text}
                                   .advanceTo(text.begin() + start)
                                   .toDiagnosticLocation(),
          "IREE would treat this unsigned quantized type as signed",
          "use a signed storage type; for 8 bits, subtract 128 from the zero point and from the "
          "stored values"};
  }
  return {};
}

/// Whether a sign extension of `operand` to the element type of `result` can change its value.
static bool needsZeroExtension(Value operand, Value result) {
  const Type from = getElementTypeOrSelf(operand), to = getElementTypeOrSelf(result);
  return (from.isUnsignedInteger() || from.isInteger(1)) &&
         (isa<FloatType>(to) ||
          (to.isInteger() && from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth()));
}

static SmallVector<Operation *> findStableHLOProducts(GenericModule &module) {
  return findOps(module.getRoot(), "stablehlo.convolution", "stablehlo.dot",
                 "stablehlo.dot_general", "stablehlo.dynamic_conv", "stablehlo.einsum");
}

/// Returns the input of `iree::kStableHLOLoweringPass` in generic form, or null if IREE does not
/// run that pass. By then IREE has lowered VHLO and quantized types, and has folded conversions
/// into products.
static Result<Buffer> printBeforeLowering(const CompilationState &state, bool includesWeights) {
  const ScratchDirectory directory;
  RETURN_IF_ERROR(directory.verify());
  // With an earlier phase, IREE does not load the `func` dialect, which VHLO needs.
  Arguments arguments =
      getArgumentsUpTo(Phase::Preprocessing, state.arguments).without({"mlir-print"});
  arguments.append({"--mlir-print-ir-before=" + iree::kStableHLOLoweringPass.str(),
                    "--mlir-print-ir-tree-dir=" + directory.getPath()});
  RETURN_IF_ERROR(inspectIR(state.compiler, arguments, includesWeights));
  ASSIGN_OR_RETURN(const std::vector<std::string> paths, listIRDumps(directory.getPath()));
  return paths.empty() ? Buffer() : readFile(paths.front());
}

/// Returns the error for the first StableHLO product that IREE would miscompile, if there is one.
static Result<std::optional<model::diagnostic>> findSignError(StringRef fileName,
                                                              const CompilationState &state) {
  ASSIGN_OR_RETURN(const Buffer text, printBeforeLowering(state, /*includesWeights=*/false));
  if (!text)
    return {std::nullopt};
  ASSIGN_OR_RETURN(const auto module, GenericModule::parse(text->getBuffer()));
  for (Operation *product : findStableHLOProducts(*module))
    if (needsZeroExtension(product->getOperand(0), product->getResult(0)) ||
        needsZeroExtension(product->getOperand(1), product->getResult(0)))
      return std::optional(makeSignError(fileName, product,
                                         "convert them to the result's element type, and pass them "
                                         "through stablehlo.optimization_barrier"));
  return {std::nullopt};
}

/// Converts `value` to `elementType` in two steps. IREE folds only a widening conversion into a
/// product, and the second step does not widen.
static Value buildConversion(GenericBuilder &builder, Value value, Type elementType) {
  const unsigned width = std::max({32U, elementType.getIntOrFloatBitWidth(),
                                   getElementTypeOrSelf(value).getIntOrFloatBitWidth()});
  const Type intermediateType = elementType.isUnsignedInteger(width)
                                    ? builder.getIntegerType(width)
                                    : builder.getIntegerType(width, /*isSigned=*/false);
  for (const Type type : {intermediateType, elementType})
    value = builder.buildValue("stablehlo.convert", value,
                               cast<ShapedType>(value.getType()).clone(type));
  return value;
}

/// Inserts an explicit conversion of each product's unsigned operands.
static Result<> convertUnsignedOperands(GenericModule &module) {
  for (Operation *product : findStableHLOProducts(module)) {
    GenericBuilder builder(product);
    for (OpOperand &operand : product->getOpOperands().take_front(2)) {
      Value source = operand.get(), target = product->getResult(0);
      // Inlining can put a conversion before a product, and IREE's next run would fold it.
      if (Operation *conversion = source.getDefiningOp();
          isOp(conversion, "stablehlo.convert") && !needsZeroExtension(source, target)) {
        target = source;
        source = conversion->getOperand(0);
      }
      if (!needsZeroExtension(source, target))
        continue;
      operand.set(buildConversion(builder, source, getElementTypeOrSelf(target)));
      module.markChanged(product);
    }
  }
  return {};
}

Result<> repairStableHLOProducts(StringRef fileName, CompilationState &state) {
  ASSIGN_OR_RETURN(std::optional<model::diagnostic> error, findSignError(fileName, state));
  if (!error)
    return {};
  ASSIGN_OR_RETURN(const Buffer text, printBeforeLowering(state, /*includesWeights=*/true));
  if (!text)
    return *error;
  ASSIGN_OR_RETURN(const std::string path, state.addTemporaryFile([&](raw_ostream &os) {
    return rewriteModule(convertUnsignedOperands, text->getBuffer(), os);
  }));
  state.compiler.addVerboseNote("converting the unsigned operands of products");
  state.compiler.setInput(path);
  ASSIGN_OR_RETURN(error, findSignError(fileName, state));
  return error ? *error : Result<>();
}

/// Returns a key for the operands of `type` of the operations at `location`, which is the same in
/// every `MLIRContext`.
static std::string makeOperandKey(Location location, StringRef type) {
  return llvm::formatv("{0} {1}", location, type);
}

/// Returns the keys of the operands that must not be unsigned, because a named `linalg` product in
/// `module` sign-extends them. A product with zero points has more operands, and IREE shifts its
/// values.
static llvm::StringSet<> findSignExtendedOperands(GenericModule &module) {
  llvm::StringSet<> keys;
  for (Operation *cast : findOps(module.getRoot(), "arith.extsi", "arith.sitofp")) {
    Operation *product = cast->getParentOp();
    if (!isLinalgOp(product) || isOp(product, "linalg.generic") || product->getNumOperands() != 3)
      continue;
    const std::string type = llvm::formatv("u{0}", cast->getOperand(0).getType());
    product->getLoc()->walk([&](Location location) {
      keys.insert(makeOperandKey(location, type));
      return WalkResult::advance();
    });
  }
  return keys;
}

Result<> verifyTorchProducts(StringRef fileName, const CompilationState &state) {
  ASSIGN_OR_RETURN(const Buffer loweredText, state.inspectAfter(Phase::Input));
  ASSIGN_OR_RETURN(const auto lowered, GenericModule::parse(loweredText->getBuffer()));
  const llvm::StringSet<> keys = findSignExtendedOperands(*lowered);
  if (keys.empty())
    return {};

  // Only the source has the signedness.
  ASSIGN_OR_RETURN(const Compiler printer, state.compiler.getSibling("iree-opt"));
  ASSIGN_OR_RETURN(const Buffer sourceText, printGenericIR(printer, getElisionFlags(1)));
  ASSIGN_OR_RETURN(const auto source, GenericModule::parse(sourceText->getBuffer()));

  // Other operations may share a product's location.
  const llvm::Regex productName("conv|dot|einsum|linear|matmul|mm|mv", llvm::Regex::IgnoreCase);
  Result<> result;
  source->getRoot().walk([&](Operation *op) {
    if (!productName.match(op->getName().getStringRef()) &&
        !productName.match(getStringProperty(op, "name")))
      return;
    for (const Type type : op->getOperandTypes())
      // The element type comes last, as in `vtensor<[2,4],ui8>`.
      if (auto tensor = dyn_cast<OpaqueType>(type);
          tensor && result &&
          keys.contains(
              makeOperandKey(op->getLoc(), tensor.getTypeData().rsplit(',').second.rtrim('>'))))
        result = makeSignError(fileName, op,
                               "convert both operands to the result's element type first; in ONNX, "
                               "give the operator its zero points, even if they are 0");
  });
  return result;
}

} // namespace mlir::halcfg
