// One of IREE's SPIR-V pipelines distributes the loops of each operation over a workgroup's
// threads, with barriers only around copies. That is correct only if each element of a buffer
// belongs to one thread, and to the same one in every operation that accesses it.
//
// The `kernel` of each check is a function whose loops IREE has just distributed.

#ifndef HALCFG_TOOLS_COMPILE_REWRITES_THREADRACES_H
#define HALCFG_TOOLS_COMPILE_REWRITES_THREADRACES_H

#include "tools/support/Result.h"

#include "mlir/IR/Operation.h"

namespace mlir::halcfg {

/// Whether one operation writes an element that another accesses from a different thread.
Result<bool> hasRaceBetweenOperations(Operation *kernel);

/// Whether several threads repeat one update of an element, because no loop uses their axis.
Result<bool> hasRepeatedUpdate(Operation *kernel);

// The rewrites apply after `Phase::ExecutableConfigurations`.

/// Moves the axes that have several threads to the front of each workgroup size in `variant`, where
/// IREE assigns loops to them.
void compactWorkgroups(Operation *variant);

/// Gives each workgroup of `variant` one thread, which cannot race.
void serializeWorkgroups(Operation *variant);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_REWRITES_THREADRACES_H
