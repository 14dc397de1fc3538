#ifndef HALCFG_TOOLS_COMPILE_EXECUTE_FAILURES_H
#define HALCFG_TOOLS_COMPILE_EXECUTE_FAILURES_H

#include "tools/support/Result.h"

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "halcfg/impl/resolve/program.hpp"

namespace mlir::halcfg {

/// A failure of IREE that a `[failure.NAME]` table describes.
struct KnownFailure {
  /// Located at the value that causes the failure.
  model::diagnostic explanation;
  /// Settings that avoid the failure and are safe to apply; absent if there are none.
  model::value workaround = {};
};

/// Returns the first known failure in `errors`, which IREE printed while compiling for `program`.
std::optional<KnownFailure> recognizeFailure(llvm::StringRef errors, const model::program &program,
                                             const model::catalogue &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_EXECUTE_FAILURES_H
