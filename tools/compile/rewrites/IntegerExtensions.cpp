#include "tools/compile/rewrites/GenericOps.h"
#include "tools/compile/rewrites/Rewrites.h"

#include "mlir/IR/TypeUtilities.h"

namespace mlir::halcfg {

static bool hasNarrowOperand(Operation *extension) {
  if (extension->getNumOperands() != 1 || extension->getNumResults() != 1)
    return false;
  const Type operandType = getElementTypeOrSelf(extension->getOperand(0));
  return operandType.isInteger(8) || operandType.isInteger(16);
}

void rewriteIntegerExtensions(Operation *variant) {
  for (Operation *extension : findOps(variant, "arith.extsi", "arith.extui")) {
    if (!hasNarrowOperand(extension))
      continue;
    GenericBuilder builder(extension);
    const Type f32 = builder.getF32Type();
    auto shape = dyn_cast<ShapedType>(extension->getResult(0).getType());
    const Value floatValue =
        builder.buildValue(isOp(extension, "arith.extsi") ? "arith.sitofp" : "arith.uitofp",
                           extension->getOperands(), shape ? Type(shape.clone(f32)) : f32);
    extension->replaceAllUsesWith(
        builder.buildOp("arith.fptosi", floatValue, extension->getResultTypes()));
    extension->erase();
  }
}

} // namespace mlir::halcfg
