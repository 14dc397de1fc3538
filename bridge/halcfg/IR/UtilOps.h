#ifndef HALCFG_IR_UTILOPS_H
#define HALCFG_IR_UTILOPS_H

#include "halcfg/IR/UtilDialect.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define GET_OP_CLASSES
#include "halcfg/IR/UtilOps.h.inc"
#pragma GCC diagnostic pop

namespace mlir::halcfg {

/// `custom<Visibility>`: optional on input, and always printed, as `public` if it is not set.
ParseResult parseVisibility(OpAsmParser &parser, StringAttr &visibility);
void printVisibility(OpAsmPrinter &printer, Operation *op, StringAttr visibility);

} // namespace mlir::halcfg

#endif // HALCFG_IR_UTILOPS_H
