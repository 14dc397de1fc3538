#ifndef HALCFG_IR_NESTING_H
#define HALCFG_IR_NESTING_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mlir::halcfg {

/// The maximum depth of brackets. MLIR's parser and printer recurse on them without a limit.
inline constexpr size_t kMaxNesting = 1024;

/// Returns the offset in the MLIR `text` at which the depth first exceeds `kMaxNesting`, or
/// std::nullopt. A use of an attribute or type alias is as deep as its definition.
std::optional<size_t> findExcessiveNesting(llvm::StringRef text);

} // namespace mlir::halcfg

#endif // HALCFG_IR_NESTING_H
