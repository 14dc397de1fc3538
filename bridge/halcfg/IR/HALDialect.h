#ifndef HALCFG_IR_HALDIALECT_H
#define HALCFG_IR_HALDIALECT_H

#include "mlir/IR/Dialect.h"
#include "mlir/IR/Types.h"

#include "halcfg/IR/HALDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "halcfg/IR/HALTypes.h.inc"

#endif // HALCFG_IR_HALDIALECT_H
