#ifndef HALCFG_TOOLS_SUPPORT_CLEANUP_H
#define HALCFG_TOOLS_SUPPORT_CLEANUP_H

// No destructor or signal handler runs after SIGKILL. So registering the first path starts
// a cleanup process, which waits for this process to exit, kills the process groups of its
// remaining children, and removes the paths that are still registered.

#include "llvm/ADT/StringRef.h"

#include <sys/types.h>

namespace mlir::halcfg {

/// Registers a temporary file or directory that this process has created.
void registerTemporaryPath(llvm::StringRef path);
void unregisterTemporaryPath(llvm::StringRef path);

/// Every child that is forked after the cleanup process registers itself. Call this once the child
/// `pid` and its process group have exited.
void unregisterChild(pid_t pid);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_CLEANUP_H
