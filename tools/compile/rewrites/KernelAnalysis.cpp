#include "tools/compile/rewrites/KernelAnalysis.h"

#include "tools/asm/Lexer.h"
#include "tools/compile/rewrites/LinalgOp.h"

#include "halcfg/impl/plan/preprocessor.hpp"
#include "halcfg/impl/support/element_types.hpp"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetOperations.h"

#include <set>

namespace mlir::halcfg {

static size_t countItems(StringRef list) {
  size_t count = 0;
  for (Lexer lexer(list); !lexer.nextItem().empty(); lexer.consume(","))
    ++count;
  return count;
}

static size_t countVariants(Operation *executable) {
  return llvm::count_if(executable->getRegion(0).getOps(),
                        [](Operation &op) { return isOp(&op, iree::kVariant); });
}

/// Returns the text of the type of the only result of `op`; empty unless that type is opaque.
static StringRef getOpaqueResultType(Operation *op) {
  auto type = op->getNumResults() == 1 ? dyn_cast<OpaqueType>(op->getResultTypes()[0]) : nullptr;
  return type ? type.getTypeData() : "";
}

/// Whether the binding of `type` has the access mode `access`, such as `iree::kReadOnly`.
static bool hasAccess(StringRef type, StringRef access) {
  return type.consume_front(iree::kBindingType) && type.starts_with(access);
}

static bool hasExpectedForm(Operation *op) {
  const auto isTarget = [](NamedAttribute entry) {
    auto opaque = dyn_cast<OpaqueAttr>(entry.getValue());
    return opaque && opaque.getAttrData().starts_with(iree::kTargetPrefix);
  };
  if (isOp(op, iree::kVariant))
    return isOp(op->getParentOp(), iree::kExecutable) && !getVariantBackend(op).empty();
  if (op->getNumRegions() > 0 && llvm::any_of(getProperties(op), isTarget))
    return false;

  // A kernel that is already bufferized in the input binds memrefs, which are not opaque.
  const StringRef type = getOpaqueResultType(op);
  if (isOp(op, iree::kBinding) && !type.empty())
    return (hasAccess(type, iree::kReadOnly) || hasAccess(type, iree::kWriteOnly) ||
            hasAccess(type, iree::kReadWrite)) &&
           !getVariantTarget(op).empty() &&
           (!type.contains(iree::kResolvedLayout) || type.contains(iree::kLayoutListStart));
  return !type.starts_with(iree::kBindingType) ||
         llvm::is_contained(op->getOperandTypes(), op->getResultTypes()[0]);
}

Result<> verifyKernels(Operation *module) {
  Result<> result;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (result && !hasExpectedForm(op))
      result =
          iree::makeFormError("a kernel has an unknown kind of " + op->getName().getStringRef());
  });
  return result;
}

/// Adds the capabilities that the operation `op` of a SPIR-V kernel needs for types below 32 bits.
static void addCapabilities(Operation *op, std::set<model::type_capability> &capabilities) {
  if (isOp(op, iree::kBinding)) {
    std::string type;
    llvm::raw_string_ostream(type) << op->getResultTypes();
    for (const model::type_capability capability : model::find_capabilities(type))
      if (is_storage_capability(capability))
        capabilities.insert(capability);
  }
  if (!llvm::is_contained({"arith", "math"}, getDialectName(op)) || op->getNumOperands() == 0 ||
      op->getNumResults() == 0)
    return;
  const Type operandType = getElementTypeOrSelf(op->getOperand(0));
  const Type resultType = getElementTypeOrSelf(op->getResult(0));
  // IREE stores a boolean in a byte, and those conversions need no 8-bit arithmetic.
  if (op->getNumOperands() == 1 && (operandType.isInteger(1) || resultType.isInteger(1)))
    return;
  for (const unsigned bitWidth : {8, 16})
    if (operandType.isInteger(bitWidth) || resultType.isInteger(bitWidth))
      capabilities.insert(bitWidth == 8 ? model::type_capability::int8
                                        : model::type_capability::int16);
}

/// Fails if a CPU kernel has a convolution whose body uses `linalg.index`. IREE may add a batch
/// loop to a convolution, and does not renumber the loops that its body names.
static Result<> verifyConvolutionIndices(Operation *module) {
  for (Operation *op : findOps(module, "linalg.generic")) {
    const std::optional<LinalgOp> generic = LinalgOp::match(op);
    if (generic && getVariantBackend(op) == "llvm-cpu" && generic->getInputCount() == 2 &&
        op->getNumResults() == 1 && generic->hasReduction() &&
        !generic->maps[0].isProjectedPermutation(/*allowZeroInResults=*/true) &&
        bodyContains(op, "linalg.index"))
      return makeError(
          "IREE may miscompile the convolution in the executable " +
          getStringProperty(getVariant(op)->getParentOp(), iree::kSymbolName) +
          " for a CPU, because its body uses linalg.index; pass the indices as an input");
  }
  return {};
}

Result<KernelAnalysis> analyzeKernels(Operation *module) {
  RETURN_IF_ERROR(verifyKernels(module));
  RETURN_IF_ERROR(verifyConvolutionIndices(module));
  std::set<model::type_capability> capabilities;
  module->walk([&](Operation *op) {
    if (model::get_backend_family(getVariantBackend(op)) == model::backend_family::spirv)
      addCapabilities(op, capabilities);
  });

  // Pairs of a variant's target and the layouts that the variant binds.
  DenseSet<std::pair<StringRef, StringRef>> readLayouts, writtenLayouts;
  bool hasOtherDeviceLayouts = false;
  for (Operation *binding : findOps(module, iree::kBinding)) {
    const StringRef type = getOpaqueResultType(binding);
    const StringRef layouts = type.split(iree::kLayoutListStart).second;
    if (layouts.empty())
      continue;
    (hasAccess(type, iree::kReadOnly) ? readLayouts : writtenLayouts)
        .insert({getVariantTarget(binding), layouts});
    // More layouts than variants means that another device uses the tensor too. Comparing targets
    // alone would miss that, since two devices may have a variant in common.
    hasOtherDeviceLayouts |=
        countItems(layouts) > countVariants(getVariant(binding)->getParentOp());
  }
  return KernelAnalysis{{capabilities.begin(), capabilities.end()},
                        hasOtherDeviceLayouts || !llvm::set_is_subset(readLayouts, writtenLayouts)};
}

} // namespace mlir::halcfg
