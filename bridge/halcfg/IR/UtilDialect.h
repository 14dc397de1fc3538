#ifndef HALCFG_IR_UTILDIALECT_H
#define HALCFG_IR_UTILDIALECT_H

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/Dialect.h"

#include "halcfg/IR/UtilDialect.h.inc"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "halcfg/IR/UtilInterfaces.h.inc"
#pragma GCC diagnostic pop

#define GET_ATTRDEF_CLASSES
#include "halcfg/IR/UtilAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "halcfg/IR/UtilTypes.h.inc"

#endif // HALCFG_IR_UTILDIALECT_H
