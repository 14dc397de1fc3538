#ifndef HALCFG_IR_HALOPS_H
#define HALCFG_IR_HALOPS_H

#include "halcfg/IR/HALAttrs.h"
#include "halcfg/IR/UtilOps.h"
#include "mlir/IR/Builders.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define GET_OP_CLASSES
#include "halcfg/IR/HALOps.h.inc"
#pragma GCC diagnostic pop

#endif // HALCFG_IR_HALOPS_H
