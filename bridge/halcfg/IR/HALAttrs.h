#ifndef HALCFG_IR_HALATTRS_H
#define HALCFG_IR_HALATTRS_H

#include "halcfg/IR/HALDialect.h"
#include "halcfg/IR/UtilDialect.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::halcfg {

/// Maps a device id to the glob that matches the runtime's names for such devices.
using MatchPatternFn = function_ref<std::string(StringRef deviceID)>;

/// The queue mask that allows every queue.
inline constexpr int64_t kAnyQueue = -1;

/// Returns `text` with `_` for each character that is not an ASCII letter or digit.
std::string sanitizeSymbolName(StringRef text);

/// Calls `visit` on `device` or, if that is a select, on each of its alternatives at any depth.
void forEachAlternative(Attribute device, function_ref<void(Attribute)> visit);

} // namespace mlir::halcfg

#include "halcfg/IR/HALEnums.h.inc"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "halcfg/IR/HALInterfaces.h.inc"
#pragma GCC diagnostic pop

#define GET_ATTRDEF_CLASSES
#include "halcfg/IR/HALAttrs.h.inc"

#endif // HALCFG_IR_HALATTRS_H
